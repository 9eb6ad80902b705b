"""What a command prints: its output, its progress, its warnings, and the system libraries that it lacks."""

import errno
import os
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from fairdesk.engine.base import ENGLISH, FairDeskError, Message, Progress, Status, Translator, say
from fairdesk.engine.base.i18n import Vocabulary
from fairdesk.system_libraries import missing_libraries


def check_libraries(window: bool) -> None:
    """Refuse if Qt lacks a system library. Plots need fewer than the window, and the application has its own."""
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    on_x = window and platform.startswith("xcb") and bool(os.environ.get("DISPLAY"))
    if not getattr(sys, "frozen", False) and (missing := missing_libraries(on_x)):
        raise FairDeskError(say("window.libraries", packages=" ".join(missing)))


def send(output: str) -> bool:
    """Print the output, and return False if it is lost. A reader that has left, such as `head`, wanted no more."""
    error = write(sys.stdout, output)
    # Windows gives EINVAL for a closed pipe.
    cause = error.strerror if error and error.errno not in (errno.EPIPE, errno.EINVAL) else None
    write(sys.stderr, f"{ENGLISH.render(say('output.unwritable', cause=cause))}\n" if cause else "")
    return not cause


def write(stream: TextIO | None, text: str) -> OSError | None:
    """Write and return any error. A failed stream then leads nowhere, or Python would fail on it again at exit."""
    if stream:
        try:
            stream.write(text)
            stream.flush()
        except OSError as error:
            with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), stream.fileno())
            return error
    return None


@contextmanager
def progress_bar(translator: Translator) -> Iterator[Progress]:
    """A progress bar on a terminal, or one line per task in a log. A log is silent until the input is checked."""
    from tqdm import tqdm

    with tqdm(file=sys.stderr, leave=False, disable=None if sys.stderr else True, bar_format="{desc}") as bar:
        logged = {"task.connecting", "task.preparing", "task.reading"}

        def show(status: Status) -> None:
            task = translator.render(status.task)
            if not bar.disable:
                bar.bar_format = "{l_bar}{bar}| {n}/{total} [{remaining}]" if status.total else "{desc}"
                if not status.done:
                    bar.reset(status.total)
                bar.n = status.done
                bar.set_description_str(task)
            elif status.task.key not in logged:
                logged.add(status.task.key)
                write(sys.stderr, f"{task}\n")

        yield Progress(show)


def wrapped(text: str) -> str:
    width, indent = min(shutil.get_terminal_size((120, 0)).columns, 120), "  " * text.startswith("- ")
    return textwrap.fill(text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


def print_ending(
    translator: Translator, warnings: Sequence[Message], folder: Path | None, left: Sequence[Message]
) -> None:
    if warnings:
        # A warning may send its reader to the study file, which has keys and the columns' names.
        plain = translator.speaking(lambda: Vocabulary(denies=translator.vocabulary().denies))
        bullets = (wrapped(f"- {plain.render(each)}") for each in warnings)
        print("", translator.tr("Limitations and warnings:"), *bullets, sep="\n")
    if folder:
        where = translator.tr("The results are in {folder}", folder=str(folder))
        print("", where, *map(translator.render, left), sep="\n")
