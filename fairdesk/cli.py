"""The `fairdesk` command. Each command imports what it needs, so that the window starts quickly."""

import argparse
import errno
import io
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from fairdesk.engine.bundled import SAMPLES, sample_study
from fairdesk.engine.errors import FairDeskError, naming
from fairdesk.engine.i18n import ENGLISH, Message, Translator, say
from fairdesk.engine.progress import Progress, Status
from fairdesk.export import FORMATS, REVIEW
from fairdesk.version import __version__

if TYPE_CHECKING:
    from fairdesk.engine.project import Period, Project

BAD_INPUT, INTERRUPTED = 2, 130
PERIOD_EXITS = {"breached": 3, "incomplete": 4}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        if not arguments or (len(arguments) == 1 and arguments[0] not in _parser()[1] and arguments[0][:1] != "-"):
            from fairdesk.gui.app import open_window

            return open_window(Path(arguments[0]) if arguments else None)
        return _command(arguments)
    except FairDeskError as error:
        _print(sys.stderr, f"{error}\n")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


def _command(arguments: list[str]) -> int:
    """What a command prints is sent once its work is done, so a fault of the output undoes none and hides no breach."""
    output = io.StringIO()
    try:
        with redirect_stdout(output):
            options = _parser()[0].parse_args(arguments)
            status = int(options.command(options))
    except SystemExit:  # argparse has printed the help, the version or the usage
        if _send(output.getvalue()):
            raise
        return BAD_INPUT
    return status if _send(output.getvalue()) else status or BAD_INPUT


def _send(output: str) -> bool:
    """False if the output is lost. A reader that has left, such as `head`, wanted no more."""
    error = _print(sys.stdout, output)
    # Windows gives EINVAL for a closed pipe.
    cause = error.strerror if error and error.errno not in (errno.EPIPE, errno.EINVAL) else None
    _print(sys.stderr, f"{ENGLISH.render(say('output.unwritable', cause=cause))}\n" if cause else "")
    return not cause


def _print(stream: TextIO | None, text: str) -> OSError | None:
    """Gives the error if the stream fails. It then leads nowhere, or Python would fail on it again at exit."""
    if stream:
        try:
            stream.write(text)
            stream.flush()
        except OSError as error:
            with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), stream.fileno())
            return error
    return None


def _parser() -> tuple[argparse.ArgumentParser, set[str]]:
    parser = argparse.ArgumentParser(
        prog="fairdesk",
        usage="fairdesk [PATH]\n       fairdesk COMMAND ...",
        description="With no command, opens the window, on a study, a project or a data file if a path is given.",
    )
    parser.add_argument("--version", action="version", version=f"FairDesk {__version__}")
    commands = parser.add_subparsers(prog="fairdesk", metavar="COMMAND", required=True)

    run = commands.add_parser("run", help="run a study with no window")
    study = run.add_mutually_exclusive_group(required=True)
    study.add_argument(
        "study", nargs="?", type=Path, metavar="STUDY.toml", help="or an HMDA file, for the standard examination"
    )
    study.add_argument("--sample", choices=SAMPLES, help="run a bundled sample")
    run.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    about = f"all by default, but for {REVIEW}: the matched pairs, which hold applicants' rows"
    run.add_argument("--export", type=_run_formats, default=FORMATS, metavar=",".join((*FORMATS, REVIEW)), help=about)
    run.add_argument("--lender", metavar="LEI", help='in an HMDA file of several lenders: one of them, or "all"')
    run.add_argument("--replace", action="store_true", help="write over another study's results in DIR")
    run.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler; applicants' rows travel to its workers")
    run.set_defaults(command=_run)

    inspect = commands.add_parser("inspect", help="say how a data file is read")
    inspect.add_argument("file", type=Path, metavar="FILE", help="a data file, or a study for its data and settings")
    inspect.add_argument("--json", action="store_true")
    inspect.set_defaults(command=_inspect)

    apply = commands.add_parser("apply", help="decide new applicants with a saved policy")
    apply.add_argument("policy", type=Path, metavar="POLICY")
    apply.add_argument("file", type=Path, metavar="FILE")
    apply.add_argument("--out", type=Path, required=True, metavar="decisions.csv")
    apply.add_argument("--language", choices=("en", "fr"), default="en", help="of the reasons")
    apply.set_defaults(command=_apply)

    monitor = commands.add_parser("monitor", help="measure a project's policy on a later period")
    monitor.epilog = "The exit status is 3 on a breach, and 4 if too many rows could not be measured."
    monitor.add_argument("project", type=Path, metavar="PROJECT", help="the period is added to it")
    monitor.add_argument("file", type=Path, metavar="FILE")
    monitor.add_argument("--label", help="the period's name; by default the file's")
    monitor.add_argument("--policy", help="make this candidate the project's chosen policy")
    monitor.add_argument("--limit", type=_fraction, help="hold the policy to this gap from now on, such as 0.05")
    monitor.add_argument("--demographics", type=Path, metavar="FILE", help="the period's second file")
    monitor.add_argument("--out", type=Path, metavar="DIR", help="a folder for the tables, figures and report")
    monitor.add_argument("--export", type=_formats, default=FORMATS, metavar=",".join(FORMATS), help="all by default")
    monitor.add_argument("--replace", action="store_true", help="write over another study's results in DIR")
    monitor.set_defaults(command=_monitor)
    return parser, set(commands.choices)


