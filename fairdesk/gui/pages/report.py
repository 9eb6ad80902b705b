"""The Report page: the chosen policy, the comment and the exports."""

from functools import partial

from PySide6.QtWidgets import QPlainTextEdit

from fairdesk.engine.display.phrases import policy_title
from fairdesk.engine.results import Results
from fairdesk.gui.form import Form
from fairdesk.gui.pages.page import Page, splitter
from fairdesk.gui.pages.policy_card import policy_details
from fairdesk.gui.pages.selection_bar import policy_choices
from fairdesk.gui.preferences import LANGUAGES
from fairdesk.gui.widgets.basic import Picker, button, hbox
from fairdesk.gui.widgets.rich_text import RichText


class ReportPage(Page):
    def build(self) -> None:
        state, tr = self.state, self.translator.tr
        self.form, self.details = Form(state, self.translator), RichText()
        self.policy, self.comment = Picker(state.choose), QPlainTextEdit(state.document.comment, tabChangesFocus=True)
        hint = tr("Why you chose it, in your own words. This goes on the report's first page.")
        self.comment.setPlaceholderText(hint)
        self.comment.textChanged.connect(lambda: state.update(comment=self.comment.toPlainText()))
        self.form.line(tr("Title"), ("title",))
        languages = [(name, code) for code, name in LANGUAGES.items()]
        self.form.choice(tr("Language of the report"), ("language",), languages, "en")
        self.form.add(tr("Chosen policy"), self.policy)
        self.form.add(tr("Your comment"), self.comment)
        self.content.addWidget(splitter("report", [62, 38], self.form, self.details, horizontal=True), 1)
        titles = {
            "pdf": tr("Report as PDF…"),
            "docx": tr("Report for Word…"),
            "xlsx": tr("Tables for Excel…"),
            "all": tr("Everything, to a folder…"),
        }
        buttons = [button(title, partial(self.exports.export, kind)) for kind, title in titles.items()]
        buttons[0].setStyleSheet("font-weight: 600")
        self.content.addWidget(hbox(*buttons, None))

    def fill(self, results: Results) -> None:
        state, tr = self.state, self.translator.tr
        results, chosen = state.results or results, state.chosen
        if chosen:
            policy = policy_title(results.candidates[chosen].policy)
            text = tr("The report will put this to the committee: {policy}.", policy=policy)
        elif results.remedies:
            text = tr("No policy is chosen yet, so the report will give the findings and the options, and no decision.")
        else:
            text = tr("The report gives the findings, their causes and their limitations, with lines to sign.")
        self.set_headline(text)
        self.form.load()
        self.policy.set_choices([(tr("(none)"), None), *policy_choices(results, self.translator)], chosen)
        self.details.set_html(policy_details(results, chosen or results.audited.name, self.translator))
