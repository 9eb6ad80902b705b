"""What the window shows while it works."""

from threading import Event

import numpy as np
import pytest
from PySide6.QtGui import QImage

from fairdesk.engine.stats.examination import Examination
from fairdesk.export.figures import png_bytes
from tests.engine.lender import OWN


@pytest.mark.slow
def test_the_raw_gaps_are_shown_before_any_gap_after_controls(user, tmp_path, monkeypatch):
    go, gap = Event(), Examination.gap
    monkeypatch.setattr(Examination, "gap", lambda *arguments: go.wait(120) and gap(*arguments))
    user.open_study(tmp_path, "audit", run=False, existing=OWN | {"controls": ["debt"]})
    user.click("▶  Run", wait=False)
    user.qtbot.waitUntil(lambda: bool(user.state.results or user.state.error), timeout=120_000)
    first = user.state.results.audits[0].disparities
    go.set()
    user.wait()
    last = user.state.results.audits[0].disparities
    raw, adjusted = (
        [[x.estimate for x in each if x.metric == metric] for each in (first, last)]
        for metric in ("approval_gap", "adjusted_approval_gap")
    )
    assert raw[0] == raw[1]
    assert raw[0][0].value is not None
    assert {each.reason.key for each in adjusted[0]} == {"controls.not_yet"}
    assert adjusted[1][0].value is not None


@pytest.mark.slow
@pytest.mark.parametrize("task", ["task.drawing", "task.exporting"])
def test_an_export_counts_its_steps_and_leaves_nothing_if_cancelled(user, tmp_path, task):
    user.open_study(tmp_path, "trained")
    status, seen = user.window.view.status, []

    def cancel_midway(now):
        if now.task.key == task and now.done == 1:
            seen.append((status.bar.value(), status.bar.maximum() > 1, status.cancel.isVisible()))
            status.cancel.click()

    user.window.exports.worker.status.connect(cancel_midway)
    user.paths.append(tmp_path / "out")
    user.window.exports.export("all")
    user.wait()
    assert seen == [(1, True, True)]
    assert not (tmp_path / "out").exists()
    assert not user.messages


def test_a_png_is_read_back_to_the_pixel(qapp):
    pixels = np.random.default_rng(0).integers(0xFF000000, 2**32, (3, 5), np.uint32)
    picture = QImage(pixels.data, 5, 3, QImage.Format.Format_RGB32)
    assert QImage.fromData(png_bytes(picture)) == picture
