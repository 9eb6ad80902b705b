"""Random policies, with applicants who are awkward for them, in columns of every type that a database may have."""

import math
from itertools import pairwise

import lightgbm as lgb
import numpy as np
import pandas as pd

from fairdesk.engine.base import ENGLISH
from fairdesk.engine.deployment.decisions import with_truths
from fairdesk.engine.deployment.dialects import DIALECTS
from fairdesk.engine.deployment.plan import plan_of
from fairdesk.engine.deployment.pmml import pmml_bytes
from fairdesk.engine.deployment.sql import sql_text
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.scorecard import Bin, Scorecard
from fairdesk.engine.policies.models.tree_model import ImportedTrees, TreeModel
from fairdesk.engine.policies.models.trees import read_trees
from fairdesk.engine.policies.models.usual_values import InputBaseline, UsualValues
from fairdesk.engine.policies.read_schema import ReadSchema
from fairdesk.engine.policies.rule import Policy, Reach
from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.policies.saved import SavedPolicy, StudyMetrics
from fairdesk.engine.policies.scores import CardScore, ColumnScore, ModelScore
from fairdesk.engine.stats.counts import Counts
from fairdesk.engine.study.reading import ColumnSettings

HOMES = ("owner", "o'neil \\ co", "two lines", "école", "ecole", "50% --x")
VALUES = {
    "ratio": [0.1, 0.3, 0.43, 0.7, 1.1],
    'it\'s "income" [k]`': [-5.0, 0.0, 0.1 + 0.2, 1200.5, 30000.0, 123456.78901234567],
    "years": [0.0, 1.0, 3.0, 10.0, 40.0],
    "owner": [0.0, 1.0],
    "region": ["1", "2", "10", "3.5"],
    "home": list(HOMES),
    "checked": ["false", "true"],
}
RATIO, INCOME = list(VALUES)[:2]
WORDS = ["10+", "Exempt", "n/a", "?", "open", "1-2", "1.2.3", "-", "e5", "1e", "--4", "+.", "3 years", "inf", "1e5e5"]
SPELT = {
    "years": [*WORDS, " 3 ", "3.00", "+3", "1e1", ".5", "3.", "3\r", "-9", "-9.0", "98", ""],
    "home": ["OWNER", "O’Neil \\ Co", "two\nlines", "Two\r\nLines ", "two   lines", "ÉCOLE", "new", "?", "old", " "],
}
TYPES = {RATIO: "REAL", "owner": "BOOLEAN", "checked": "BOOLEAN", "region": "NUMERIC(9,2)"}


def column(name):
    values = VALUES[name]
    return Input(name, "text", tuple(values)) if isinstance(values[0], str) else Input(name, "number")


def bins_of(name, draw, points):
    values, missing = VALUES[name], Bin("missing", label=draw.choice(["", "missing"]), points=points())
    if column(name).type == "text":
        listed = (Bin("values", values=(each,), points=points()) for each in values if draw.random() < 0.7)
        return *listed, Bin("other", points=points()), missing
    edges = sorted(draw.choice(values, draw.integers(1, min(4, len(values)) + 1), replace=False).tolist())
    edges = [None, *edges, None] if draw.random() < 0.7 else [values[0] - 1, *edges, 1e6]
    closed = {(True, True): "left", (True, False): "both", (False, False): "right", (False, True): "neither"}
    sides = pairwise((draw.random(len(edges)) < 0.5).tolist())
    ranges = [Bin("range", *x, points=points(), closed=closed[y]) for x, y in zip(pairwise(edges), sides, strict=True)]
    special = [Bin("values", values=("-9",), points=points())] * (draw.random() < 0.5)
    return *ranges, *special, *[Bin("other", points=points())] * (edges[0] is not None), missing


def score_of(draw, kind):
    names, higher = draw.permutation(list(VALUES))[: draw.integers(1, 8)].tolist(), bool(draw.random() < 0.6)
    step = draw.choice([5, 0.1, math.pi])

    def points():
        return float(step * draw.integers(-2, 4))

    if kind == "column":
        return ColumnScore(RATIO, higher)
    if kind == "corrected":
        lines = [(Bin("range"), Bin("missing")), bins_of("home", draw, points)]
        return CardScore(Scorecard.of([column(RATIO), column("home")], lines, 0.0, corrects=True), higher)
    inputs = tuple(map(column, names))
    if kind == "card":
        return CardScore(Scorecard.of(inputs, [bins_of(name, draw, points) for name in names], points()), higher)
    choices = [range(len(each.categories)) if each.categories else VALUES[each.name] for each in inputs]
    matrix = np.column_stack([draw.choice([*own, np.nan], 300) for own in choices]).astype(np.float32)
    settings = {"objective": "binary", "verbose": -1, "num_threads": 1, "num_leaves": 5, "min_data_per_group": 5}
    coded = [place for place, each in enumerate(inputs) if each.categories]
    text = lgb.train(
        settings, lgb.Dataset(matrix, draw.random(300) < 0.5, categorical_feature=coded), 4
    ).model_to_string()
    if kind == "trained":
        return ModelScore(TreeModel(inputs, text))
    # A lender's splits lie between the values of its data, as these do but for 0.
    return ModelScore(ImportedTrees.of(inputs, read_trees(text), draw.choice([math.nan, -9.0, 0.0]).item()), higher)


