"""FairDesk's advice against a hidden truth, as tabled in docs/recommendation.md.

Real applicants go through six made-up lenders, the outcomes of the refused are hidden, and the study names only the
attribute. The truth is that of every applicant whom the lender did not learn from, in the file or not. The bad
rate is set against that of the test rows themselves, where the only error is that of the estimate.

python -m tests.benchmarks.advice [--seeds N ...] [--data NAME ...] [--lenders NAME ...] [--methods NAME ...]
"""

import argparse
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import pairwise, product
from pathlib import Path

import lightgbm as lgb
import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from fairdesk.engine.base import Progress
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.run import run
from fairdesk.engine.study import parse_study
from tests.engine.remedies.lending import table_of

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
LENDERS = ("card", "trees", "knock-out", "judgement", "overrides", "no score")
PROXY, APPROVED = "check_casher", 0.7
# The loss on a default, in repaid loans' gains, and the rows of the lender's training, of its file and of the truth.
SETS = {"credit": (12, 10_000, 15_000, 50_000), "cards": (3, 6000, 12_000, 24_000), "hmeq": (4, 1200, 4760, 4760)}


@cache
def source(name):
    """The inputs, the defaults, and the input that a knock-out rule reads."""
    if name == "credit":
        frame = pd.read_csv(DATA / "give_me_some_credit.csv.gz", index_col=0).drop(columns="age")
        return frame.iloc[:, 1:], frame.iloc[:, 0], "NumberOfTimes90DaysLate"
    if name == "cards":
        frame = pd.read_excel(DATA / "taiwan_credit_cards.xls", header=1, engine="calamine")
        inputs = ["LIMIT_BAL", "PAY_0", "PAY_2", "PAY_3", "BILL_AMT1", "PAY_AMT1", "PAY_AMT2", "PAY_AMT3"]
        return frame[inputs], frame.iloc[:, -1], "PAY_2"
    frame = pd.read_csv(DATA / "hmeq.csv")
    return frame.drop(columns=["BAD", "REASON", "JOB"]), frame["BAD"], "DEROG"


def card_of(train, bad):
    """A points table: up to six bands of each input, weighted by a logistic regression."""
    lines = []
    for name, cells in train.items():
        edges = np.unique(cells.quantile([0.15, 0.35, 0.55, 0.75, 0.9], interpolation="lower"))
        edges = [-np.inf, *edges[edges < cells.max()], np.inf]
        lines += [(name, f"band {at}", *ends) for at, ends in enumerate(pairwise(edges))]
        lines += [(name, "missing", np.nan, np.nan)]
    card = pd.DataFrame(lines, columns=["input", "bin", "low", "high"])
    fitted = LogisticRegression(C=0.3, max_iter=500).fit(in_bins(card, train), 1 - bad)
    return card.assign(points=np.round(fitted.coef_[0] * 20 / np.log(2)))


def in_bins(card, frame):
    return np.column_stack(
        [
            frame[x.input].isna() if x.bin == "missing" else (frame[x.input] > x.low) & (frame[x.input] <= x.high)
            for x in card.itertuples()
        ]
    )


def lend(data, lender, seed, folder):
    """Every applicant with the lender's decision, their true defaults, and the study's `[existing]`."""
    draw, (inputs, bad, knock_out) = np.random.default_rng([seed, LENDERS.index(lender)]), source(data)
    _, learnt, _, known = SETS[data]
    train, rows = np.split(draw.permutation(len(inputs))[: learnt + known], [learnt])
    frame, truth = inputs.iloc[rows].reset_index(drop=True).astype(float), bad.iloc[rows].to_numpy()
    card = card_of(inputs.iloc[train], bad.iloc[train])
    score = 600 + in_bins(card, frame) @ card["points"].to_numpy()
    # The group leans on the risk that the inputs show, so a part of its gap has a business reason.
    leaning = (score.mean() - score) / score.std() * draw.uniform(0.15, 0.6)
    minority = draw.random(len(frame)) < expit(leaning - 0.9)
    frame[PROXY] = (draw.random(len(frame)) < np.where(minority, 0.65, 0.1)) * 1.0
    planted = lender in ("card", "knock-out", "overrides") or (seed % 2 == 0 and lender != "no score")
    penalty = round(draw.uniform(0.5, 0.9) * score.std()) * (planted or lender == "no score")
    score, existing = score - penalty * frame[PROXY].to_numpy(), {"score": "score"}
    view = score
    if lender == "trees":
        settings = {"objective": "binary", "num_leaves": 12, "learning_rate": 0.07, "verbose": -1, "num_threads": 1}
        model = lgb.train(settings, lgb.Dataset(inputs.iloc[train].to_numpy(), bad.iloc[train]), 80)
        log_odds = logit(model.predict(frame.drop(columns=PROXY).to_numpy(), num_threads=1))
        score = np.round(expit(log_odds + penalty * np.log(2) / 20 * frame[PROXY].to_numpy()), 5)
        view, existing = -score, {"score": "score", "higher_is_better": False}
    elif lender == "judgement":
        view = score + 0.5 * score.std() * (draw.normal(size=len(frame)) - 0.6 * truth)
    approved = view >= np.quantile(view, 1 - APPROVED)
    if lender == "knock-out":
        approved &= ~(frame[knock_out] >= 1).to_numpy()
    elif lender == "overrides":
        near = np.abs(view - np.quantile(view, 1 - APPROVED)) < 0.5 * view.std()
        approved ^= near & (draw.random(len(frame)) < 0.06)
    if lender == "card":
        proxy = pd.DataFrame({"input": PROXY, "bin": ["no", "yes"], "low": [None, 0], "high": [0, None]})
        base = pd.DataFrame({"input": ["(base)"], "points": 600})
        table = pd.concat([base, card.replace([-np.inf, np.inf], np.nan), proxy.assign(points=[0, -penalty])])
        table.assign(values=None)[["input", "bin", "low", "high", "values", "points"]].to_csv(
            folder / "points.csv", index=False
        )
        existing = {"model": str(folder / "points.csv")}
    elif lender == "no score":
        existing = {}
    else:
        frame["score"] = score
    frame["cohort"], frame["decision"] = np.where(minority, "b", "a"), np.where(approved, "yes", "no")
    return frame, truth, existing | {"decision": "decision", "approved": ["yes"]}, planted


