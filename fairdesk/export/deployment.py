"""All the files that put a policy in a loan system."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from fairdesk.engine.base import ENGLISH, Message, Translator, say
from fairdesk.engine.base.files import NO_INPUTS, Inputs
from fairdesk.engine.base.manifest import write_listed
from fairdesk.engine.deployment.cases import is_plain, made_up_cases
from fairdesk.engine.deployment.dialects import dialect_named
from fairdesk.engine.deployment.plan import Plan, plan_of
from fairdesk.engine.deployment.pmml import pmml_bytes
from fairdesk.engine.deployment.specification import specification
from fairdesk.engine.deployment.sql import sql_text
from fairdesk.engine.exhibits.phrases import policy_in_words
from fairdesk.engine.policies.file import load_policy
from fairdesk.engine.policies.saved import SavedPolicy
from fairdesk.export.csv_file import csv_bytes
from fairdesk.export.pdf import pdf_bytes
from fairdesk.export.scorecard_workbook import workbook_bytes
from fairdesk.version import __version__

SQL, PMML, CASES, WORKBOOK = "policy.sql", "policy.pmml", "test_cases.csv", "scorecard.xlsx"
SPECIFICATION = "specification.pdf"


@dataclass(frozen=True)
class Package:
    files: dict[str, bytes]
    notes: tuple[Message, ...]

    def write(self, folder: Path, inputs: Inputs = NO_INPUTS, lose_edits: bool = False) -> list[Message]:
        """Write all the files or none. An earlier policy's workbook is not removed, and so is named in the notes."""
        write_listed(folder, self.files, inputs, lose_edits)
        is_stale = WORKBOOK not in self.files and (folder / WORKBOOK).exists()
        stale = [say("deploy.stale", file=WORKBOOK)] if is_stale else []
        return [say("deploy.done", folder=str(folder), files=tuple(self.files)), *self.notes, *stale]


def package_of(saved: SavedPolicy, translator: Translator = ENGLISH, dialect: str = "standard") -> Package:
    """The files that deploy a policy. Raises FairDeskError, with the reason, if it cannot be deployed."""
    plan, database = plan_of(saved), dialect_named(dialect)
    cases, notes = made_up_cases(plan, translator), tuple(_notes(plan))
    rule, title = saved.policy.rule, policy_in_words(saved.policy)
    if not set(saved.policy.dropped_from_own) <= set(saved.columns):
        # The title names the dropped input, and a search of the loan system for it has to find nothing.
        title = say("report.policy", title=say("method.drop_input"), name=saved.name)
    head = say("deploy.head", policy=title, file=saved.figures.file, version=__version__)
    comments = [translator.render(each) for each in (head, *rule.describe(), *rule.reach.describe(), *notes)]
    plain = [line for line in cases.lines if all(map(is_plain, line[: len(saved.columns) + 1]))]
    for_whom = translator.render(say("deploy.dialect", databases=database.title))
    files = {
        SQL: sql_text(plan, [*comments, for_whom], database, translator).encode(),
        PMML: pmml_bytes(plan, " ".join(comments), translator),
        CASES: csv_bytes(cases.columns, plain),
        SPECIFICATION: pdf_bytes(specification(plan, head, notes, len(plain), translator)),
    }
    if not plan.has_trees:
        files[WORKBOOK] = workbook_bytes(plan, cases, comments, translator)
    marked = len(plain) < len(cases.lines) or not all(is_plain(x) for line in (cases.columns, *plain) for x in line)
    return Package(files, (*notes, *([say("deploy.formulas", file=CASES)] if marked else [])))


def _notes(plan: Plan) -> Iterator[Message]:
    saved = plan.saved
    yield from (say("apply.in_study", note=x) if x.severity == "caution" else x for x in saved.notes)
    yield say("deploy.numbers")
    if formatted := tuple(x for x, own in saved.schema.notations.items() if own.formatted and x in saved.columns):
        yield say("deploy.formatted", columns=formatted)
    yield say("deploy.id", column=saved.schema.id) if saved.schema.id else say("deploy.no_id")
    for name in plan.results:
        if plan.output_name(name) != name:
            yield say("deploy.renamed", name=name, other=plan.output_name(name))
    if (own := plan.sums[0]).corrected and own.is_rounded:
        yield say("deploy.corrected", column=own.corrected.name)
    if own.card and plan.has_trees:
        yield say("deploy.no_workbook")
        yield say("deploy.floor_reasons")
    if saved.scope:
        yield say("deploy.scope", columns=tuple(saved.scope))
    if not saved.baseline:
        yield say("deploy.unguarded")


def deploy(
    policy: SavedPolicy | str | PathLike[str],
    folder: str | PathLike[str],
    *,
    replace: bool = False,
    dialect: str = "standard",
) -> list[Path]:
    """Write a policy's SQL, PMML, test cases, specification and, for a scorecard, workbook. `policy` may be its file.

    Gives the files' paths. Raises FairDeskError, with the reason, for a policy that cannot be deployed, and for
    a file in the folder that was edited, unless `replace`.
    """
    package = package_of(policy if isinstance(policy, SavedPolicy) else load_policy(policy), dialect=dialect)
    package.write(Path(folder), lose_edits=replace)
    return [Path(folder) / name for name in package.files]