def _formats(text: str, known: Sequence[str] = FORMATS) -> tuple[str, ...]:
    formats = tuple(name.strip().casefold() for name in text.split(",") if name.strip())
    if not formats or not set(formats) <= set(known):
        raise argparse.ArgumentTypeError(f'"{text}" is not a list of formats: choose among {", ".join(known)}')
    return formats


def _run_formats(text: str) -> tuple[str, ...]:
    formats = _formats(text, (*FORMATS, REVIEW))
    return (*FORMATS, REVIEW) if set(formats) == {REVIEW} else formats


def _fraction(text: str) -> float:
    if not re.fullmatch(r"0?\.\d+|[01](\.0*)?", text):
        raise argparse.ArgumentTypeError(f'"{text}" is not a fraction from 0 to 1: write 0.05 for 5 points')
    return float(text)


@contextmanager
def _naming_setting(study: Path) -> Iterator[None]:
    """Add the study key to an error, since a terminal cannot show it beside its setting as the window does."""
    try:
        yield
    except FairDeskError as error:
        # Blocks are counted from 1, as users count them.
        key = re.sub(r"^attribute\.(\d+)", lambda block: f"attribute[{int(block[1]) + 1}]", error.setting or "")
        if not key or (f'"{key}"' in str(error) and study.name in str(error)):
            raise
        raise FairDeskError(say("at_setting", problem=error.message, key=key, file=study.name), key) from error


@contextmanager
def _progress(translator: Translator) -> Iterator[Progress]:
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
                _print(sys.stderr, f"{task}\n")

        yield Progress(show)


def _run(options: argparse.Namespace) -> int:
    from fairdesk.engine.data.hmda_study import standard_study
    from fairdesk.engine.files import locked, writing
    from fairdesk.engine.models.cluster import runner_at
    from fairdesk.engine.project import Project
    from fairdesk.engine.project.file import ProjectFile
    from fairdesk.engine.repair.registry import chosen_methods
    from fairdesk.engine.report.file_review import file_review
    from fairdesk.engine.report.summary import summarise
    from fairdesk.engine.run import run_from_file
    from fairdesk.engine.study import load_study
    from fairdesk.export.bundle import export_files
    from fairdesk.export.folder import check_folder, check_owner, study_file, write_folder
    from fairdesk.export.manifest import PROJECT, STUDY, Owner

    path = sample_study(options.sample) if options.sample else options.study
    standard = standard_study(path, options.lender)
    with _naming_setting(path), naming(path.name):
        study = standard or load_study(path)
        chosen_methods(study.repair.methods if study.repair else ())
    check_folder(options.out)
    owner = Owner(study, (path, options.out / STUDY if standard else None))
    _check_overwrite(options.out / PROJECT)
    if not options.replace:
        check_owner(options.out, owner)
    files = study_file(standard, options.out, options.replace) if standard else {}
    translator, notes = Translator(study.language), []
    with (
        _progress(translator) as progress,
        runner_at(options.cluster, progress) as runner,
        _naming_setting(path),
        naming(study.data.file.name),
    ):
        done = run_from_file(study, progress, runner)
        progress.begin(say("task.exporting"))
        project = Project(study, results := done.results)
        files |= export_files(project, translator, options.export)
        saved = ProjectFile.of(project, options.out / PROJECT)
        if REVIEW in options.export:
            from fairdesk.export.review import review_files

            files |= review_files(review := file_review(results, done.rows, translator))
            notes.append(review.headline)
    with writing(options.out):
        options.out.mkdir(parents=True, exist_ok=True)
    with locked(saved.path):
        _check_overwrite(saved.path)  # It may have gained a period during the run.
        left = write_folder(options.out, files, project.inputs.including(path), owner, options.replace, saved)
    summary = summarise(results)
    topics = filter(None, (summary.scope, summary.gaps, summary.remedies, summary.causes))
    print(*("\n".join(translator.render(each.message) for each in topic) for topic in topics), sep="\n\n")
    _print_ending(translator, results.warnings, options.out, [*notes, *left])
    return 0


