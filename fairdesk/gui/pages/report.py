"""The Report page: the brief as it will be printed, beside the choice, the comment and the signatories."""

from functools import partial

from PySide6.QtWidgets import QMenu, QPlainTextEdit, QWidget

from fairdesk.engine.display.phrases import policy_title
from fairdesk.engine.i18n import say
from fairdesk.engine.report.brief import ROLES
from fairdesk.engine.report.proposal import proposed
from fairdesk.engine.results import Results
from fairdesk.gui.form import Form
from fairdesk.gui.pages.brief_preview import BriefPreview
from fairdesk.gui.pages.page import Page
from fairdesk.gui.pages.selection_bar import policy_choices
from fairdesk.gui.preferences import LANGUAGES
from fairdesk.gui.widgets.basic import hbox, page_button, vbox
from fairdesk.gui.widgets.layouts import Columns
from fairdesk.gui.widgets.pickers import Picker


class ReportPage(Page):
    opens_a_step = True

    def build(self) -> None:
        state, tr = self.state, self.translator.tr
        self.form, self.preview = Form(state, self.translator), BriefPreview(state, self.runs.previewer)
        self.policy, self.comment = Picker(state.choose), QPlainTextEdit(state.document.comment, tabChangesFocus=True)
        self.comment.setPlaceholderText(tr("Why you chose it, in your own words. This goes above the signatures."))
        self.comment.textChanged.connect(lambda: state.update(comment=self.comment.toPlainText()))
        self.form.line(tr("Title"), ("title",))
        languages = [(name, code) for code, name in LANGUAGES.items()]
        self.form.choice(tr("Language of the report"), ("language",), languages, "en")
        self.form.add(tr("Chosen policy"), self.policy)
        self.form.add(tr("Your comment"), self.comment)
        for role in ROLES:
            self.form.line(self.translator.render(say(f"report.sign.{role}")), ("signatories", role))
        export, menu = self.exports.export, QMenu(self)
        others = {
            "docx": tr("Report for Word…"),
            "xlsx": tr("Tables for Excel…"),
            "all": tr("Everything, to a folder…"),
        }
        for kind, title in others.items():
            menu.addAction(title, partial(export, kind))
        brief = page_button(tr("Save the brief…"), partial(export, "brief"), primary=True)
        whole, more = page_button(tr("Full report…"), partial(export, "pdf")), page_button(tr("More"), lambda: None)
        more.setMenu(menu)
        vbox(left := QWidget(), hbox(brief, whole, more, None), self.form, stretch=self.form)
        self.content.addWidget(Columns((left, 4), (self.preview, 5)))

    def fill(self, results: Results) -> None:
        state, tr = self.state, self.translator.tr
        results, chosen = state.results or results, state.chosen
        if candidate := proposed(results, chosen):
            second = None if chosen else tr("That is the recommendation, since you have chosen no policy yet.")
            self.set_headline(tr("For the committee: {policy}", policy=policy_title(candidate.policy)), None, second)
        else:
            self.set_headline(tr("For the committee: the findings"))
        self.form.load()
        self.policy.set_choices([(tr("(none)"), None), *policy_choices(results, self.translator)], chosen)
        self.preview.renew()