def applicants(draw, rows):
    """As `apply` is given them, and as a database holds them."""
    frame = pd.DataFrame({name: draw.choice(np.array(values, object), rows) for name, values in VALUES.items()})
    frame["years"] = frame["years"].map("{:.0f}".format)
    for name, spellings in SPELT.items():
        frame[name] = frame[name].mask(draw.random(rows) < 0.3, draw.choice(np.array(spellings, object), rows))
    frame = frame.astype(object).mask(draw.random(frame.shape) < 0.1, None)
    frame.iloc[0], frame.loc[1, "region"] = None, "7"
    held = frame.astype({RATIO: float, INCOME: float})
    if draw.random() < 0.7:
        held = held.astype({"region": float})
        for name, true in (("owner", 1.0), ("checked", "true")):
            held[name] = pd.Series([None if pd.isna(x) else x == true for x in held[name]], dtype=object)
        held.attrs["types"] = TYPES
    else:
        held["owner"] = held["owner"].map({1.0: "TRUE", 0.0: "0"})
    return frame.assign(id=frame.index), held.assign(id=frame.index)


def random_policy(seed, rows=150):
    """A saved policy, what `apply` decides for some applicants, and those as a database holds them."""
    draw = np.random.default_rng(seed)
    frame, held = applicants(draw, rows)
    columns = {name: ColumnSettings(type=column(name).type) for name in VALUES}
    columns["years"] = ColumnSettings(type="number", missing=(98,), recode={"open": 40})
    columns["home"] = ColumnSettings(type="text", recode={"old": "owner"})
    schema = ReadSchema("id", ("?",), columns)
    given = Applicants(schema.from_frame(frame, VALUES))

    def cutoff(kind, share):
        score = score_of(draw, kind)
        values = score.values(given)
        at = np.nanquantile(values, share if score.higher_is_better else 1 - share, method="nearest")
        # Trees are added in another order elsewhere, so their cut-off is kept off any applicant's last digit.
        return Cutoff(score, float(at) + 1e-9 * (score.card is None and score.column is None))

    kind = ("card", "card", "imported", "corrected", "card", "trained", "column")[seed % 7]
    floor = cutoff(draw.choice(["card", "column"]), 0.2) if kind == "column" or draw.random() < 0.5 else None
    names = draw.permutation(list(VALUES))[: draw.integers(3)].tolist()
    cards = (Scorecard.of([column(x)], [bins_of(x, draw, lambda: -1.0 * (draw.random() < 0.2))], 0.0) for x in names)
    rule = cutoff(kind, 0.4).within(Reach(floor, tuple(Cutoff(CardScore(each), 0.0) for each in cards)))
    usual = {
        name: UsualValues(words=tuple(own), blank_learnt=draw.random() < 0.5, rare_learnt=draw.random() < 0.5)
        if column(name).categories
        else UsualValues(own[0], own[-1], tuple(own), ("exempt",), draw.random() < 0.5)
        for name, own in VALUES.items()
    }
    wording = {name: f'Your {name}\'s <low>\n\\ & "poor"' for name in VALUES if draw.random() < 0.5}
    baseline, figures = InputBaseline(usual, tuple(VALUES)), StudyMetrics("", "loans.csv", "", "all", Counts())
    saved = SavedPolicy(Policy("cutoff", 1.0, "none", rule), schema, figures, baseline=baseline, wording=wording)
    saved = with_truths(saved)
    return saved, saved.decide(frame), held


def write(saved, folder, dialect="standard"):
    plan = plan_of(saved)
    (folder / "policy.sql").write_bytes(sql_text(plan, [], DIALECTS[dialect], ENGLISH).encode())
    (folder / "policy.pmml").write_bytes(pmml_bytes(plan, "", ENGLISH))


def for_pmml(held):
    """As text, where it is not a number: an engine is given cells, and no database's types."""
    texts = [name for name in VALUES if name not in (RATIO, INCOME)]
    return held.assign(**{name: held[name].astype(object).map(str, na_action="ignore") for name in texts})