def _check_overwrite(path: Path) -> None:
    from fairdesk.engine.project.file import holds_work

    if holds_work(path):
        raise FairDeskError(say("file.holds_work", file=str(path)))


def _print_ending(
    translator: Translator, warnings: Sequence[Message], folder: Path | None, left: Sequence[Message]
) -> None:
    if warnings:
        bullets = (f"- {translator.render(each)}" for each in warnings)
        print("", translator.tr("Limitations and warnings:"), *bullets, sep="\n")
    if folder:
        print(
            "",
            translator.tr("The results are in {folder}", folder=str(folder)),
            *map(translator.render, left),
            sep="\n",
        )


def _monitor(options: argparse.Namespace) -> int:
    from fairdesk.engine.files import locked, write_file
    from fairdesk.engine.monitor import period_headlines
    from fairdesk.engine.project.file import ProjectFile
    from fairdesk.export.bundle import export_files
    from fairdesk.export.folder import check_folder, check_owner, write_folder
    from fairdesk.export.manifest import Owner

    while True:
        opened = ProjectFile.read(options.project)
        project = opened.project()
        translator, owner = Translator(project.study.language), Owner(project.study, (options.project,))
        for folder in filter(None, (options.out, options.project.resolve().parent)):
            check_folder(folder)
        if options.out and not options.replace:
            check_owner(options.out, owner)
        project, period = _measured(project, options)
        files = export_files(project, translator, options.export) if options.out else {}
        saved, left = ProjectFile.of(project, options.project), []
        inputs = project.inputs.including(options.file, options.demographics)
        with locked(options.project):
            if opened.changed():
                continue  # Someone saved it meanwhile, so the period is measured on what they saved.
            if options.out:
                left = write_folder(options.out, files, inputs, owner, options.replace, saved)
            else:
                write_file(saved.path, saved.content, inputs)
        print(*map(translator.render, period_headlines(project, period)), sep="\n")
        _print_ending(translator, period.notes, options.out, left)
        return PERIOD_EXITS.get(period.limit.status, 0)


def _measured(project: "Project", options: argparse.Namespace) -> tuple["Project", "Period"]:
    """The project with the options' policy, limit and period, and that period."""
    from fairdesk.engine.monitor import measure_period

    if options.policy not in (None, project.chosen):
        project = replace(project, chosen=options.policy, limit=None)
    if options.limit is not None:
        if not (project.results and project.results.remedies):
            raise FairDeskError(say("period.no_limit", file=options.project.name))
        project = replace(project, limit=options.limit)
    with naming(options.project.name):
        period = measure_period(project, options.file, options.label, demographics=options.demographics)
    return project.with_period(period), period


def _inspect(options: argparse.Namespace) -> int:
    from fairdesk.engine.data.reading import load_table
    from fairdesk.engine.report.inspection import inspection_json, inspection_text
    from fairdesk.engine.study import load_study
    from fairdesk.engine.study.reading import Source

    if options.file.suffix.casefold() == ".toml":
        with _naming_setting(options.file):
            study = load_study(options.file)
            table = load_table(study.data, study.column, study.demographics)
    else:
        table = load_table(Source(file=options.file))
    print(json.dumps(inspection_json(table), indent=2) if options.json else inspection_text(table))
    return 0


def _apply(options: argparse.Namespace) -> int:
    from fairdesk.engine.apply.decisions import apply_policy
    from fairdesk.engine.files import Inputs, write_file
    from fairdesk.engine.policy.file import load_policy

    translator = Translator(options.language)
    policy = load_policy(options.policy)
    inputs = Inputs((options.file, options.policy), (policy.figures.sha256,))
    inputs.check(options.out)
    decisions = apply_policy(policy, options.file, translator)
    write_file(options.out, decisions.content(options.out), inputs)
    print(*map(translator.render, (decisions.headline, *decisions.notes)), sep="\n")
    return 0
