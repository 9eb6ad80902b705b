"""The commands and their options."""

import argparse
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from fairdesk.cli import actions
from fairdesk.engine.study.file import SAMPLES
from fairdesk.export import FORMATS, REVIEW
from fairdesk.version import __version__


def parser_and_commands() -> tuple[argparse.ArgumentParser, set[str]]:
    parser = argparse.ArgumentParser(
        prog="fairdesk",
        usage="fairdesk [PATH]\n       fairdesk COMMAND ...",
        description="With no command, opens the window, on a study, a project or a data file if a path is given.",
    )
    parser.add_argument("--version", action="version", version=f"FairDesk {__version__}")
    commands = parser.add_subparsers(prog="fairdesk", metavar="COMMAND", required=True)

    def command(action: Callable[[argparse.Namespace], int], about: str, *paths: str) -> argparse.ArgumentParser:
        own = commands.add_parser(action.__name__, help=about)
        own.set_defaults(command=action)
        for name in paths:
            own.add_argument(name, type=Path, metavar=name.upper())
        return own

    run = command(actions.run, "run a study with no window")
    study = run.add_mutually_exclusive_group(required=True)
    about = "or an HMDA file, for the standard examination"
    study.add_argument("study", nargs="?", type=Path, metavar="STUDY.toml", help=about)
    study.add_argument("--sample", choices=SAMPLES, help="run a bundled sample")
    run.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    about = f"all by default, but for {REVIEW}: the matched pairs, which hold applicants' rows"
    run.add_argument("--export", type=_run_formats, default=FORMATS, metavar=",".join((*FORMATS, REVIEW)), help=about)
    run.add_argument("--lender", metavar="LEI", help='in an HMDA file of several lenders: one of them, or "all"')
    run.add_argument("--replace", action="store_true", help="write over edited files, or another study's, in DIR")
    run.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler; applicants' rows travel to its workers")
    run.add_argument("--verbose", action="store_true", help="print every finding in a sentence, a line each")

    inspect = command(actions.inspect, "say how a data file is read")
    inspect.add_argument("file", type=Path, metavar="FILE", help="a data file, or a study for its data and settings")
    inspect.add_argument("--json", action="store_true")

    apply = command(actions.apply, "decide new applicants with a saved policy", "policy", "file")
    apply.add_argument("--out", type=Path, required=True, metavar="decisions.csv")
    apply.add_argument("--language", choices=("en", "fr"), default="en", help="of the reasons")

    about = "write a saved policy as SQL, PMML, a workbook, test cases and a specification"
    deploy = command(actions.deploy, about, "policy")
    deploy.add_argument("--out", type=Path, required=True, metavar="DIR")
    deploy.add_argument("--language", choices=("en", "fr"), default="en", help="of the notes and reasons")
    dialects = ("standard", "sqlserver", "oracle", "mysql", "snowflake")
    about = "standard is SQLite, DuckDB and PostgreSQL"
    deploy.add_argument("--dialect", choices=dialects, default="standard", help=about)
    deploy.add_argument("--replace", action="store_true", help="write over edited files in DIR")

    explain = command(actions.explain, "explain one applicant's decision, and draft the letter", "policy", "file")
    explain.add_argument("--id", required=True, help="the applicant's id or, in a file with none, the row's number")
    explain.add_argument("--which", type=int, metavar="N", help="of the rows that share the id, from 1")
    explain.add_argument("--out", type=Path, required=True, metavar="DIR")
    explain.add_argument("--language", choices=("en", "fr"), help="by default the study's")
    explain.add_argument("--replace", action="store_true", help="write over edited files in DIR")

    monitor = command(actions.monitor, "measure a project's policy on a later period")
    monitor.epilog = "The exit status is 3 on a breach, and 4 if too many rows could not be measured."
    monitor.add_argument("project", type=Path, metavar="PROJECT", help="the period is added to it")
    monitor.add_argument("file", type=Path, metavar="FILE")
    monitor.add_argument("--label", help="the period's name; by default the file's")
    monitor.add_argument("--policy", help="make this candidate the project's chosen policy")
    monitor.add_argument("--limit", type=_fraction, help="hold the policy to this gap from now on, such as 0.05")
    monitor.add_argument("--demographics", type=Path, metavar="FILE", help="the period's second file")
    monitor.add_argument("--out", type=Path, metavar="DIR", help="a folder for the tables, figures and report")
    monitor.add_argument("--export", type=_formats, default=FORMATS, metavar=",".join(FORMATS), help="all by default")
    monitor.add_argument("--replace", action="store_true", help="write over edited files, or another study's, in DIR")

    review = command(actions.review, "count the conclusions in a workbook of matched pairs")
    review.add_argument("project", type=Path, metavar="PROJECT", help="the counts are added to it")
    review.add_argument("workbook", type=Path, metavar="WORKBOOK")
    review.add_argument("--report", type=Path, metavar="FILE", help="write the report again, as .pdf or .docx")

    estimate = command(actions.estimate, "estimate each applicant's race and sex from names and places", "file")
    estimate.add_argument("--surname", required=True, metavar="COL", help="the column of surnames, or of full names")
    estimate.add_argument("--first-name", metavar="COL", help="sharpens the race, and gives the sex")
    estimate.add_argument("--block-group", metavar="COL", help="12 digits")
    estimate.add_argument("--tract", metavar="COL", help="11 digits")
    estimate.add_argument("--zip", metavar="COL", help="5 digits or 9")
    estimate.add_argument("--id", metavar="COL", help="a column to copy to each line")
    estimate.add_argument("--places", type=Path, metavar="FILE", help="your own table of people by place and race")
    estimate.add_argument("--out", type=Path, required=True, metavar="FILE.csv")
    return parser, set(commands.choices)


def _formats(text: str, known: Sequence[str] = FORMATS) -> tuple[str, ...]:
    formats = tuple(name.strip().casefold() for name in text.split(",") if name.strip())
    if not formats or not set(formats) <= set(known):
        raise argparse.ArgumentTypeError(f'"{text}" is not a list of formats: choose among {", ".join(known)}')
    return formats


def _run_formats(text: str) -> tuple[str, ...]:
    """The formats of `run --export`. Tables of single applicants, if named alone, come on top of all the rest."""
    from fairdesk.engine.analyses.registry import EXPORTS

    formats = _formats(text, (*FORMATS, *EXPORTS))
    return formats if set(formats) & set(FORMATS) else (*FORMATS, *formats)


def _fraction(text: str) -> float:
    if not re.fullmatch(r"0?\.\d+|[01](\.0*)?", text):
        raise argparse.ArgumentTypeError(f'"{text}" is not a fraction from 0 to 1: write 0.05 for 5 points')
    return float(text)
