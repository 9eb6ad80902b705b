"""How a data file was read, for `fairdesk inspect`."""

from dataclasses import asdict
from typing import Any

import tomlkit

from fairdesk.engine.base import ENGLISH, Message, say
from fairdesk.engine.portfolio.personal import estimate_on_offer
from fairdesk.engine.reading.describe import ColumnSummary, describe_column
from fairdesk.engine.reading.table import Layout, Table
from fairdesk.engine.study.profile import load_profile

_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
_VALUES_SHOWN = 4
_LONGEST_VALUE = 30
_LONGEST = 1e15


def inspection_json(table: Table) -> dict[str, Any]:
    return {
        "rows": table.rows,
        "columns": [_column_json(describe_column(column)) for column in table.columns.values()],
        "layout": {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in asdict(table.layout).items()
            if value not in (None, ()) and key != "lenders"
        },
        "steps": [{"step": ENGLISH.render(step.step), "rows": step.rows} for step in table.steps],
        "notes": [ENGLISH.render(note) for note in table.notes],
    }


def inspection_text(table: Table) -> str:
    rows = [[ENGLISH.render(say(f"inspect.{title}")) for title in ("column", "type", "missing", "contents")]]
    for each in map(describe_column, table.columns.values()):
        kind_name = ENGLISH.render(say(f"inspect.{each.type}"))
        rows.append([each.name, kind_name, ENGLISH.count(each.missing), _contents(each)])
    name, kind, missing = (max(len(row[place]) for row in rows) for place in range(3))
    size = say("inspect.size", file=table.file, rows=table.rows, columns=len(table.columns))
    lines = [ENGLISH.render(fact) for fact in (size, *layout_facts(table.layout))]
    lines += ["", *(f"{row[0]:{name}}  {row[1]:{kind}}  {row[2]:>{missing}}  {row[3]}".rstrip() for row in rows)]
    if len(table.steps) > 1:
        lines += ["", *(ENGLISH.render(say("inspect.step", step=step.step, rows=step.rows)) for step in table.steps)]
    if table.notes:
        lines += ["", *(f"- {ENGLISH.render(note)}" for note in table.notes)]
    if offer := estimate_on_offer(table, load_profile("us-ecoa")):
        lines += ["", ENGLISH.render(say("estimate.offer")), "", tomlkit.dumps({"attribute": [offer]}).strip()]
    return "\n".join(lines)


def layout_facts(layout: Layout) -> list[Message]:
    facts = [say("inspect.format", format=layout.format)]
    if layout.hmda is not None:
        facts.append(say("hmda.layout", layout=say(f"hmda.layout.{layout.hmda}")))
    if layout.sheet is not None:
        facts.append(say("inspect.sheet", sheet=layout.sheet, sheets=layout.sheets))
    if layout.header_row is not None:
        facts.append(say("inspect.header_row", row=layout.header_row or say("inspect.none")))
    if layout.separator is not None:
        name = _SEPARATORS.get(layout.separator)
        facts.append(say("inspect.separator", separator=say(f"inspect.{name}") if name else layout.separator))
    if layout.decimal is not None:
        facts.append(say("inspect.decimal", mark=say("inspect.comma" if layout.decimal == "," else "inspect.point")))
    if layout.encoding is not None:
        facts.append(say("inspect.encoding", encoding=layout.encoding))
    return facts


def _column_json(summary: ColumnSummary) -> dict[str, Any]:
    own = {"number": ("mean", "min", "median", "max"), "date": ("earliest", "latest"), "text": ()}[summary.type]
    facts = {key: getattr(summary, key) for key in ("name", "type", "missing", "distinct", *own)}
    if summary.type == "text":
        facts["values"] = dict(summary.values)
    facts |= {key: dict(found) for key, found in (("words", summary.words), ("codes", summary.codes)) if found}

    if summary.question:
        facts["question"] = ENGLISH.render(summary.question)
    return facts


def _contents(summary: ColumnSummary) -> str:
    if summary.mean is not None:
        figures = {"low": summary.min, "high": summary.max, "mean": summary.mean}
        short = {name: f"{value:.3g}" if value and abs(value) > _LONGEST else value for name, value in figures.items()}
        return ENGLISH.render(say("inspect.numbers", **short))
    if summary.earliest is not None:
        return ENGLISH.render(say("inspect.dates", earliest=summary.earliest, latest=summary.latest))
    shown = [f"{_shortened(value)} ({ENGLISH.count(count)})" for value, count in summary.values[:_VALUES_SHOWN]]
    return ", ".join([*shown, "…"] if summary.distinct > _VALUES_SHOWN else shown)


def _shortened(value: str) -> str:
    value = " ".join(value.split())
    return value if len(value) <= _LONGEST_VALUE else f"{value[: _LONGEST_VALUE - 1]}…"
