"""What each command does. Each imports what it needs, so that the window starts quickly."""

import argparse
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from fairdesk.cli.terminal import check_libraries, print_ending, progress_bar, wrapped
from fairdesk.engine.base import ENGLISH, FairDeskError, Progress, Translator, naming, say
from fairdesk.engine.base.files import Inputs, locked, write_file, writing
from fairdesk.engine.base.i18n import Vocabulary
from fairdesk.engine.study import load_study, study_text
from fairdesk.engine.study.estimation import Estimation
from fairdesk.engine.study.file import sample_study
from fairdesk.engine.study.reading import Source

if TYPE_CHECKING:
    from fairdesk.engine.project.project import Period, Project

PERIOD_EXITS = {"breached": 3, "incomplete": 4}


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


def run(options: argparse.Namespace) -> int:
    from fairdesk.engine.analyses.registry import EXPORTS
    from fairdesk.engine.audit.hmda_study import standard_study
    from fairdesk.engine.base.manifest import Manifest
    from fairdesk.engine.exhibits.phrases import caveats_once, in_terms_of
    from fairdesk.engine.policies.models.cluster import runner_at
    from fairdesk.engine.project.file import ProjectFile
    from fairdesk.engine.project.project import Project
    from fairdesk.engine.remedies.registry import chosen_methods
    from fairdesk.engine.report.summary import at_length, in_short, limitations
    from fairdesk.engine.report.tiny_groups import results_for_documents
    from fairdesk.engine.run import run_from_file
    from fairdesk.export.bundle import DRAWN, format_files, named_files, policy_files, row_files
    from fairdesk.export.folder import PROJECT, STUDY, Owner, check_folder, check_owner, check_project, write_folder

    path = sample_study(options.sample) if options.sample else options.study
    standard = standard_study(path, options.lender)
    with _naming_setting(path), naming(path.name):
        study = standard or load_study(path)
        chosen_methods(study.repair.methods if study.repair else ())
    if set(options.export) & DRAWN:
        check_libraries(window=False)
    check_folder(options.out)
    owner = Owner(study, (path, options.out / STUDY if standard else None))
    files = {STUDY: study_text(standard, options.out.absolute()).encode()} if standard else {}
    check_project(options.out / PROJECT)
    if not options.replace:
        check_owner(options.out, owner)
        # What is known to be written is checked now, rather than after a long run.
        Manifest.read(options.out).check_unedited({**dict.fromkeys((PROJECT, *named_files(options.export))), **files})
    translator, notes = Translator(study.language), []
    with (
        progress_bar(translator) as progress,
        runner_at(options.cluster, progress) as runner,
        _naming_setting(path),
        naming(study.data.file.name),
    ):
        done = run_from_file(study, progress, runner)
        project = Project(study, results := done.results)
        files |= policy_files(project) | format_files(project, translator, set(options.export), None, progress)
        saved = ProjectFile.of(project, options.out / PROJECT)
        for analysis in (each for format, each in EXPORTS.items() if format in options.export):
            found = analysis.row_tables(results, done.rows, translator)
            files |= row_files(found.files)
            notes.append(found.headline)
    with writing(options.out):
        options.out.mkdir(parents=True, exist_ok=True)
    with locked(saved.path):
        check_project(saved.path)  # It may have gained a period during the run.
        if not options.replace:
            Manifest.read(options.out).check_unedited({PROJECT: saved.content})
        inputs = project.inputs.including(path)
        left = write_folder(options.out, files, inputs, owner, options.replace, saved, options.replace)
    results = results_for_documents(results)
    translator = in_terms_of(results, Translator(study.language, on_screen=True))
    topics = filter(None, at_length(results) if options.verbose else in_short(results))
    texts = caveats_once(("\n".join(map(translator.render, topic)) for topic in topics), results, translator)
    print(*(texts if options.verbose else map(wrapped, texts)), sep="\n\n")
    idle = ("kept_out",) if study.trains or study.repair else ("kept_out", "not_in_blind")
    warnings = [each for each in limitations(results) if options.verbose or each.kind not in idle]
    print_ending(translator, warnings, options.out, [*notes, *left])
    return 0


def review(options: argparse.Namespace) -> int:
    from fairdesk.engine.analyses.matched_pairs.conclusions import ConclusionAnalysis, with_conclusions
    from fairdesk.engine.project.file import ProjectFile
    from fairdesk.export.bundle import SINGLE_FILES, format_files

    if options.report:
        check_libraries(window=False)
    with locked(options.project):
        project = ProjectFile.read(options.project).project()
        if project.results is None:
            raise FairDeskError(say("period.no_results"))
        project = replace(project, results=(results := with_conclusions(project.results, options.workbook)))
        saved, translator = ProjectFile.of(project, options.project), Translator(project.study.language)
        write_file(saved.path, saved.content, project.inputs.including(options.workbook))
    if options.report:
        format = "docx" if options.report.suffix.casefold() == ".docx" else "pdf"
        inputs = project.inputs.including(options.workbook, options.project)
        files = format_files(project, translator, {format}, None, Progress())
        write_file(options.report, files[SINGLE_FILES[format]], inputs)
    print(*map(translator.render, ConclusionAnalysis().notes(results)))
    return 0


