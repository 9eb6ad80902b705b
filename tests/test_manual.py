"""The manual, against the code that it describes."""

import re
import tomllib
from pathlib import Path
from typing import get_args

import pytest

import fairdesk
from fairdesk.cli import main
from fairdesk.engine.base import ENGLISH
from fairdesk.engine.report.sheets import result_sheets
from fairdesk.engine.study import Study, parse_study
from fairdesk.engine.study.section import Section
from tests.engine.lender import results_of

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def keys_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return {key for name, field in annotation.model_fields.items() for key in (name, *keys_in(field.annotation))}
    return {key for argument in get_args(annotation) for key in keys_in(argument)}


def test_every_study_key_is_described():
    code = re.findall(r"```.*?```|`[^`]+`", page("study-file") + page("data-files"), re.DOTALL)
    assert keys_in(Study) - set(re.findall(r"\w+", " ".join(code))) == set()


def test_the_example_studies_are_valid():
    examples = re.findall(r"```toml\n(.*?)```", page("study-file"), re.DOTALL)
    assert [parse_study(tomllib.loads(each)).trains for each in examples] == [False, True]


def test_each_table_is_described_with_exactly_its_columns():
    described = {}
    for name, body in re.findall(r"^### `(\w+)`\n(.*?)(?=^#|\Z)", page("result-tables"), re.DOTALL | re.MULTILINE):
        named = re.findall(r"`(\w+)( ±)?`", " ".join(re.findall(r"^- ([^:\n]*)", body, re.MULTILINE)))
        described[name] = {
            column + end for column, ranged in named for end in (("", "_low", "_high") if ranged else ("",))
        }
    assert described == {sheet.name: set(sheet.columns) for sheet in result_sheets(results_of("audit"), ENGLISH)}


@pytest.mark.parametrize("command", ["run", "inspect", "apply", "deploy", "explain", "monitor", "estimate", "review"])
def test_every_option_is_described(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    options = set(re.findall(r"--[a-z]+", capsys.readouterr().out))
    assert options - set(re.findall(r"--[a-z]+", page("command-line"))) == set()


def test_every_public_name_exists_and_is_described():
    assert [name for name in fairdesk.__all__ if not getattr(fairdesk, name) or f"`{name}" not in page("python")] == []


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for source in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", source.read_text(encoding="utf-8")):
            target = source.parent / file if file else source
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((source.name, file, anchor))
    assert broken == []


def test_the_guide_names_only_what_the_window_has():
    catalogue = (ROOT / "resources/translations/fr.po").read_text(encoding="utf-8").replace('"\n"', "")
    templates = re.findall(r'^msgid "(.*)"', catalogue, re.MULTILINE)
    shown = {re.sub(r"^\S  |&|…$| \(\{count\}\)$", "", each).replace("refusal", "denial") for each in templates}
    named = {name for bold in re.findall(r"\*\*(.+?)\*\*", page("guide")) for name in bold.split(" ▸ ")}
    assert named - shown == set()
