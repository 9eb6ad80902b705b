"""The first page on a file: its questions, and each doubt about how it was read."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame, QWidget

from fairdesk.engine.base import Message, Translator
from fairdesk.gui.form import Form
from fairdesk.gui.pages.page import Page
from fairdesk.gui.panels.advanced import add_profile
from fairdesk.gui.panels.decision import DecisionPanel
from fairdesk.gui.panels.money import MoneyPanel, add_gain_and_loss
from fairdesk.gui.panels.outcome_tests import OutcomeTestsPanel, RestitutionPanel
from fairdesk.gui.state import StudyState
from fairdesk.gui.theme import colours
from fairdesk.gui.widgets.basic import Choices, by_name, hbox, label, page_button, vbox
from fairdesk.gui.widgets.layouts import Columns, scroll_to
from fairdesk.gui.widgets.multi_select import MultiSelect
from fairdesk.session.draft import is_estimated
from fairdesk.session.first_answers import answers_to

MOST_DOUBTS = 3


class DecisionQuestion(DecisionPanel):
    def build(self) -> None:
        advice = self.translator.tr("With none, FairDesk trains a model on who repaid, and audits that.")
        self.note(lambda: "" if self.get("existing") else advice)
        self.add_decision()
        self.add_score_and_price()


class OutcomeQuestion(DecisionPanel):
    def build(self) -> None:
        advice = self.translator.tr("With none, only your decisions and prices are compared, and no remedy is costed.")
        self.note(lambda: "" if self.get("outcome") else advice)
        self.add_outcome()


class GroupsQuestion(Form):
    def build(self) -> None:
        tr = self.translator.tr
        add_profile(self)
        box = MultiSelect(self._compare, tr("(tick the columns)"))
        self.add(
            tr("Compare by"), box, ("attribute",), lambda: box.set_choices(self._choices(), self.state.draft.labels)
        )
        self.note(self._groups)

    def _choices(self) -> Choices:
        return by_name(dict.fromkeys([*self.state.draft.labels, *self.column_names("number", "text")]))

    def _compare(self, names: list[str]) -> None:
        draft, data = self.state.draft, self.state.data_profile
        for name in [each for each in draft.labels if each not in names]:
            draft = draft.with_attribute(draft.labels.index(name), None) if name in draft.labels else draft
        for name in (each for each in names if each not in self.state.draft.labels):
            draft = draft.with_attribute(len(draft.labels), data.suggest(name, self.translator)) if data else draft
        self.state.edit(draft)

    def _groups(self) -> str:
        tr, draft = self.translator.tr, self.state.draft

        def line(name: str, attribute: dict[str, Any]) -> str:
            if is_estimated(attribute):
                return tr("{attribute}: estimated", attribute=name)
            groups = [group for group, _ in self.group_choices(name)]
            return tr("{attribute}: {groups}", attribute=name, groups=", ".join(groups[:6] + ["…"] * (len(groups) > 6)))

        lines = map(line, draft.labels, draft.attributes)
        return "\n".join([*lines, tr("Bands and the reference group are set on the left.")] if draft.labels else [])


class MoneyQuestion(MoneyPanel):
    def build(self) -> None:
        advice = self.translator.tr("A default usually loses 5 to 20 times what a repaid loan earns.")
        self.note(lambda: advice if self.get("outcome") and not self.get("money", "loss") else "")
        add_gain_and_loss(self)
        super().build()


class QuestionsPage(Page):
    opens_a_step = True

    def build(self) -> None:
        tr = self.translator.tr
        questions: dict[str, type[Form]] = {
            tr("What was decided?"): DecisionQuestion,
            tr("Which groups?"): GroupsQuestion,
            tr("Who repaid?"): OutcomeQuestion,
            tr("What does a loan earn and lose?"): MoneyQuestion,
            tr("What else is to be tested?"): OutcomeTestsPanel,
            tr("Who is owed what?"): RestitutionPanel,
        }
        self.forms = [form(self.state, self.translator) for form in questions.values()]
        decided, groups, repaid, money, tests, owed = map(_card, questions, self.forms)
        self._shown_error: object = None
        self.doubts = Doubts(self.state, self.translator)
        for widget in (
            Columns((decided, 1), (repaid, 1)),
            Columns((groups, 1), (money, 1)),
            self.doubts,
            Columns((tests, 1), (owed, 1)),
        ):
            self.content.addWidget(widget)
        self.content.setSpacing(14)
        self.content.addStretch()
        self.runs.worker.changed.connect(self.refresh)
        self.state.settings_changed.connect(self.refresh)

    def shows_error(self) -> bool:
        """Whether the study's error is about one of the settings here."""
        setting = (self.state.error and self.state.error.setting) or ""
        return self.body.isVisible() and self._built and any(form.closest_row(setting)[0] > 1 for form in self.forms)

    def update_page(self) -> None:
        state, tr = self.state, self.translator.tr
        if state.selection.preview:
            return None
        if not (data := state.data_profile):
            if self.runs.worker.busy:
                return self.show_placeholder(tr("Reading the file…"))
            reason = state.error.message if state.error and state.dataset.failed else tr("The file has not been read.")
            return self.show_placeholder(reason, tr("See how it is read"), self.go_to("data"))
        table = data.table
        shape = {"rows": table.rows, "columns": len(table.columns)}
        size = tr("{file} has {rows:row|rows} and {columns:column|columns}.", file=table.file, **shape)
        self.set_headline(size, None, tr("Check these answers, then press Run."))
        for form in self.forms:
            form.load()
        if state.error and self.shows_error():
            form = max(self.forms, key=lambda each: each.closest_row((state.error and state.error.setting) or "")[0])
            if row := form.closest_row(state.error.setting or "")[1]:
                form.show_error(row, self.translator.render(state.error.message))
                if state.error is not self._shown_error:
                    scroll_to(row.error_label)
        self._shown_error = state.error
        return self.doubts.fill(table.notes)


