"""A lender's file with marked values, and a search for them in whatever FairDesk writes."""

import io
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from pypdf import PdfReader

REGIONS = [f"Region {number:02}" for number in range(60)]


def marked(draw, count):
    """Words that nothing else holds: each has "zqx" and five more letters."""
    return np.array(["Zqx" + "".join(draw.choice(list("abcdefghijklmnop"), 5)) for _ in range(count)], object)


def sprinkled(draw, column, frequencies=(1, 1, 2, 5, 11, 19), dress="{}"):
    """With a marked value on each of those numbers of rows."""
    column, rows = np.array(column, object), draw.permutation(len(column))
    values = np.repeat([dress.format(each) for each in marked(draw, len(frequencies))], frequencies)
    column[rows[: len(values)]] = values
    return column


def marked_loans(seed, rows=2400):
    """Every private value is marked, or is a number that starts with 9876. No heading gives one away."""
    draw = np.random.default_rng(seed)
    customer = draw.integers(0, rows // draw.integers(2, 12), rows)
    regular = np.arange(rows) % (rows // 30)
    zipf = np.minimum(draw.zipf(1.3, rows), 700)
    race = draw.choice(["White", "Black"], rows, p=[0.6, 0.4])
    score = np.round(draw.normal(680, 50, rows) - 30 * (race == "Black"))
    region = draw.integers(0, len(REGIONS), rows)
    approved = score + draw.normal(0, 25, rows) > 645
    names, stated = marked(draw, rows), draw.choice(["Credit history", "Collateral"], rows)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "race": sprinkled(draw, race, (1, 3)),
            "score": score,
            "income": sprinkled(draw, np.round(draw.lognormal(10.5, 0.4, rows)), (1, 4), "ask {}"),
            "region": sprinkled(draw, np.array(REGIONS)[region]),
            "home": sprinkled(draw, draw.choice(["rent", "own"], rows), dress="FÃ©e {}"),
            "a": names[customer],
            "b": marked(draw, 701)[zipf],
            "c": [f"{each}@mail.test" for each in names[regular]],
            "d": 987_600_000 + 7919 * customer % 99_991,
            "e": np.where(draw.random(rows) < 0.9, None, names),
            "f": [f"0{987_600_000 + 31 * each}" for each in regular],
            "g": marked(draw, 40)[np.arange(rows) % 40] if seed % 2 else names[customer] + " Street",
            "why": np.where(approved, None, sprinkled(draw, stated)),
            "remark": np.where(approved, None, marked(draw, 701)[zipf]),
            "decision": sprinkled(draw, np.where(approved, "yes", "no"), (1, 2)),
            "rate": np.where(approved, np.round(draw.normal(6, 0.5, rows), 3), np.nan),
            "repaid": sprinkled(draw, draw.random(rows) < 1 / (1 + np.exp((620 - score) / 40 + region % 2)), (1, 2)),
        }
    ).assign(g=lambda frame: frame.g.where(frame.index < 600))


def texts_in(content, name):
    """Each file's text, with those inside a zip, a workbook or a Word file, and a PDF's pages."""
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for part in archive.namelist():
                yield from texts_in(archive.read(part), f"{name}/{part}")
    elif content.startswith(b"%PDF"):
        yield name, "".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)
    elif not content.startswith(b"\x89PNG"):
        yield name, content.decode("utf-8", "replace")


def leaks(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    texts = (each for path in files for each in texts_in(path.read_bytes(), path.as_posix()))
    pattern = re.compile(r"zqx[a-p]{5}|(?<![\d.])0?9876\d{5}(?!\d)", re.IGNORECASE)
    return {name: found[0] for name, text in texts if (found := pattern.search(f"{name} {text}"))}
