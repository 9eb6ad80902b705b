"""Build the Linux application, and prove that it works for someone who has no Python and is no administrator.

The .tar.gz is unpacked far from the checkout and run with nothing on the PATH, from a home folder whose name has a
space and an accent. Run by root, this installs the tools that it needs and runs the application as `nobody`.
This file needs only the standard library.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import build
import conduct
import notices
import smoke
import start
from smoke import ProofError, expect, wait_until
from start import ROOT, SetupError, tell

# Each Debian package, with the program that shows it is there.
TOOLS = {
    "desktop-file-utils": "desktop-file-validate",
    "strace": "strace",
    "xdotool": "xdotool",
    "xvfb": "Xvfb",
}
NOBODY = 65534


class Account:
    """The user. Every run of the application is traced."""

    def __init__(self, scratch: Path) -> None:
        self.home, self.traces = scratch / "Zoé Durand", scratch / "traces"
        self.documents, self.application = self.home / "Mes documents", scratch / "Programmes à moi" / "fairdesk"
        self._session = self.home / "session"
        for folder in (self.documents, self.traces, self.application.parent):
            folder.mkdir(parents=True)
        self._session.mkdir(mode=0o700)

    @contextmanager
    def running(self, *arguments: str | Path, **variables: str) -> Iterator[subprocess.Popen[bytes]]:
        environment = {
            "HOME": str(self.home),
            "PATH": str(self._session),
            "XDG_RUNTIME_DIR": str(self._session),
            # Qt is kept from the machine's own desktop services.
            **dict.fromkeys(("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"), "disabled:"),
            **variables,
        }
        who: dict[str, Any] = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if start.is_root() else {}
        tracer = [str(shutil.which("strace")), *conduct.STRACE, "-o", str(self.traces / str(time.time_ns()))]
        command = [*tracer, self.application / "fairdesk", *arguments]
        with subprocess.Popen(
            command, cwd=self.documents, env=environment, stdout=subprocess.PIPE, start_new_session=True, **who
        ) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def fairdesk(self, *arguments: str | Path) -> str:
        """With no locale and no display, as under a scheduler."""
        with self.running(*arguments) as process:
            said, _ = process.communicate(timeout=2 * smoke.PATIENCE_SECONDS)
        expect(process.returncode == 0, f"fairdesk {arguments[0]} ended with status {process.returncode}.")
        return said.decode()


@contextmanager
def virtual_screen() -> Iterator[str]:
    """Its name, for DISPLAY."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1366x768x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="ascii") as server:
        try:
            assert server.stdout
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def check_window(account: Account, display: str) -> None:
    """In French: open a study of a workbook, save it as a project, run it, save the results, and quit."""
    project = account.documents / "prêts.fairdesk"

    def xdotool(*arguments: str) -> str:
        environment = {"PATH": os.environ["PATH"], "DISPLAY": display, "LC_ALL": "C.UTF-8"}
        return subprocess.run(
            ["xdotool", *arguments], env=environment, capture_output=True, check=False
        ).stdout.decode()

    def windows() -> set[str]:
        return set(xdotool("search", "--onlyvisible", "--class", "FairDesk").split())

    def press(window: str, keys: str) -> None:
        # With no window manager, nothing else gives a window the keyboard.
        xdotool("windowfocus", window, "sleep", "0.5", "key", keys)

    # Keys are pressed again until they have their effect, since a window that has just appeared may miss them.
    def has_saved() -> bool:
        if dialogs := windows() - {desk}:
            press(min(dialogs), "Return")
        elif not project.exists():
            press(desk, "ctrl+s")
        return project.exists() and windows() == {desk}

    def has_results() -> bool:
        expect(windows() == {desk}, "The window showed a message in the middle of a run.")
        press(desk, "ctrl+s")
        with zipfile.ZipFile(project) as saved:
            return bool(json.loads(saved.read("project.json"))["results"])

    def has_quit() -> bool:
        # If the run has moved on since the project was saved, the window offers to save it again.
        dialogs = windows() - {desk}
        press(min(dialogs, default=desk), "Return" if dialogs else "ctrl+q")
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        return process.returncode is not None

    with account.running(account.documents / "étude.toml", DISPLAY=display, LANG="fr_FR.UTF-8") as process:
        wait_until(lambda: xdotool("search", "--onlyvisible", "--name", "ts.xlsx"), "the study opened", process)
        expect(len(windows()) == 1, "The window showed a message on opening the study.")
        (desk,) = windows()
        wait_until(has_saved, "it saved the project", process)
        press(desk, "ctrl+r")
        wait_until(has_results, "the run gave results", process)
        wait_until(has_quit, "it quit", process)
        expect(process.returncode == 0, f"The window ended with status {process.returncode}.")
    tell("The window reads the workbook, runs the study and saves the project.")


