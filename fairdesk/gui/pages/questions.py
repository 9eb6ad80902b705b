"""The first page on a file: its questions, and each doubt about how it was read."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame, QWidget

from fairdesk.engine.base import Message, Translator
from fairdesk.engine.study.profile import PROFILES
from fairdesk.gui import dialogs
from fairdesk.gui.form import Form
from fairdesk.gui.pages.page import Page
from fairdesk.gui.panels.decision import DecisionQuestion, MoneyPanel, OutcomeQuestion
from fairdesk.gui.panels.outcome_tests import OutcomeTestsPanel
from fairdesk.gui.state import StudyState
from fairdesk.gui.theme import colours
from fairdesk.gui.widgets.basic import Action, button, hbox, label, page_button, vbox
from fairdesk.gui.widgets.layouts import Columns
from fairdesk.session.doubts import answers_to
from fairdesk.session.draft import is_estimated
from fairdesk.session.new_file import age_column, unused_births

MOST_DOUBTS, INDENT, CHECKED = 3, 120, ("checked",)


class GroupsQuestion(Form):
    def build(self) -> None:
        tr = self.translator.tr
        titles = {"us-ecoa": tr("United States (ECOA)"), "eu": tr("European Union"), "france": tr("France")}
        profiles = [*((titles[name], name) for name in PROFILES), (tr("Your own profile…"), None)]
        tip = tr("Names the protected characteristics, and sets the thresholds.")
        self.choice(tr("Jurisdiction"), ("profile",), profiles, PROFILES[0], put=self._pick_profile, tip=tip)
        self.note(self._groups, tone="")
        self.note(lambda: tr("Attributes, their bands and their reference groups are set on the left."))
        derive = button(tr("Derive an age from the date of birth"), self._derive)
        self.add("", hbox(derive, None), visible=self._births)

    def _pick_profile(self, name: str | None) -> None:
        if chosen := name or dialogs.ask_to_open(self, self.translator, self.translator.tr("Open a profile"), "*.toml"):
            self.state.set(("profile",), str(chosen))
        self.load()

    def _births(self) -> list[str]:
        return unused_births(self.state.data_profile) if self.state.data_profile else []

    def _derive(self) -> None:
        if data := self.state.data_profile:
            self.state.set(*age_column(data, self._births()[0], self.translator))

    def _groups(self) -> str:
        tr, draft = self.translator.tr, self.state.draft

        def line(name: str, attribute: dict[str, Any]) -> str:
            if is_estimated(attribute):
                return tr("{attribute}: estimated", attribute=name)
            groups = [group for group, _ in self.group_choices(name)]
            if as_of := self.get("column", attribute.get("column", ""), "as_of"):
                name = tr("{attribute} on {day}", attribute=name, day=as_of)
            return tr("{attribute}: {groups}", attribute=name, groups=", ".join(groups[:6] + ["…"] * (len(groups) > 6)))

        return "\n".join(map(line, draft.labels, draft.attributes))


class QuestionsPage(Page):
    opens_a_step = True

    def build(self) -> None:
        tr = self.translator.tr
        decided = {tr("What was decided?"): DecisionQuestion, tr("Which groups?"): GroupsQuestion}
        followed: dict[str, type[Form]] = {
            tr("Who repaid?"): OutcomeQuestion,
            tr("What does a loan earn and lose?"): MoneyPanel,
            tr("What else is to be tested?"): OutcomeTestsPanel,
        }
        forms = {title: form(self.state, self.translator, INDENT) for title, form in (decided | followed).items()}
        self.forms, self.doubts = list(forms.values()), Doubts(self.state, self.translator)
        left, right = QWidget(), QWidget()
        for column, titles in ((left, decided), (right, followed)):
            vbox(column, *(_card(title, forms[title]) for title in titles), spacing=12)
        vbox(self.body, Columns((left, 1), (right, 1)), self.doubts, spacing=14).addStretch()
        self.runs.worker.changed.connect(self.refresh)
        self.state.settings_changed.connect(self.refresh)

    def update_page(self) -> None:
        state, tr = self.state, self.translator.tr
        if state.selection.preview:
            return None
        if not (data := state.data_profile):
            if self.runs.worker.busy:
                return self.show_placeholder(tr("Reading the file…"))
            reason = state.error.message if state.error and state.dataset.failed else tr("The file has not been read.")
            return self.show_placeholder(reason, tr("See how it is read"), self.go_to("data"))
        self.set_headline(data.size(self.translator), None, tr("Check these answers, then press Run."))
        for form in self.forms:
            form.load()
        return self.doubts.fill(data.table.notes)


class Doubts(QWidget):
    """The first few open doubts about how the file was read, each with the buttons that settle it."""

    def __init__(self, state: StudyState, translator: Translator) -> None:
        super().__init__()
        self._state, self._translator, self._column = state, translator, vbox(self, spacing=6)
        self._shown: list[Message] = []

    def fill(self, notes: tuple[Message, ...]) -> None:
        checked, tr = self._state.draft.get(CHECKED, ()), self._translator.tr
        still_open = sorted((x for x in notes if _name(x) not in checked), key=lambda x: x.severity != "question")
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
        answers, render = answers_to(note, state.draft), self._translator.render
        found: dict[str, Action] = {render(x.title): partial(state.set, x.key, x.value) for x in answers}
        if note.severity != "question":
            found[tr("It is right as it is")] = lambda: state.set(CHECKED, [*state.draft.get(CHECKED, ()), _name(note)])
        if not answers:
            column, layout = note.values.get("column"), partial(state.page_wanted.emit, "data")
            known = state.data_profile and column in state.data_profile.names()
            found[tr("Change it…")] = partial(state.setting_wanted.emit, f"column.{column}.type") if known else layout
        return [page_button(title, slot) for title, slot in found.items()]


def _name(note: Message) -> str:
    return f"{note.key} {note.values.get('column', '')}".strip()


def _card(title: str, form: Form) -> QFrame:
    card, heading = QFrame(), label(title, 1.15, bold=True)
    card.setObjectName("card")
    card.setStyleSheet(f"#card {{ border: 1px solid {colours().line}; border-radius: 8px }}")
    heading.setContentsMargins(10, 0, 10, 0)
    layout = vbox(card, heading, form)
    layout.setContentsMargins(6, 12, 6, 4)
    layout.addStretch()
    return card
