"""The buttons that choose a policy, word its reasons, and save, apply or deploy it."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QMessageBox,
    QWidget,
)

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Translator
from fairdesk.engine.deployment.decisions import why_not_saveable
from fairdesk.engine.deployment.plan import why_not_deployable
from fairdesk.engine.exhibits.phrases import policy_title
from fairdesk.engine.report.proposal import proposed
from fairdesk.engine.study.cells import cell_key
from fairdesk.gui import dialogs
from fairdesk.gui.controllers.exports import ExportController
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import button, hbox, label, page_button, tooltip, vbox
from fairdesk.gui.widgets.layouts import in_pairs, scroll_area


class ReasonsEditor(QDialog):
    def __init__(self, owner: QWidget, translator: Translator, columns: list[str], wording: Mapping[str, str]) -> None:
        super().__init__(owner)
        tr, keys = translator.tr, set(map(cell_key, columns))
        self._others = {name: text for name, text in wording.items() if cell_key(name) not in keys}
        given = {cell_key(name): text for name, text in wording.items()}
        self.lines = {name: QLineEdit(given.get(cell_key(name), ""), placeholderText=name) for name in columns}
        form = QFormLayout(fields := QWidget())
        for name, line in self.lines.items():
            line.setAccessibleName(name)
            form.addRow(QLabel(translator.label(name), textFormat=Qt.TextFormat.PlainText), line)
        scroll = scroll_area(fields)
        lead = label(tr("What an applicant is told when this input counts against them. It is saved with the policy."))
        self.keep = button(tr("Keep this wording"), self.accept)
        self.keep.setDefault(True)
        buttons = hbox(None, button(tr("Cancel"), self.reject), self.keep)
        vbox(self, lead, scroll, buttons, stretch=scroll).setContentsMargins(12, 12, 12, 12)
        self.setWindowTitle(tr("Reasons for a refusal"))
        self.resize(720, min(640, 150 + 34 * len(columns)))

    def wording(self) -> dict[str, str]:
        return self._others | {name: text for name, line in self.lines.items() if (text := line.text().strip())}


def edit_reasons(owner: QWidget, state: StudyState, translator: Translator, columns: list[str]) -> None:
    editor = ReasonsEditor(owner, translator, columns, state.draft.get(("reasons",), {}))
    editor.accepted.connect(lambda: state.set(("reasons",), editor.wording()))
    editor.finished.connect(editor.deleteLater)
    editor.open()


class PolicyButtons(QWidget):
    def __init__(self, state: StudyState, translator: Translator, exports: ExportController) -> None:
        super().__init__()
        self._state, self._translator, self._name, tr = state, translator, "", translator.tr
        tip = tr("The report puts the chosen policy on its first page, and later periods measure it.")
        self.choose = page_button("", self._on_choose, tip, primary=True)
        self.brief = page_button(tr("Save the brief…"), partial(self._on_brief, exports))
        self.deploy = page_button(tr("Deploy…"), lambda: exports.deploy_candidate(self._name))
        self.more, self.menu = page_button(tr("More"), lambda: None), QMenu(self)
        self.more.setMenu(self.menu)
        title = tr("Word the reasons for a refusal…")
        self.reasons = self.menu.addAction(title, lambda: edit_reasons(self, state, translator, self._columns))
        self.save = self.menu.addAction(tr("Save the policy…"), lambda: exports.save_policy(self._name))
        self.apply = self.menu.addAction(tr("Apply to a file…"), lambda: exports.apply_candidate(self._name))
        in_pairs(self, self.choose, self.brief, self.deploy, self.more)

    def fill(self, results: Results, name: str) -> None:
        state, tr, policy = self._state, self._translator.tr, results.candidates[name].policy
        self._name, self._columns, settled = name, list(policy.rule.columns()), results is state.results
        choose = tr("Choose no remedy") if name == results.base.name else tr("Choose this policy")
        self.choose.setText(tr("✓ Chosen (undo)") if state.chosen == name else choose)
        self.choose.setEnabled(settled)
        deploys = tr("Write this policy as SQL, PMML, a workbook and test cases, for your loan system.")
        checks = (self.more, "", why_not_saveable(policy)), (self.deploy, deploys, why_not_deployable(policy.rule))
        for each, tip, why_not in checks:
            each.setEnabled(settled and not why_not)
            each.setToolTip(tooltip(self._translator.render(why_not) if why_not else tip))
        self.brief.setEnabled(settled)

    def _on_brief(self, exports: ExportController) -> None:
        """The brief proposes the chosen or recommended policy, which need not be the one on show."""
        state, buttons = self._state, QMessageBox.StandardButton
        assert state.results
        shown = state.results.candidates[self._name]
        if shown is not (proposed(state.results, state.chosen) or state.results.base):
            title = policy_title(shown.policy)
            question = self._translator.tr('The brief does not propose "{policy}" yet. Choose it first?', policy=title)
            answer = dialogs.ask(self, question, buttons.Yes | buttons.No | buttons.Cancel)
            if answer == buttons.Cancel:
                return
            if answer == buttons.Yes:
                state.choose(self._name)
        exports.export("brief")

    def _on_choose(self) -> None:
        self._state.choose(None if self._state.chosen == self._name else self._name)