def check_conduct(account: Account) -> None:
    seen = conduct.read_traces(account.traces, str(account.documents))
    expect(any("--multiprocessing-fork" in each for each in seen.started), "No process was spawned for the workbook.")
    expect(any(path.name == "qtbase_fr.qm" for path in seen.read), "Qt's own French was not loaded.")
    expect(not seen.network, f"The application reached for the network: {seen.network}")

    pythons = [str(ROOT), sysconfig.get_path("stdlib"), "/usr/lib/python3"]
    borrowed = conduct.within(seen.read, pythons)
    expect(not borrowed, f"The application read the checkout or the machine's Python: {sorted(map(str, borrowed))}")

    expect(conduct.within(seen.written, [account.documents]), "The trace missed the application's own exports.")
    # /dev/shm is memory: the C library keeps semaphores there.
    own: list[str | Path] = [
        account.documents,
        account.home / ".config",
        account.home / ".cache",
        "/dev/null",
        "/dev/shm",
    ]
    astray = seen.written - conduct.within(seen.written, own)
    expect(not astray, f"The application wrote outside the user's folders: {sorted(map(str, astray))}")
    tell("It opened no network connection, and wrote only to the user's own folders.")


def check_deb(deb: Path, application: Path, tree: Path) -> None:
    subprocess.check_call(["dpkg-deb", "--extract", deb, tree])
    subprocess.check_call(
        ["diff", "--recursive", "--brief", "--no-dereference", application, tree / "usr/lib/fairdesk"]
    )
    subprocess.check_call(["desktop-file-validate", tree / "usr/share/applications/fairdesk.desktop"])
    expect(os.access(tree / "usr/bin/fairdesk", os.X_OK), "The .deb has no fairdesk command.")
    expect("LESSER GENERAL" in (application / notices.NAME).read_text("utf-8"), "The notices lack Qt's licence.")
    tell("The .deb holds the same application, with its command and menu entry.")


def prove(tarball: Path, deb: Path, python: Path) -> None:
    """`python` has FairDesk's libraries, to write the inputs with."""
    with tempfile.TemporaryDirectory(prefix="fairdesk-") as scratch:
        account = Account(Path(scratch))
        subprocess.check_call(["tar", "--extract", "--file", tarball, "--directory", account.application.parent])
        write = "import pathlib, smoke, sys; smoke.write_inputs(pathlib.Path(sys.argv[1]))"
        subprocess.check_call([python, "-c", write, account.documents], cwd=build.HERE)
        if start.is_root():
            # The application's own folder too, so that a write to it would succeed and be seen.
            subprocess.check_call(["chown", "--recursive", f"{NOBODY}:{NOBODY}", scratch])
        smoke.check_commands(account.fairdesk, account.documents)
        with virtual_screen() as display:
            check_window(account, display)
        check_conduct(account)
        check_deb(deb, account.application, Path(scratch, "deb"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    build.add_folder_options(parser)
    options = parser.parse_args()
    try:
        tools = [package for package, program in TOOLS.items() if not shutil.which(program)]
        start.install_packages([*tools, *build.missing_packages()])
        tarball, deb = build.build(options.work, options.out)
        prove(tarball, deb, options.work.resolve() / "environment" / "bin" / "python")
    except (SetupError, ProofError, subprocess.SubprocessError) as error:
        tell(str(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
