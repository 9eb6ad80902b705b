"""A policy as one SELECT, which runs unchanged on SQLite, DuckDB and PostgreSQL."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fairdesk.engine.deployment.plan import ROUNDER, Field, Plan, Sum, Value
from fairdesk.engine.policies.models.scorecard import DECIMALS, Bins
from fairdesk.engine.policies.models.trees import ZERO, ZERO_IS_MISSING, Tree, TreeSplit
from fairdesk.engine.study.cells import cell_key

# SQLite and DuckDB refuse an expression that is 1,000 deep.
MOST_ADDED_AT_ONCE = 200
# SQLite's parser takes few nested calls.
MOST_NESTED = 12
_DIGITS = "'0123456789'"


def sql_text(plan: Plan, comments: Iterable[str]) -> str:
    """The row number keeps the applicants' order, and keeps a database from reading each cell again for every use."""
    source = plan.saved.schema.id
    kept = ["fairdesk_row", *["fairdesk_id"] * bool(source)]
    read, ids = [f"{_raw(source)} AS fairdesk_id"] if source else [], kept[1:]
    rows = _select([*read, *(f"{_text(each)} AS {_name(each.alias)}" for each in plan.fields)], "applicants")
    for start in range(0, max(len(each.changes) * (not each.is_number) for each in plan.fields), MOST_NESTED):
        changed = (_as(_changed(x, start), x) for x in plan.fields)
        rows = _select([*ids, *changed], _table(rows, "fairdesk_spelt"))
    rows = _select(
        ["ROW_NUMBER() OVER () AS fairdesk_row", *ids, *(_as(_value(each), each) for each in plan.fields)],
        _table(rows, "fairdesk_cells"),
    )
    empty = " AND ".join(f"{_name(each.alias)} IS NULL" for each in plan.application) or "1 = 0"
    if plan.has_trees:
        filled = (_as(_filled(each), each) for each in plan.fields)
        flag = f"CASE WHEN {empty} THEN 1 ELSE 0 END AS fairdesk_empty"
        rows, empty = _select([*kept, flag, *filled], _table(rows, "fairdesk_read")), "fairdesk_empty = 1"
    names = ["fairdesk_total", *(f"fairdesk_reach_{place}" for place in range(1, len(plan.sums)))]
    sums = dict(zip(names, plan.sums, strict=True))
    totals = [f"CASE WHEN {empty} THEN NULL ELSE\n{_indented(_total(x))}\nEND AS {name}" for name, x in sums.items()]
    tests = (f"{name} {'>=' if x.higher_is_better else '<'} {_number(x.cutoff)}" for name, x in sums.items())
    approved = f"CASE WHEN {' AND '.join(tests)} THEN 1 ELSE 0 END"
    score = "fairdesk_total" if plan.sums[0].card else "1 / (1 + EXP(-fairdesk_total))"
    heading = f"{source}_id" if source in ("approved", "score") else source or ""
    columns = [*[f"fairdesk_id AS {_name(heading)}"] * bool(source), f"{approved} AS approved", f"{score} AS score"]
    scored = _table(_select([*kept, *totals], _table(rows, "fairdesk_inputs")), "fairdesk_scored")
    head = "".join(f"-- {line}\n" for each in comments for line in textwrap.wrap(" ".join(each.split()), 110))
    return f"{head.replace(';', ',')}{_select(columns, scored)}\nORDER BY fairdesk_row\n"


def _total(own: Sum) -> str:
    if not (card := own.card):
        return _sum([f"CAST({_tree(tree, own.fields)} AS DOUBLE PRECISION)" for tree in own.trees])
    if own.corrected and not own.is_rounded:
        return _name(own.corrected.alias)
    total = _sum([_plain(card.base), *map(_points, own.fields, card.bins)])
    if own.corrected:
        total = _sum([_name(own.corrected.alias), total])
        return f"(({total}) * {10**DECIMALS} + {_number(ROUNDER)} - {_number(ROUNDER)}) / {10**DECIMALS}"
    if any(each.points % 1 for bins in card.bins for each in bins) or card.base % 1:
        return f"CAST(ROUND({total}, {DECIMALS}) AS DOUBLE PRECISION)"
    return total


def _select(columns: Sequence[str], source: str) -> str:
    return "SELECT\n" + _indented(",\n".join(columns)) + f"\nFROM {source}"


def _table(select: str, name: str) -> str:
    return f"(\n{_indented(select)}\n) AS {name}"


