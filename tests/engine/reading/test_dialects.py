"""Random tables, written in random dialects, read back equal."""

import csv
import gzip
import io
import random
from datetime import date, timedelta

import pytest

from fairdesk.engine.reading import delimited
from tests.engine.reading.contents import contents

WORDS = ["Marié", "l'été", "a;b", "x, y", 'say "no"', "NA", "two\nlines", "€ zone", "a|b", ">60%"]


def random_table(rng):
    rows = rng.randint(3, 40)
    makers = {
        "count": lambda: rng.randint(0, 9),
        "amount": lambda: rng.randint(-(10**8), 10**8) / 100,
        "word": lambda: rng.choice(WORDS),
        "postcode": lambda: f"0{rng.randint(1000, 9999)}",
        "day": lambda: date(1950, 1, 1) + timedelta(rng.randrange(30_000)),
    }
    table = {"âge": [rng.randint(18, 90) for _ in range(rows)]}
    for place, kind in enumerate(rng.choices(list(makers), k=rng.randint(1, 6))):
        cells = [makers[kind]() if rng.random() < 0.8 else None for _ in range(rows)]
        # One cell that is filled, and that settles the order of day and month.
        cells[rng.randrange(rows)] = date(2020, 1, 25) if kind == "day" else makers[kind]()
        table[f"{kind} {place}"] = cells
    return dict(rng.sample(list(table.items()), len(table)))


def in_random_dialect(table, rng):
    decimal = rng.choice(".,")
    thousands = rng.choice(["", " ", "\u00a0", "," if decimal == "." else "."])
    money = rng.choice(["{}", "{} €", "${}"])
    negative = rng.choice(["-{}", "({})"])
    day = rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y 00:00"])
    absent = rng.choice(["", "NA", "#N/A"])

    def spell(name, cell):
        if cell is None:
            return absent if name.startswith(("count", "amount", "day")) else ""
        if isinstance(cell, float):
            text = money.format(f"{abs(cell):,.2f}".translate({ord(","): thousands, ord("."): decimal}))
            return negative.format(text) if cell < 0 else text
        return cell.strftime(day) if isinstance(cell, date) else cell

    rows = [
        [spell(name, cell) for name, cell in zip(table, row, strict=True)] for row in zip(*table.values(), strict=True)
    ]
    if rng.random() < 0.3:
        rows.insert(rng.randrange(len(rows)), rng.choice([[], [""] * len(table)]))
    titles = rng.choice([[], [["Loan book"]], [["Loans, all of them; 2024"] + [""] * (len(table) - 1), []]])
    text = io.StringIO(newline="")
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=rng.choice(",;\t|"), lineterminator=rng.choice(["\n", "\r\n"]), quoting=quoting)
    writer.writerows([*titles, list(table), *rows])
    content = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(content) if rng.random() < 0.2 else content


@pytest.mark.slow
@pytest.mark.parametrize("block", [delimited._BLOCK_BYTES, 300], ids=["whole", "in blocks"])
@pytest.mark.parametrize("seed", range(80))
def test_a_random_table_reads_back_equal(read, monkeypatch, seed, block):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", block)
    rng = random.Random(seed)
    table = random_table(rng)
    expected = {
        name: [str(cell) if isinstance(cell, date) else cell for cell in cells] for name, cells in table.items()
    }
    assert contents(read(in_random_dialect(table, rng))) == expected