def monitor(options: argparse.Namespace) -> int:
    from fairdesk.engine.exhibits.phrases import in_terms_of
    from fairdesk.engine.monitoring.period_summary import period_headlines
    from fairdesk.engine.project.file import ProjectFile
    from fairdesk.export.bundle import DRAWN, format_files, policy_files
    from fairdesk.export.folder import Owner, check_folder, check_owner, write_folder

    if options.out and set(options.export) & DRAWN:
        check_libraries(window=False)
    while True:
        opened = ProjectFile.read(options.project)
        project = opened.project()
        translator, owner = Translator(project.study.language), Owner(project.study, (options.project,))
        for folder in filter(None, (options.out, options.project.resolve().parent)):
            check_folder(folder)
        if options.out and not options.replace:
            check_owner(options.out, owner)
        project, period = _measured(project, options)
        files = {}
        if options.out:
            files = policy_files(project) | format_files(project, translator, set(options.export), None, Progress())
        saved, left = ProjectFile.of(project, options.project), []
        inputs = project.inputs.including(options.file, options.demographics)
        with locked(options.project):
            if opened.changed():
                continue  # Someone saved it meanwhile, so the period is measured on what they saved.
            if options.out:
                left = write_folder(options.out, files, inputs, owner, options.replace, saved, options.replace)
            else:
                write_file(saved.path, saved.content, inputs)
        translator = in_terms_of(project.results, Translator(translator.language, on_screen=True))
        print(*map(translator.render, period_headlines(project, period)), sep="\n")
        print_ending(translator, period.notes, options.out, left)
        return PERIOD_EXITS.get(period.limit.status, 0)


def _measured(project: "Project", options: argparse.Namespace) -> tuple["Project", "Period"]:
    """The project with the options' policy, limit and period, and that period."""
    from fairdesk.engine.monitoring.measure import measure_period

    if options.policy not in (None, project.chosen):
        project = replace(project, chosen=options.policy, limit=None)
    if options.limit is not None:
        if not (project.results and project.results.remedies):
            raise FairDeskError(say("period.no_limit", file=options.project.name))
        project = replace(project, limit=options.limit)
    with naming(options.project.name):
        period = measure_period(project, options.file, options.label, demographics=options.demographics)
    return project.with_period(period), period


def inspect(options: argparse.Namespace) -> int:
    from fairdesk.engine.reading.loading import load_table
    from fairdesk.engine.report.inspection import inspection_json, inspection_text

    if options.file.suffix.casefold() == ".toml":
        with _naming_setting(options.file):
            study = load_study(options.file)
            table = load_table(study.data, study.column, study.demographics)
    else:
        table = load_table(Source(file=options.file))
    print(json.dumps(inspection_json(table), indent=2) if options.json else inspection_text(table))
    return 0


def apply(options: argparse.Namespace) -> int:
    from fairdesk.engine.deployment.decisions import apply_policy
    from fairdesk.engine.policies.file import load_policy
    from fairdesk.export.csv_file import table_bytes

    translator = Translator(options.language, on_screen=True)
    policy = load_policy(options.policy)
    inputs = Inputs((options.file, options.policy), (policy.figures.sha256,))
    inputs.check(options.out)
    decisions = apply_policy(policy, options.file, translator)
    write_file(options.out, table_bytes(decisions.sheet, options.out), inputs)
    print(*map(translator.render, (decisions.headline, *decisions.notes)), sep="\n")
    return 0


def deploy(options: argparse.Namespace) -> int:
    from fairdesk.engine.policies.file import load_policy

    check_libraries(window=False)
    from fairdesk.export.deployment import package_of

    translator, policy = Translator(options.language), load_policy(options.policy)
    inputs = Inputs((options.policy,), (policy.figures.sha256,))
    notes = package_of(policy, translator, options.dialect).write(options.out, inputs, options.replace)
    print(*map(translator.render, notes), sep="\n")
    return 0


def explain(options: argparse.Namespace) -> int:
    from fairdesk.engine.base.manifest import write_listed
    from fairdesk.engine.deployment.explanation import explain
    from fairdesk.engine.policies.file import load_policy

    check_libraries(window=False)
    from fairdesk.export.explanation import explanation_files

    saved = load_policy(options.policy)
    found = explain(saved, saved.schema.from_file(options.file, saved.columns, Progress()), options.id, options.which)
    translator = Translator(options.language or saved.language).speaking(lambda: Vocabulary(denies=saved.law == "us"))
    inputs = Inputs((options.file, options.policy), (saved.figures.sha256,))
    write_listed(options.out, explanation_files(found, translator), inputs, options.replace)
    lines = [(found.headline, "title"), *found.paragraphs, *([] if found.letter else [(say("explain.no_letter"), "")])]
    print(*("- " * (style == "bullet") + translator.format_field(words, "") for words, style in lines), sep="\n")
    return 0


def estimate(options: argparse.Namespace) -> int:
    from fairdesk.engine.deployment.row_estimates import estimate_file
    from fairdesk.export.csv_file import estimates_bytes

    inputs = Inputs().including(options.file, options.places)
    inputs.check(options.out)
    sources = Estimation.model_validate({key: x for key, x in vars(options).items() if key in Estimation.model_fields})
    found = estimate_file(options.file, sources, options.id, Progress())
    write_file(options.out, estimates_bytes(found, options.out), inputs)
    print(*map(ENGLISH.render, found.notes), sep="\n")
    return 0
