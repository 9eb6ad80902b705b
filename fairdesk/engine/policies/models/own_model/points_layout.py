"""Finds the points tables in a file, and their lines, however they are headed and laid out."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.policies.models.own_model.columns import column_named
from fairdesk.engine.reading.formats import read_grids
from fairdesk.engine.reading.numbers import parse_numbers
from fairdesk.engine.reading.raw_table import cell_as_text
from fairdesk.engine.reading.table import Table
from fairdesk.engine.study.cells import cell_key, heading_words, visible
from fairdesk.engine.study.reading import DecimalMark

HEADINGS = {
    "points": "points point pts score scores note",
    "input": "input variable characteristic feature predictor caracteristique critere var factor field name",
    "low": "low lower min minimum from de inferieure inf",
    "high": "high upper max maximum to a superieure sup",
    "bin": "bin attribute band range interval class classe modalite tranche attribut category group level label value",
    "values": "values categories valeurs",
    "closed": "closed",
    "policy": "policy",
}
"""The words that head each column, the likeliest first."""
_BASE = re.compile(
    r"base( ?(points?|score|value))?|intercept|constante?|const|offset|(initial|starting) (score|points)"
    r"|(points?|score|note) de (base|depart)"
)
_FOOTER = re.compile(r"((sub ?|grand )?totals?|cut ?off|threshold|seuil|(max|min)(imum)?|pdo|odds)\b.*")
MOST_TITLE_ROWS = 50


@dataclass(frozen=True)
class Line:
    """A bin's cells as text, but for its points. `name` is its input."""

    name: str
    bin: str
    low: str
    high: str
    values: str
    closed: str
    points: float


@dataclass
class Layout:
    """One card as its file has it. `base` is None where no line gives it, and `aside` is one stated beside the table.

    `headings` are those of the columns, by their job. `stored` are the texts of cells that a workbook holds as numbers.
    """

    headings: dict[str, str]
    mark: DecimalMark | None
    stored: frozenset[str]
    lines: list[Line] = field(default_factory=list)
    base: float | None = None
    aside: float | None = None
    problem: FairDeskError | None = None

    def readings(self, text: str) -> tuple[float, float]:
        """A number with each decimal mark, the file's own first."""
        parsed = parse_numbers(pa.array([text.strip()]), self.stored)
        point, comma = float(parsed.numbers(".")[0]), float(parsed.numbers(",")[0])
        return (comma, point) if self.mark == "," else (point, comma)

    def points(self, text: str) -> float:
        """Where the file shows no decimal mark, 12,345 is a fraction, and 1,000 is not."""
        both = self.readings(text)
        return both[0] if self.mark or text.endswith(",000") else min(both, key=abs)


def words_of(text: str) -> str:
    return " ".join(heading_words(text))


def find_cards(content: bytes, data: Table) -> dict[str, Layout]:
    """Each card by its name: there is one for each sheet, column of points, and policy."""
    cards = {}
    for sheet, cells in read_grids(content).items():
        top = [[_text(cell) for cell in row] for row in cells[:MOST_TITLE_ROWS]]
        headed = [(row, columns) for row, texts in enumerate(top) if (columns := _columns(texts))]
        if not headed:
            continue
        start, columns = max(headed, key=lambda each: len(each[1]))
        width = max(map(len, cells))
        rows = [[_text(cell) for cell in row] + [""] * (width - len(row)) for row in cells]
        stored = frozenset(_text(cell) for row in cells for cell in row if isinstance(cell, float))
        marks = parse_numbers(pa.array([cell for row in rows[start:] for cell in row]), stored).marks
        body = [row for row in rows[start + 1 :] if any(row) and row != rows[start]]
        policies = [row[columns["policy"][0]] if "policy" in columns else "" for row in body]
        several = list(dict.fromkeys(filter(None, policies)))
        for policy in several if several[1:] else [""]:
            for points in columns["points"]:
                places = {job: own[0] for job, own in columns.items()} | {"points": points}
                headings = {job: rows[start][place] for job, place in places.items()}
                card = Layout(headings, min(marks) if len(marks) == 1 else None, stored)
                own = [row for row, name in zip(body, policies, strict=True) if policy in ("", name)]
                try:
                    _fill(card, [{job: row[place] for job, place in places.items()} for row in own], data)
                except FairDeskError as error:
                    card.problem = error
                if twice := next((at for job, at in columns.items() if job != "points" and at[1:]), None):
                    doubled = tuple(rows[start][x] for x in twice)
                    card.problem = FairDeskError(say("points.two_columns", columns=doubled))
                beside = ([x for at, x in enumerate(row) if at not in places.values()] for row in body)
                card.aside = next((x for row in (*rows[:start], *beside) for x in _bases(card, row)), None)
                heading = rows[start][points] if columns["points"][1:] else ""
                cards[" / ".join(filter(None, (sheet, policy, heading)))] = card
    if not cards:
        raise FairDeskError(say("points.no_columns", columns=("input", "points")))
    return cards


