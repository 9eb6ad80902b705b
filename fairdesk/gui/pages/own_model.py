"""The page on the lender's own model: how it was understood, and what has to be asked about it."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from fairdesk.engine.base import say
from fairdesk.engine.base.files import file_versions
from fairdesk.engine.exhibits.view import Entry, View, headings
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.own_model.doubts import Doubt
from fairdesk.engine.policies.models.own_model.file import OwnModel, answer_in_words
from fairdesk.engine.policies.models.scorecard import Scorecard
from fairdesk.engine.report.scorecards import scorecard_view
from fairdesk.engine.study.cells import cell_text
from fairdesk.gui.form import Form
from fairdesk.gui.pages.page import Page
from fairdesk.gui.panels.decision import MODEL, SCORE, add_direction, choose_model
from fairdesk.gui.widgets.basic import label, show_text, vbox
from fairdesk.gui.widgets.table import TableWidget
from fairdesk.gui.worker import Job
from fairdesk.session.model_check import check_model

READING = ("existing", "reading")
FORM_WIDTH = 620


class OwnModelPage(Page):
    """It reads the model in the background whenever it is on show and the settings or the loan file have changed."""

    def build(self) -> None:
        tr, given = self.translator.tr, lambda: self.state.draft.get(MODEL)
        self.form, self.questions = Form(self.state, self.translator), QWidget()
        tip = tr("The scores that your own system gave. The model must reproduce them, which proves how it is read.")
        self.form.column(tr("Column of its scores"), SCORE, "number", tip=tip, visible=given)
        add_direction(self.form, given)
        self.notes, self.table, self._answers = label(tone="muted"), TableWidget(self.translator), vbox(self.questions)
        self.form.setMaximumWidth(FORM_WIDTH)
        vbox(self.body, self.form, self.questions, self.notes, self.table, stretch=self.table)
        self.answers: Form | None = None
        self._checked: object = None
        self.state.settings_changed.connect(self.refresh)

    def update_page(self) -> None:
        state, tr = self.state, self.translator.tr
        if not (path := state.draft.get(MODEL)):
            advice = tr(
                "Give your points table, LightGBM's text or XGBoost's JSON, and FairDesk scores the file with it."
            )
            return self.show_placeholder(advice, tr("Your model…"), partial(choose_model, self, state, self.translator))
        if not (data := state.data_profile):
            return self.show_placeholder(tr("The file has not been read."))
        self.form.load()
        if self._checked != (wanted := (state.draft, data, file_versions([Path(path)]))):
            self._checked, work = wanted, partial(check_model, state.draft, data.table)
            self.set_headline(tr("Reading {file}…", file=Path(path).name))
            self.runs.model_reader.start(Job(lambda progress, _: work(progress), self._show, self.runs.faulted.emit))
        return None

    def _show(self, found: OwnModel) -> None:
        tr, render = self.translator.tr, self.translator.render
        if not (path := self.state.draft.get(MODEL)):
            return
        if found.problem and any(found.problem.setting == ".".join((*READING, x.key)) for x in found.doubts):
            advice = tr("Choose the column of its scores, which settles it, or answer below.")
            self.set_headline(tr("{file} leaves a question open.", file=Path(path).name), "material", advice)
        elif found.problem:
            self.set_headline(found.problem.message, "material")
        elif found.is_reproduced:
            self.set_headline(tr("{file} gives your own scores.", file=Path(path).name))
        else:
            advice = tr(
                "If a column holds its scores, choose it: only that proves that the model is read as you use it."
            )
            self.set_headline(tr("{file} is read as shown here.", file=Path(path).name), "inconclusive", advice)
        show_text(self.notes, "\n".join(map(render, found.notes)))
        self.table.fill(_view(found.model) if found.model else None)
        if self.answers:
            self.answers.hide()
            self.answers.deleteLater()
        self.answers = Form(self.state, self.translator)
        self.answers.setMaximumWidth(FORM_WIDTH)
        for doubt in found.doubts:
            self._ask(self.answers, doubt)
        self._answers.addWidget(self.answers)
        self.questions.setVisible(bool(found.doubts))
        self.answers.load()

    def _ask(self, form: Form, doubt: Doubt) -> None:
        translator, key = self.translator, (*READING, doubt.key)
        given = None if (answer := form.get(*key)) is None else cell_text(answer)
        options = dict.fromkeys([*doubt.options, *filter(None, [given])])
        choices = [(translator.format_field(answer_in_words(each), ""), each) for each in options]
        form.note(lambda: translator.render(doubt.question), tone="")
        unanswered = translator.tr("(find it)"), None
        form.choice(translator.tr("Your answer"), key, [unanswered, *choices], get=lambda: given)


def _view(model: Model) -> View:
    if isinstance(model, Scorecard):
        return scorecard_view(model).without("heading.bin_share", "heading.bin_bad_rate")
    kinds = (say("spec.one_of", values=x.categories) if x.categories else say("spec.number") for x in model.inputs)
    lines = zip(model.names, kinds, strict=True)
    return View((*headings("input"), "spec.heading.takes"), [(Entry(name), Entry(kind)) for name, kind in lines])
