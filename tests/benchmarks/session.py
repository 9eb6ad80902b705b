"""A user's session with a study, timed from within the window's event loop. Prints milliseconds as JSON."""

import json
import sys
import threading
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from fairdesk.gui.main_window import MainWindow

BEAT = 5
MOVES = 21
SECONDS_BEFORE_CANCEL = (0.5, 1.5, 3.0, 6.0)


def longest_block(until):
    """Runs the event loop `until` something holds, and gives the longest wait between two beats of a quick timer."""
    loop, timer, beats = QEventLoop(), QTimer(interval=BEAT, timerType=Qt.TimerType.PreciseTimer), [time.perf_counter()]

    def beat():
        beats.append(time.perf_counter())
        if until():
            loop.quit()

    timer.timeout.connect(beat)
    timer.start()
    loop.exec()
    timer.stop()
    return 1000 * max(later - earlier for earlier, later in pairwise(beats)) - BEAT


def after(seconds):
    deadline = time.perf_counter() + seconds
    return lambda: time.perf_counter() > deadline


def timed(work):
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def main(study):
    application, window = QApplication([]), MainWindow()
    window.resize(1366, 768)
    window.show()
    longest_block(after(0.1))
    window.finish_starting()
    blocks = {"importing": longest_block(lambda: threading.active_count() == 1)}
    QTimer.singleShot(0, lambda: window.open(study))
    blocks["opening"] = longest_block(lambda: window.app.study)
    state, runs = window.app.study, window.runs

    def idle():
        return not runs.worker.busy

    blocks["loading"] = longest_block(lambda: state.data_profile)
    cancels = {}
    for delay in SECONDS_BEFORE_CANCEL:
        runs.run()
        blocks["cancelled runs"] = max(longest_block(after(delay)), blocks.get("cancelled runs", 0))
        runs.worker.cancel()
        cancels[f"after {delay:g} s"] = timed(lambda: longest_block(idle))
    runs.run()
    blocks["running"] = longest_block(lambda: state.results or idle())
    runs.worker.cancel()
    cancels["with the first results"] = timed(lambda: longest_block(idle))
    runs.run()
    blocks["running"] = max(longest_block(idle), blocks["running"])
    assert state.results.complete

    def move(cutoff):
        state.preview_cutoff(cutoff)
        # Once for the layout, and once for the paint that it asks for.
        application.processEvents()
        application.processEvents()

    moves, stops = {}, state.output.slider.stops
    for page in window.view.pages:
        window.view.show_page(page)
        longest_block(after(0.2))
        times = [timed(lambda at=at: move(stops[len(stops) * at // MOVES])) for at in range(MOVES)]
        moves[page] = sorted(times)[MOVES // 2]
    state.update(modified=False)
    window.close()
    print(json.dumps([blocks, cancels, moves]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
