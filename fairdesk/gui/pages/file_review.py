"""The page of file review: which pairs to read, each pair side by side, and the workbook out and back."""

from functools import partial
from typing import Any

from fairdesk.engine.analyses.matched_pairs.analysis import MatchedPairAnalysis
from fairdesk.engine.analyses.matched_pairs.conclusions import ConclusionAnalysis
from fairdesk.engine.analyses.matched_pairs.review import StagePairs, pairs_to_review
from fairdesk.engine.analyses.matched_pairs.sampling import reviewable
from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import say
from fairdesk.engine.exhibits.gap_units import stage_title
from fairdesk.export import REVIEW
from fairdesk.gui import dialogs
from fairdesk.gui.controllers.exports import presented
from fairdesk.gui.form import Form, read_number, show_number
from fairdesk.gui.pages.page import Page
from fairdesk.gui.widgets.basic import Choices, button, by_name, hbox, label, page_button, vbox
from fairdesk.gui.widgets.pickers import Picker
from fairdesk.gui.widgets.table import TableWidget
from fairdesk.gui.worker import Job

SAMPLING = ("size", "within")


class ReviewForm(Form):
    def build(self) -> None:
        tr, self.control = self.translator.tr, ""
        self.choice(tr("Files of"), ("review",), self._offered, get=lambda: self._settings(False), put=self._pick)
        self.number(tr("Pairs"), ("review", "size"), hint="50")
        self.choice(tr("Control"), (), self._controls, get=lambda: self.control, put=self._on_control)
        within, read = lambda: ("review", "within", self.control), partial(read_number, translator=self.translator)
        hint, show = tr("(the nearest that is no better)"), partial(show_number, translator=self.translator)
        self.line(tr("Apart by at most"), within, read, show, hint=hint, visible=lambda: self.control)

    def _settings(self, sampling: bool) -> dict[str, Any]:
        return {key: value for key, value in self.get("review", default={}).items() if (key in SAMPLING) == sampling}

    def _offered(self) -> Choices:
        choices: list[tuple[str, Any]] = [(self.translator.tr("Each material finding"), {})]
        for each, _ in reviewable(self.state.results) if self.state.results else ():
            stage = self.translator.render(stage_title(each.stage or "", each.segment))
            title = ", ".join(filter(None, [stage, each.attribute, each.group, each.unit]))
            choices.append((title, each.model_dump(exclude_defaults=True)))
        return choices

    def _pick(self, place: dict[str, Any]) -> None:
        self.put(("review",), place | self._settings(True))

    def _controls(self) -> Choices:
        stages = self.state.results.stages.values() if self.state.results else ()
        names = [name for name in self.column_names("number") if any(name in stage.controls for stage in stages)]
        self.control = self.control if self.control in names else next(iter(names), "")
        return by_name(names, self.translator.label)

    def _on_control(self, name: str) -> None:
        self.control = name
        self.load()


class FileReviewPage(Page):
    def build(self) -> None:
        tr = self.translator.tr
        self.form, self.table = ReviewForm(self.state, self.translator), TableWidget(self.translator)
        self.picker, self.concluded = Picker(self._show_pair, 14), label()
        self.pairs: list[tuple[StagePairs, int]] = []
        self._sampled: object = None
        following = button(tr("Next pair"), lambda: self._show_pair(self.picker.currentIndex() + 1))
        title = self.translator.render(say("export.review"))
        self.save = page_button(title, partial(self.exports.save_rows, REVIEW), primary=True)
        back = page_button(tr("Read the reviewers' workbook…"), self.exports.read_conclusions)
        self.form.setMaximumWidth(620)
        self._pair_bar = hbox(self.picker, following, None)
        buttons = hbox(self.save, back, None)
        vbox(self.body, self.form, self._pair_bar, self.table, self.concluded, buttons, stretch=self.table)

    def fill(self, results: Results) -> None:
        state, tr, rows = self.state, self.translator.tr, self.state.output.rows
        results = state.results or results
        if not MatchedPairAnalysis.of(results):
            reason = results.skipped.get(MatchedPairAnalysis.name) or say("pairs.no_controls")
            if results.study.existing:
                return self.show_placeholder(reason, tr("Choose the controls"), self.ask_for("existing.controls"))
            return self.show_placeholder(reason, tr("Say what was decided"), self.ask_for("existing.decision"))
        self.form.load()
        self.concluded.setText(" ".join(map(self.translator.render, ConclusionAnalysis().notes(results))))
        for widget in (self.form, self._pair_bar, self.table, self.save):
            widget.setVisible(bool(rows))
        if not (rows and (examination := rows.examination)):
            return self.set_headline(tr("A project keeps no applicant's row. Run the study again first."))
        if state.stale or not (shown := presented(state)):
            return self.set_headline(state.error.message if state.error else tr("Run the study again first."))
        if self._sampled != (key := (rows, shown.study.review)):
            self._sampled, matched = key, rows.details.get(MatchedPairAnalysis.name) or []
            failed = partial(dialogs.show_error, self, self.translator)
            self.runs.comparer.start(Job(lambda *_: pairs_to_review(shown, examination, matched), self._list, failed))
        return self.set_headline(say("review.pairs", n=len(self.pairs)) if self.pairs else say("pairs.none"))

    def _list(self, stages: list[StagePairs]) -> None:
        self.pairs = [(each, line) for each in stages for line in range(len(each))]
        self._show_pair(0)
        self.refresh()

    def _show_pair(self, place: int) -> None:
        tr, count = self.translator.tr, len(self.pairs)
        titles = [(tr("Pair {place} of {count}", place=at + 1, count=count), at) for at in range(count)]
        self.picker.set_choices(titles, (place := place % count) if count else None)
        self.table.fill(self.pairs[place][0].side_by_side(self.pairs[place][1]) if count else None)