def _text(cell: Any) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking a cell for a formula."""
    return re.sub(r"^'(?=[-+=@])|^=\"(.*)\"$", r"\1", visible(cell_as_text(cell)))


def _columns(headings: list[str]) -> dict[str, list[int]]:
    """The places of the likeliest columns for each job, or nothing if this is no table's heading."""
    words, found = dict(enumerate(map(heading_words, headings))), {}
    for whole in (True, False):
        for job, names in HEADINGS.items():
            for name in names.split() if job not in found else ():
                # A short word, such as "de", counts only as a whole heading.
                in_part = not whole and job not in ("closed", "policy") and name not in ("de", "a", "name", "note")
                if places := [at for at, own in words.items() if own == [name] or (in_part and name in own[:4])]:
                    found[job], words = places, {at: own for at, own in words.items() if at not in places}
                    break
    attribute = [at for at, own in words.items() if own in (["attribute"], ["attribut"])]
    if "input" not in found and "bin" in found:
        # Beside a bin or a value, "attribute" is the input.
        others = [at for at, own in words.items() if set(own) & set(HEADINGS["bin"].split())]
        if attribute or others:
            found["input"], found["bin"] = (attribute, found["bin"]) if attribute else (found["bin"], others[:1])
    return found if "points" in found and {"input", "bin"} & set(found) else {}


def _fill(card: Layout, rows: list[dict[str, str]], data: Table) -> None:
    """An input may be named on each of its lines, on its first, or on a line of its own above them."""
    name, one_column = "", {"bin", "low", "high", "values"}.isdisjoint(card.headings)
    for row in rows:
        named, label = ("", row["input"]) if one_column else (row.get("input", ""), row.get("bin", ""))
        points, rest = card.points(row["points"]), [row.get(job, "") for job in ("low", "high", "values")]
        title, is_input = named or label, column_named(named or label, data) is not None
        has_bin = bool((named and label) or any(rest))
        if cell_key(named) == "(base)" and label.startswith("reach "):
            # In a deployed workbook, the conditions of the reach follow the card.
            break
        if not any(character.isalnum() for character in "".join(row.values())):
            continue
        if row["points"] and math.isnan(points) and not _FOOTER.fullmatch(words_of(title)):
            raise FairDeskError(say("points.not_numbers", column=card.headings["points"], example=row["points"]))
        if _BASE.fullmatch(words_of(title)) and not (is_input and has_bin) and (named or not name or one_column):
            if math.isnan(points):
                raise FairDeskError(say("points.no_points", column=title, bin=label or title))
            card.base = (card.base or 0.0) + points
        elif _FOOTER.fullmatch(words_of(title)) and not is_input and not (has_bin and label):
            name = name if label else ""
        elif not row["points"] and not has_bin and (named or is_input or one_column):
            name = title
        elif any((title, row["points"], *rest)):
            name = named or name
            if math.isnan(points) or not name or not (label or any(rest) or named):
                raise FairDeskError(say("points.no_points", column=name, bin=label))
            card.lines.append(Line(name, label, rest[0], rest[1], rest[2], cell_key(row.get("closed", "")), points))


def _bases(card: Layout, cells: list[str]) -> Iterator[float]:
    """The number after words such as "Base score", in a title or a note."""
    for text in re.split(r"[;|]|, ", " ".join(cells)):
        stated = re.search(r"(\D+?)(-?\d+(?:[.,]\d+)?)", text)
        if stated and re.search(rf"\b({_BASE.pattern})( of| is)?$", words_of(stated[1])):
            yield card.points(stated[2])
