"""A policy as one query, in named steps: from the cells to their text, values, points, totals and reasons."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fairdesk.engine.base import Translator, say
from fairdesk.engine.deployment.dialects import Dialect
from fairdesk.engine.deployment.plan import ROUNDER, Field, Guess, Plan, Sum, Value, guesses, reasons_of
from fairdesk.engine.policies.models.scorecard import DECIMALS, Bins
from fairdesk.engine.policies.models.trees import ZERO, ZERO_IS_MISSING, Tree, TreeSplit
from fairdesk.engine.policies.saved import REASON_COLUMNS
from fairdesk.engine.study.cells import cell_key

# SQLite and DuckDB refuse an expression that is 1,000 deep, and Oracle a longer list.
MOST_ADDED_AT_ONCE, MOST_LISTED = 200, 1000
# SQLite's parser takes few nested calls.
MOST_NESTED = 12
# It stands for a line break in a name or a text, which must not be indented.
_BREAK = "\0"
Step = dict[str, str]
"""The columns that a step works out, by name."""


def sql_text(plan: Plan, comments: Iterable[str], dialect: Dialect, translator: Translator) -> str:
    query = _Query(plan, dialect, translator)
    head = "".join(f"-- {line}\n" for each in comments for line in textwrap.wrap(" ".join(each.split()), 110))
    return head.replace(";", ",") + query.text().replace(_BREAK, "\n")


class _Query:
    def __init__(self, plan: Plan, dialect: Dialect, translator: Translator) -> None:
        self.plan, self.dialect, self.translator = plan, dialect, translator
        self._tails = {
            each.alias: f"{place}_{re.sub('[^a-z0-9]+', '_', each.name.lower())[:16]}".rstrip("_")
            for place, each in enumerate(plan.fields, 1)
        }
        self.totals = ["fairdesk_total", *(f"fairdesk_reach_{place}" for place in range(1, len(plan.sums)))]

    def text(self) -> str:
        """Each step carries on only the columns that a later one reads."""
        steps, results = list(self._steps()), _indented(",\n".join(self._results()))
        needed, selects = {"fairdesk_row", *re.findall(r"\w+", results)}, list[str]()
        for place, (name, step) in reversed(list(enumerate(steps))):
            earlier = dict.fromkeys(column for _, own in steps[:place] for column in own)
            columns = [each for each in earlier if each in needed and each not in step]
            columns += [f"{expression} AS {each}" for each, expression in step.items() if each in needed]
            listed, source = ",\n".join(columns), f"fairdesk_{steps[place - 1][0]}" if place else "applicants"
            select = _indented(f"SELECT\n{_indented(listed)}\nFROM {source}")
            selects.insert(0, self.dialect.step.format(f"fairdesk_{name}", select))
            needed = set(re.findall(r"\w+", listed))
        listed = ",\n".join(selects)
        return f"WITH {listed}\nSELECT\n{results}\nFROM fairdesk_{steps[-1][0]}\nORDER BY fairdesk_row\n"

    def _steps(self) -> Iterator[tuple[str, Step]]:
        plan, fields, of = self.plan, self.plan.fields, self._of
        cells = {"fairdesk_row": self.dialect.row_number}
        cells |= {"fairdesk_id": self._cell(plan.saved.schema.id)} if plan.saved.schema.id else {}
        for each in fields:
            cells[of("cell", each)] = self._cell(each.name)
            cells[of("text", each)] = self._lowered(self._cell(each.name))
        yield "cells", cells
        for start in range(0, max(len(each.changes) for each in fields), MOST_NESTED):
            changing = (each for each in fields if each.changes[start:])
            yield f"spelt_{start // MOST_NESTED + 1}", {of("text", x): self._changed(x, start) for x in changing}
        if coded := [each for each in fields if each.has_codes]:
            yield "codes", {of("text", each): self._without_zeros(of("text", each)) for each in coded}
        if numbers := [each for each in fields if each.is_number]:
            yield "numbers", {of("number", each): self._number_in(each) for each in numbers}
        yield "values", {of("value", each): self._value(each) for each in fields}
        empty = self._all_blank(plan.application)
        doubts = [empty if plan.saved.baseline else self._all_blank(plan.sums[0].fields)]
        doubts += [self._guessed(*each) for each in guesses(plan)]
        marks = {"fairdesk_empty": _flag(empty), "fairdesk_review": _case([(each, "1") for each in doubts], "0")}
        yield "inputs", marks | {of("value", x): filled for x in fields if (filled := self._filled(x))}
        cards = [(own, own.card) for own in plan.sums if own.card]
        lines = [(own, *each) for own, card in cards for each in zip(own.fields, card.bins, strict=True)]
        if lines:
            yield "points", {of("points", field): self._points(own, field, bins) for own, field, bins in lines}
        sums = zip(self.totals, plan.sums, strict=True)
        totals = {name: _case([("fairdesk_empty = 1", "NULL")], self._total(own)) for name, own in sums}
        yield "totals", totals | {name: rank for own, _ in cards for name, rank in self._ranks(own)}

    def _results(self) -> Iterator[str]:
        plan, source = self.plan, self.plan.saved.schema.id
        if source:
            yield f"fairdesk_id AS {self._name(f'{source}_id' if source in plan.results else plan.heading(source))}"
        sums = list(zip(self.totals, plan.sums, strict=True))
        tests = [f"{name} {'>=' if own.higher_is_better else '<'} {self._number(own.cutoff)}" for name, own in sums]
        yield f"{_flag(' AND '.join(tests))} AS approved"
        yield f"{'fairdesk_total' if plan.sums[0].card else '1 / (1 + EXP(-fairdesk_total))'} AS score"
        nothing = f"CAST(NULL AS {self.dialect.text_type})"
        for rank, name in enumerate(REASON_COLUMNS if plan.gives_reasons else (), 1):
            branches = [("fairdesk_empty = 1", self._said("refusal.incomplete") if rank == 1 else nothing)]
            branches = branches if plan.names_incomplete else []
            for (total, own), test in zip(sums, tests, strict=True):
                branches.append((f"{total} IS NULL OR NOT ({test})", self._reason(own, rank) or nothing))
            yield f"{_case(branches, nothing)} AS {name}"
        yield "fairdesk_review AS review"

    def _of(self, step: str, field: Field) -> str:
        return f"{step}_{self._tails[field.alias]}"

    def _name(self, name: str) -> str:
        return self.dialect.name(name).replace("\n", _BREAK)

    def _cell(self, name: str) -> str:
        """With its table, or SQLite would take the name of a column that is not there for a string."""
        return f"applicants.{self._name(self.plan.heading(name))}"

    def _lowered(self, cell: str) -> str:
        return f"LOWER({self.dialect.to_text.format(cell)})"

    def _double(self, expression: str, cast: str = "CAST") -> str:
        return f"{cast}({expression} AS {self.dialect.double})"

    def _number(self, number: float) -> str:
        """DuckDB reads a long number as a DECIMAL, which it rounds on the way to a double."""
        if len(text := np.format_float_positional(number, trim="-")) <= 15:
            return text
        text = np.format_float_scientific(number, trim="0").upper()
        # Oracle and Snowflake read a literal as a decimal of 38 digits.
        return self._double(f"'{text}'") if self.dialect.folds_up and not 1e-20 < abs(number) < 1e30 else text

    def _literal(self, value: Value) -> str:
        if isinstance(value, str):
            return self.dialect.literal(value.replace(_BREAK, "")).replace("\n", _BREAK)
        return "NULL" if value is None else self._number(value)

    def _said(self, key: str) -> str:
        return self._literal(self.translator.render(say(key)))

    def _among(self, expression: str, values: Iterable[Value]) -> str:
        listed = list(map(self._literal, values))
        parts = (listed[at:][:MOST_LISTED] for at in range(0, len(listed), MOST_LISTED))
        runs = [f"{expression} IN ({', '.join(each)})" for each in parts]
        return f"({' OR '.join(runs)})" if runs[1:] else "".join(runs) or "1 = 0"

    def _changed(self, field: Field, start: int) -> str:
        text = self._of("text", field)
        for old, new in field.changes[start:][:MOST_NESTED]:
            text = f"REPLACE({text}, {self._literal(old)}, {self._literal(new)})"
        return text if field.changes[start + MOST_NESTED :] else f"NULLIF({self.dialect.trim.format(text)}, '')"

    def _without_zeros(self, text: str) -> str:
        """A code that is held as NUMERIC is written 1.00. RTRIM takes only spaces in some databases."""
        bare = text
        for sign in "0.":
            bare = f"REPLACE(RTRIM(REPLACE({bare}, '{sign}', ' ')), ' ', '{sign}')"
        is_decimal = f"{text} LIKE '%_.%' AND {text} NOT LIKE '%e%' AND {self.dialect.is_number.format(text)}"
        return _case([(is_decimal, bare)], text)

    def _number_in(self, field: Field) -> str:
        """PostgreSQL would refuse to cast a BOOLEAN to a number even in a branch that it never takes."""
        dialect, text, cell = self.dialect, self._of("text", field), self._of("cell", field)
        number = self._double(text, dialect.cast)
        if dialect.loses_digits and "true" not in field.words:
            is_cut = f"{dialect.loses_digits.format(text, cell)} AND {self._lowered(cell)} = {text}"
            number = f"CASE WHEN {is_cut}\n    THEN {self._double(cell, dialect.cast)} ELSE {number} END"
        return _case([(dialect.is_number.format(text), number)], "NULL")

    def _value(self, field: Field) -> str:
        text, number = self._of("text", field), self._of("number", field)
        branches = [
            (self._among(text, (word for word in field.words if field.words[word] == new)), self._literal(new))
            for new in dict.fromkeys(field.words.values())
        ]
        branches += [(f"{number} = {self._number(old)}", self._literal(new)) for old, new in field.numbers.items()]
        return _case(branches, number if field.is_number else text)

    def _all_blank(self, fields: Iterable[Field]) -> str:
        return " AND ".join(f"{self._of('value', each)} IS NULL" for each in fields) or "1 = 0"

    def _guessed(self, field: Field, guess: Guess) -> str:
        value, text = self._of("value", field), self._of("text", field)
        if guess == "word":
            usual = self._among(text, field.usual_words)
            return f"{value} IS NULL AND {self._of('number', field)} IS NULL\n    AND NOT {usual}"
        known = self._among(value, field.input.categories)
        return f"{value} IS NULL" if guess == "blank" else f"{value} IS NOT NULL AND NOT {known}"

    def _filled(self, field: Field) -> str | None:
        value = self._of("value", field)
        if field.missing is not None:
            return f"NULLIF({value}, {self._number(field.missing)})"
        if field.unseen is not None:
            return _case([(self._among(value, field.input.categories), value)], self._literal(field.unseen))
        return None if field.blank is None else f"COALESCE({value}, {self._literal(field.blank)})"

    def _points(self, own: Sum, field: Field, bins: Bins) -> str:
        value, lines = self._of("value", field), list[tuple[str, str]]()
        for each in sorted(bins, key=lambda each: ("missing", "values", "range", "other").index(each.kind)):
            test = " AND ".join(f"{value} {sign} {self._number(edge)}" for sign, edge in each.limits) or "1 = 1"
            if each.values:
                test = self._among(value, (float(x) if field.is_number else cell_key(x) for x in each.values))
            lines.append((f"{value} IS NULL" if each.kind == "missing" else test, self._exact(each.points)))
        points = _case(lines[:-1], lines[-1][1])
        points = self._double(points) if any(each.points % 1 for each in bins) else points
        return f"{points} + {value}" if field is own.corrected else points

    def _exact(self, number: float) -> str:
        """With an exponent, a fraction is a double, and so is added and compared as `apply` does."""
        text = self._number(number)
        return f"{text}E0" if number % 1 and "E" not in text else text

    def _total(self, own: Sum) -> str:
        if not (card := own.card):
            return _sum([self._double(self._tree(tree, own.fields)) for tree in own.trees])
        if own.corrected and not own.is_rounded:
            return self._of("value", own.corrected)
        total = f"{self._exact(card.base)} + ({_sum([self._of('points', each) for each in own.fields])})"
        if own.corrected or card.base % 1 or any(each.points % 1 for bins in card.bins for each in bins):
            rounder, scale = self._number(ROUNDER), 10**DECIMALS
            return f"({self._double(total)} * {scale} + {rounder} - {rounder}) / {scale}"
        return total

    def _ranks(self, own: Sum) -> Iterator[tuple[str, str]]:
        """Each input's place by the points that it loses against its best bin, or 0. The first of equals leads."""
        reasons, sign = reasons_of(self.plan, own, self.translator), "" if own.higher_is_better else "-"
        losses = [f"{sign}({self._exact(each.best)} - {self._of('points', each.field)})" for each in reasons]
        for place, (reason, loss) in enumerate(zip(reasons, losses, strict=True)):
            ahead = [_flag(f"{x} {'>=' if at < place else '>'} {loss}") for at, x in enumerate(losses) if at != place]
            yield self._of("rank", reason.field), _case([(f"{loss} > 0", _sum(["1", *ahead]))], "0")

    def _reason(self, own: Sum, rank: int) -> str | None:
        if rank > len(reasons := reasons_of(self.plan, own, self.translator)):
            return None
        branches = []
        for each in reasons:
            ranked = "1 = 1" if own.corrected else f"{self._of('rank', each.field)} = {rank}"
            if each.if_blank != each.text:
                branches.append((f"{ranked} AND {self._all_blank([each.field])}", self._literal(each.if_blank)))
            branches.append((ranked, self._literal(each.text)))
        return _case(branches, self._said("refusal.cutoff") if rank == 1 else "NULL").replace("\n", "\n  ")

    def _tree(self, tree: Tree, fields: Sequence[Field]) -> str:
        """Flat, since SQLite's parser takes few nested CASEs."""
        *lines, (_, last) = (
            (" AND ".join(self._goes_left(x, fields[x.input]) for x in splits), self._number(tree.leaves[leaf]))
            for splits, leaf in tree.paths()
        )
        return _case(lines, last)

    def _goes_left(self, split: TreeSplit, field: Field) -> str:
        name = self._of("value", field)
        if split.is_categorical:
            return self._among(name, (x for code, x in enumerate(field.input.categories) if code in split.categories))
        test = f"{name} <= {self._number(split.threshold)}"
        if split.flags & ZERO_IS_MISSING:
            zero = f"ABS({name}) <= {self._number(ZERO)}"
            test = f"{test} OR {zero}" if split.missing_goes_left else f"{test} AND NOT {zero}"
        return f"({name} IS NULL OR {test})" if split.missing_goes_left else test


def _indented(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")


def _flag(condition: str) -> str:
    return f"CASE WHEN {condition} THEN 1 ELSE 0 END"


def _case(branches: Sequence[tuple[str, str]], otherwise: str) -> str:
    lines = "".join(f"  WHEN {condition} THEN {result}\n" for condition, result in branches)
    return f"CASE\n{lines}  ELSE {otherwise}\nEND" if branches else otherwise


def _sum(parts: Sequence[str]) -> str:
    starts = range(0, len(parts), MOST_ADDED_AT_ONCE)
    runs = ["\n+ ".join(parts[start : start + MOST_ADDED_AT_ONCE]) for start in starts]
    return runs[0] if len(runs) == 1 else "\n+ ".join(f"({run})" for run in runs)