def _indented(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _raw(name: str) -> str:
    """With its table, or SQLite would take the name of a column that is not there for a string."""
    return f"applicants.{_name(name)}"


def _plain(number: float) -> str:
    return np.format_float_positional(number, trim="-")


def _number(number: float) -> str:
    """DuckDB reads a long number as a DECIMAL, which it rounds on the way to a double."""
    return text if len(text := _plain(number)) <= 15 else np.format_float_scientific(number, trim="0").upper()


def _literal(value: Value) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else _number(value)


def _among(expression: str, values: Iterable[Value]) -> str:
    return f"{expression} IN ({listed})" if (listed := ", ".join(map(_literal, values))) else "1 = 0"


def _case(branches: Sequence[tuple[str, str]], otherwise: str) -> str:
    lines = "".join(f"  WHEN {condition} THEN {result}\n" for condition, result in branches)
    return f"CASE\n{lines}  ELSE {otherwise}\nEND" if branches else otherwise


def _sum(parts: Sequence[str]) -> str:
    runs = [
        "\n+ ".join(parts[start : start + MOST_ADDED_AT_ONCE]) for start in range(0, len(parts), MOST_ADDED_AT_ONCE)
    ]
    return runs[0] if len(runs) == 1 else "\n+ ".join(f"({run})" for run in runs)


def _as(expression: str, field: Field) -> str:
    return expression if expression == _name(field.alias) else f"{expression} AS {_name(field.alias)}"


def _text(field: Field) -> str:
    return _raw(field.name) if field.is_number else f"LOWER(CAST({_raw(field.name)} AS VARCHAR))"


def _changed(field: Field, start: int) -> str:
    return _name(field.alias) if field.is_number else _replaced(_name(field.alias), field.changes[start:][:MOST_NESTED])


def _replaced(text: str, changes: Iterable[tuple[str, str]]) -> str:
    for old, new in changes:
        text = f"REPLACE({text}, {_literal(old)}, {_literal(new)})"
    return text


def _value(field: Field) -> str:
    """It reads a number whether the database holds it as text or as a number."""
    name = _name(field.alias)
    text = f"TRIM({_replaced(f'LOWER(CAST({name} AS VARCHAR))', field.changes) if field.is_number else name})"
    number, plain = f"CAST({name} AS DOUBLE PRECISION)", f"TRIM(CAST({name} AS VARCHAR))"
    words = field.words if field.is_number else {"": None} | field.words
    branches = [
        (_among(text, (word for word in words if words[word] == new)), _literal(new))
        for new in dict.fromkeys(words.values())
    ]
    if not field.is_number:
        return _case(branches, text)
    branches.append((f"LTRIM(RTRIM({plain}, {_DIGITS}), {_DIGITS}) = {plain}", "NULL"))
    return _case(
        [*branches, *((f"{number} = {_number(old)}", _literal(new)) for old, new in field.numbers.items())], number
    )


def _filled(field: Field) -> str:
    name = _name(field.alias)
    if field.unseen is not None:
        return _case([(_among(name, field.input.categories), name)], _literal(field.unseen))
    return name if field.blank is None else f"COALESCE({name}, {_literal(field.blank)})"


def _points(field: Field, bins: Bins) -> str:
    def branches() -> Iterator[tuple[str, float]]:
        yield from ((f"{name} IS NULL", each.points) for each in bins if each.kind == "missing")
        for each in (each for each in bins if each.values):
            yield _among(name, (float(x) if field.is_number else cell_key(x) for x in each.values)), each.points
        for each in (each for each in bins if each.kind == "range"):
            ends = (f"{name} {sign} {_number(x)}" for sign, x in ((">", each.low), ("<=", each.high)) if x is not None)
            yield " AND ".join(ends) or "1 = 1", each.points
        yield from (("", each.points) for each in bins if each.kind == "other")

    name = _name(field.alias)
    *lines, (_, last) = branches()
    return _case([(condition, _plain(points)) for condition, points in lines], _plain(last))


def _tree(tree: Tree, fields: Sequence[Field]) -> str:
    """Flat, since SQLite's parser takes few nested CASEs."""
    *lines, (_, last) = (
        (" AND ".join(_goes_left(each, fields[each.input]) for each in splits), _number(tree.leaves[leaf]))
        for splits, leaf in tree.paths()
    )
    return _case(lines, last)


def _goes_left(split: TreeSplit, field: Field) -> str:
    name = _name(field.alias)
    if split.is_categorical:
        return _among(name, (key for code, key in enumerate(field.input.categories) if code in split.categories))
    test = f"{name} <= {_number(split.threshold)}"
    if split.flags & ZERO_IS_MISSING:
        zero = f"ABS({name}) <= {_number(ZERO)}"
        test = f"{test} OR {zero}" if split.missing_goes_left else f"{test} AND NOT {zero}"
    return f"({name} IS NULL OR {test})" if split.missing_goes_left else test
