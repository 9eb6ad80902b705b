"""Every `say(...)` in the source, against the wording."""

import ast
import re
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest

import fairdesk
from fairdesk.engine.base import Translator
from fairdesk.engine.base.i18n import wording
from fairdesk.engine.policies.rule import AttributeUse
from fairdesk.engine.remedies.registry import METHODS
from fairdesk.engine.stats.counts import RateName
from fairdesk.engine.stats.judgements import Judgement
from fairdesk.engine.study.columns import Role
from fairdesk.engine.study.schema import Baseline, Criterion, Metric

SOURCE = Path(fairdesk.__file__).parent


def keys_of(node):
    """The keys that an expression can be, as patterns. A variable is beyond this test."""
    if isinstance(node, ast.IfExp):
        return keys_of(node.body) + keys_of(node.orelse)
    if isinstance(node, ast.JoinedStr) and isinstance(node.values[0], ast.Constant):
        return ["".join(re.escape(part.value) if isinstance(part, ast.Constant) else r"\w*" for part in node.values)]
    return [re.escape(node.value)] if isinstance(node, ast.Constant) else []


def calls():
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "say":
                for key in keys_of(node.args[0]):
                    yield f"{path.relative_to(SOURCE)}:{node.lineno}", key, {each.arg for each in node.keywords}


def fields_of(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


@pytest.mark.slow
def test_every_message_is_worded_and_is_given_its_fields():
    found, faults = list(calls()), []
    assert len(found) > 300
    for place, pattern, given in found:
        keys = [key for key in wording() if re.fullmatch(pattern, key)]
        # None stands for a ** whose names cannot be read here.
        if not any(None in given or fields_of(wording()[key]) <= given for key in keys):
            faults.append((place, pattern))
    assert faults == []


@pytest.mark.parametrize(
    ("family", "names"),
    [
        ("metric", get_args(Metric)),
        ("criterion", get_args(Criterion)),
        ("finding", get_args(Judgement)),
        ("rate", get_args(RateName)),
        ("role", get_args(Role)),
        ("use", get_args(AttributeUse)),
        ("method", (*METHODS, *get_args(Baseline))),
    ],
)
def test_every_term_has_a_name_and_an_explanation(family, names):
    assert {f"{family}.{name}{end}" for name in names for end in ("", ".about")} - set(wording()) == set()


def test_every_field_s_format_exists():
    formats = {spec for template in wording().values() for _, _, spec, _ in Formatter().parse(template) if spec}
    assert {spec for spec in formats if "|" not in spec and not hasattr(Translator, spec)} == set()


def test_no_finding_passes_a_legal_judgement():
    verdicts = r"\b(is|are|not) (un)?fair\b|complian"
    # The letter's notice is Regulation B's own text, about the agency "that administers compliance".
    assert [key for key, template in wording().items() if re.search(verdicts, template, re.IGNORECASE)] == ["letter.us"]