class Doubts(QWidget):
    """The first few open doubts about how the file was read, each with the buttons that settle it."""

    def __init__(self, state: StudyState, translator: Translator) -> None:
        super().__init__()
        self._state, self._translator, self._column = state, translator, vbox(self, spacing=6)
        self._notes: tuple[Message, ...] = ()
        self._shown: list[Message] = []
        self._accepted: list[Message] = []

    def fill(self, notes: tuple[Message, ...]) -> None:
        self._notes, tr = notes, self._translator.tr
        still_open = sorted((x for x in notes if x not in self._accepted), key=lambda x: x.severity != "question")
        if still_open == self._shown:
            return
        self._shown = still_open
        while item := self._column.takeAt(0):
            if widget := item.widget():
                widget.hide()
                widget.deleteLater()
        if still_open:
            self._column.addWidget(label(tr("To check ({count})", count=len(still_open)), 1.1, bold=True))
        for note in still_open[:MOST_DOUBTS]:
            self._column.addWidget(label(self._translator.render(note)))
            self._column.addWidget(hbox(*self._buttons(note), None))

    def _buttons(self, note: Message) -> list[QWidget]:
        state, tr = self._state, self._translator.tr
        answers = answers_to(note, state.draft)
        found = {self._translator.render(x.title): partial(state.set, x.key, x.value) for x in answers}
        if note.severity != "question":
            found[tr("It is right as it is")] = partial(self._accept, note)
        if not answers:
            found[tr("Change it…")] = partial(state.page_wanted.emit, "data")
        return [page_button(title, slot) for title, slot in found.items()]

    def _accept(self, note: Message) -> None:
        self._accepted.append(note)
        self.fill(self._notes)


def _card(title: str, form: Form) -> QFrame:
    card, heading = QFrame(), label(title, 1.15, bold=True)
    card.setObjectName("card")
    card.setStyleSheet(f"#card {{ border: 1px solid {colours().line}; border-radius: 8px }}")
    heading.setContentsMargins(10, 0, 10, 0)
    layout = vbox(card, heading, form)
    layout.setContentsMargins(6, 12, 6, 4)
    layout.addStretch()
    return card