def judge(methods, world):
    """A line for each policy that was some method's choice, or for none."""
    data, lender, seed = world
    with tempfile.TemporaryDirectory() as folder:
        frame, truth, existing, planted = lend(data, lender, seed, Path(folder))
        loss, _, rows, _ = SETS[data]
        today, worst = (frame["decision"] == "yes").to_numpy(), (frame["cohort"] == "b").to_numpy()
        settings = {
            "data": {"file": "loans.csv"},
            "outcome": {"column": "bad", "good": 0},
            "attribute": [{"column": "cohort"}],
            "existing": existing,
            "money": {"gain": 1, "loss": loss},
            "repair": {"attribute": "cohort"} | ({"methods": methods} if methods else {}),
        }
        seen = frame.assign(bad=np.where(today, truth, np.nan))[:rows]
        done = run(parse_study(settings), table_of(seen), Progress())
    results, test = done.results, done.rows.context.parts.test
    applicants, profit = Applicants(table_of(frame)), np.where(truth, -loss, 1)
    gap = results.audit("existing", "cohort").disparity("b", "impact_ratio")
    about = {"data": data, "lender": lender, "seed": seed, "planted": planted, "material": gap.finding == "material"}
    lines = [about | {"file": True, "withdrawn": bool(results.remedies.withdrawn)}]
    for name in results.chosen:
        candidate, kept = results.candidates[name], results.revenue_kept_estimate(name)
        if candidate.policy.attribute_use == "decision":
            continue
        rule, proposal = candidate.policy.rule, results.proposal
        approval = rule.approval(applicants)
        # A correction to a column of scores has to read the input that it takes out.
        corrected = rule.card is not None and rule.card.corrects
        reads = "score" in rule.score.columns() or PROXY in rule.columns()
        line = {
            "policy": name,
            "proposed": proposal is not None and proposal.policy == name,
            "pilot": proposal is not None and proposal.pilot is not None,
            "bad_rate": candidate.bad_rate,
            "true_bad_rate": approval[test] @ truth[test] / approval[test].sum(),
            "kept": kept.value,
            "low": kept.low,
            "high": kept.high,
            "true_kept": approval @ profit / (today @ profit),
            "worst_gains": approval[worst].mean() - today[worst].mean(),
            "drops": PROXY in rule.card.names if corrected else not reads,
            "out_of_reach": candidate.out_of_reach,
        }
        lines.append(about | line | {"file": False})
    return lines


def report(lines):
    files, policies = lines[lines["file"]], lines[~lines["file"]].infer_objects()
    policies = policies.assign(
        error=100 * (policies["bad_rate"] - policies["true_bad_rate"]),
        holds=policies["true_kept"].between(policies["low"], policies["high"]),
        width=100 * (policies["high"] - policies["low"]),
        wrong=(policies["worst_gains"] < 0) | (policies["true_kept"] < policies["low"]),
    )

    def figures(files, policies):
        proposals, material = policies[policies["proposed"]], files["material"].sum()
        dropped = proposals["drops"] & proposals["planted"]
        return {
            "files": len(files),
            "bad rate's error": policies["error"].abs().mean(),
            "its mean": policies["error"].mean(),
            "range holds": policies["holds"].mean(),
            "width": policies["width"].median(),
            "proposals": len(proposals),
            "pilots": proposals["pilot"].sum(),
            "wrong": proposals["wrong"].sum(),
            "withdrawn": files["withdrawn"].sum(),
            "material": f"{proposals['material'].sum()} of {material}",
            "proxy dropped": f"{dropped.sum()} of {files['planted'].sum()}",
            "truly kept": proposals["true_kept"].mean(),
        }

    table = {
        name: figures(own, policies[policies[key] == name])
        for key in ("lender", "data")
        for name, own in files.groupby(key, sort=False)
    }
    print(pd.DataFrame(table | {"all": figures(files, policies)}).T.infer_objects().round(2).to_string())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2, 3])
    parser.add_argument("--data", nargs="+", default=list(SETS), choices=SETS)
    parser.add_argument("--lenders", nargs="+", default=LENDERS, choices=LENDERS)
    parser.add_argument("--methods", nargs="+")
    parser.add_argument("--lines", type=Path, help="a CSV file for each policy's figures")
    options = parser.parse_args()
    worlds = list(product(options.data, options.lenders, options.seeds))
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        lines = pd.DataFrame([x for own in pool.map(partial(judge, options.methods), worlds) for x in own])
    if options.lines:
        lines.to_csv(options.lines, index=False)
    report(lines)


if __name__ == "__main__":
    main()
