"""The decision that goes to the committee: the chosen policy, the officer's comment, and the exports."""

from functools import partial

from PySide6.QtWidgets import QPlainTextEdit

from fairdesk.engine.display.phrases import policy_title
from fairdesk.engine.i18n import Translator
from fairdesk.engine.results import Results
from fairdesk.gui.form import Form
from fairdesk.gui.handouts import Handouts
from fairdesk.gui.menus import LANGUAGES
from fairdesk.gui.pages.focus_bar import policy_choices
from fairdesk.gui.pages.page import Page, split
from fairdesk.gui.pages.policy_card import policy_account
from fairdesk.gui.prose import Prose
from fairdesk.gui.widgets import Picker, button, side_by_side
from fairdesk.gui.workspace import Workspace


class ReportPage(Page):
    def __init__(self, workspace: Workspace, translator: Translator, handouts: Handouts) -> None:
        super().__init__(workspace, translator, translator.tr("Report"))
        self._handouts = handouts

    def build(self) -> None:
        workspace, tr = self.workspace, self.translator.tr
        self.form, self.prose = Form(workspace, self.translator), Prose()
        self.policy, self.comment = Picker(workspace.choose), QPlainTextEdit()
        self.comment.setPlaceholderText(
            tr("Why you chose it, in your own words. This goes on the report's first page.")
        )
        self.comment.setTabChangesFocus(True)
        self.comment.setPlainText(workspace.comment)
        self.comment.textChanged.connect(lambda: workspace.amend(comment=self.comment.toPlainText()))
        self.form.line(tr("Title"), ("title",))
        self.form.choice(
            tr("Language of the report"),
            ("language",),
            lambda: [(name, code) for code, name in LANGUAGES.items()],
            "en",
        )
        self.form.add(tr("Chosen policy"), self.policy)
        self.form.add(tr("Your comment"), self.comment)
        self.column.addWidget(split("report", [62, 38], self.form, self.prose, across=True), 1)
        titles = {
            "pdf": tr("Report as PDF…"),
            "docx": tr("Report for Word…"),
            "xlsx": tr("Tables for Excel…"),
            "all": tr("Everything, to a folder…"),
        }
        self.exports = {kind: button(title, partial(self._handouts.export, kind)) for kind, title in titles.items()}
        self.exports["pdf"].setStyleSheet("font-weight: 600")
        self.column.addWidget(side_by_side(*self.exports.values(), None))

    def fill(self, results: Results) -> None:
        workspace, tr = self.workspace, self.translator.tr
        results, chosen = workspace.results or results, workspace.chosen
        if chosen:
            self.open_with(
                tr(
                    "The report will put this to the committee: {policy}.",
                    policy=policy_title(results.candidates[chosen].policy),
                )
            )
        elif results.remedies:
            self.open_with(
                tr("No policy is chosen yet, so the report will give the findings and the options, and no decision.")
            )
        else:
            self.open_with(tr("The report gives the findings, their causes and their limitations, with lines to sign."))
        self.form.load()
        self.policy.offer([(tr("(none)"), None), *policy_choices(results, self.translator)], chosen)
        self.prose.write(policy_account(results, chosen or results.audited.name, self.translator))
