"""FairDesk beside the open peers on Give Me Some Credit, as tabled in docs/blind-remedies.md.

    python -m tests.benchmarks.peers PEERS [--seeds 0 1 2 3 4] [--cache FOLDER] [--timing] [--programme PYTHON]

PEERS is a folder whose `run NAME SEED` prints a peer's time and its "revenue at gap" for each limit, and whose
`protocol.py` draws the rows. Each peer has its own environment, because their NumPy pins conflict.
"""

import argparse
import importlib
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from fairdesk.engine.policies.baselines import model_rule
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.store import ModelStore
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.policies.scores import ModelScore
from fairdesk.engine.portfolio.loan_fields import GOOD
from fairdesk.engine.remedies.choice import Grounds, TunedPolicy, decide_limit
from fairdesk.engine.remedies.registry import METHODS
from tests.engine.remedies.lending import decisions, policies, problem_of, set_up

OURS = ("blind_tilt", "group_cutoffs")
KNOWING_PEERS = ("error-parity", "oxonfair")
BLIND_PEERS = ("fairlearn", "oxonfair-slow", "oxonfair-blind", "fairgbm")
KEPT = {0.15: 0.96, 0.01: 0.86}
ERROR_PARITY = """
import sys
import numpy as np
from error_parity import RelaxedThresholdOptimizer

score, good, group = np.load(sys.argv[1])
gain, loss, *limits = map(float, sys.argv[2:])
for limit in limits:
    rule = RelaxedThresholdOptimizer(
        predictor=lambda score: score, constraint="true_positive_rate_parity", tolerance=limit,
        false_pos_cost=loss, false_neg_cost=gain, max_roc_ticks=len(score),
    )
    rule.fit(X=score, y=good.astype(int), group=group.astype(int))
    fpr, tpr = rule.global_roc_point
    print(gain * tpr * good.mean() - loss * fpr * (1 - good.mean()))
"""


def study_of(protocol, parts, method):
    frames = [
        rows.inputs.assign(cohort=np.array(["young", "middle", "old"])[rows.group], repaid=rows.good, part=name)
        for name, rows in zip(("fit", "tune", "test"), parts, strict=True)
    ]
    return set_up(
        pd.concat(frames),
        ModelStore(),
        split={"column": "part"},
        money={"gain": protocol.GAIN, "loss": protocol.LOSS},
        repair={"limits": list(protocol.LIMITS), "methods": [method]},
    )


def ours(protocol, seed, method):
    """The seconds, blind model included; the blind model's score; and the score of the choice for each limit."""
    parts = protocol.split(seed)
    context, test = study_of(protocol, parts, method), parts[2]
    start = time.perf_counter()
    (model,) = context.trainer.train([context.trainer.job(context.roles.blind)])
    problem, _ = context.problem(model_rule(ModelScore(model), context.trainer))
    problem = METHODS[method].problem(problem)
    found = [each for each in METHODS[method].find(problem) if isinstance(each, Policy)]
    contenders = [TunedPolicy(each, problem.assess(each.rule)) for each in found]
    base = TunedPolicy(Policy("blind", None, "none", problem.base), problem.today)
    grounds = Grounds(base, problem.gap.criterion, None, lambda *_: 0.0)
    names = [decide_limit(limit, problem.repair, contenders, grounds).choices[method] for limit in protocol.LIMITS]
    rules = {each.name: each.rule for each in found}
    applicants = Applicants(context.test.table, context.store.predictions)
    approvals = [rules[name].approval(applicants) for name in names]
    seconds = time.perf_counter() - start
    # The protocol's own judge, on the rows in the order that the study holds them.
    groups = context.test.table.column("cohort").cells.rename_categories({"young": 0, "middle": 1, "old": 2})
    rows = test._replace(good=context.test.table.column("repaid").numbers, group=np.asarray(groups))
    base = protocol.judge(decisions(problem.base, test.inputs), test)
    return seconds, base, [protocol.judge(approval, rows) for approval in approvals]


def theirs(folder, name, seed, cache):
    kept = cache and cache / f"{name}-{seed}.txt"
    line = kept.read_text("utf-8") if kept and kept.exists() else ""
    if not line:
        line = subprocess.run([folder / "run", name, str(seed)], check=True, stdout=subprocess.PIPE, text=True).stdout
        if kept:
            kept.write_text(line, "utf-8")
    seconds = float(re.search(r"([\d.]+) s ", line)[1])
    return seconds, [tuple(map(float, cell)) for cell in re.findall(r"(\S+) at (\S+)", line)]


def print_row(name, figures, style=".4f"):
    print(f"| {name} | " + " | ".join(format(figure, style) for figure in figures) + " |", flush=True)


def print_table(protocol, folder, seeds, cache):
    """Test revenue and test gap, averaged over the seeds, and then whether each target holds."""
    scores, bases = {}, None
    for method in OURS:
        _, bases, scores[method] = zip(*(ours(protocol, seed, method) for seed in seeds), strict=True)
    for name in (*KNOWING_PEERS, *BLIND_PEERS):
        scores[name] = [theirs(folder, name, seed, cache)[1] for seed in seeds]
    revenue, gap = ({name: np.mean(each, axis=0)[:, kind] for name, each in scores.items()} for kind in (0, 1))
    for figures, style in ((revenue, ".4f"), (gap, ".3f")):
        print_row("Limit", protocol.LIMITS, ".2f")
        for name in figures:
            print_row(name, figures[name], style)
    base = np.mean(bases, axis=0)
    kept = revenue["blind_tilt"] / base[0]
    print_row("No limit: revenue, gap", base)
    print_row("blind_tilt: revenue kept", kept, ".2%")
    print_row("blind_tilt: widest gap of any seed", np.max(scores["blind_tilt"], axis=0)[:, 1], ".3f")
    targets = {f"blind_tilt earns as much as {name}": revenue["blind_tilt"] >= revenue[name] for name in BLIND_PEERS}
    for limit, share in KEPT.items():
        targets[f"blind_tilt keeps {share:.0%} at {limit}"] = kept[protocol.LIMITS.index(limit)] >= share
    targets["blind_tilt overshoots by at most 0.01"] = gap["blind_tilt"] <= np.add(protocol.LIMITS, 0.01)
    targets["group_cutoffs is within 0.003 of error-parity"] = (
        revenue["group_cutoffs"] >= revenue["error-parity"] - 0.003
    )
    for target, held in targets.items():
        print(f"{'holds ' if np.all(held) else 'MISSED'} {target}")
    return all(map(np.all, targets.values()))


def print_programme(protocol, python, seed):
    """Both linear programmes on the same scores, and what each earns on the tune rows."""
    problem = problem_of(study_of(protocol, protocol.split(seed), "group_cutoffs"))
    found = policies(METHODS["group_cutoffs"].find, problem)
    own = [problem.assess(found[limit].rule).revenue_per_applicant for limit in protocol.LIMITS]
    columns = [
        problem.base.score.values(problem.applicants),
        problem.tune.outcome == GOOD,
        problem.grouping.labels,
    ]
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder) / "tune.npy", columns)
        command = [python, "-c", ERROR_PARITY, file, *map(str, (protocol.GAIN, protocol.LOSS, *protocol.LIMITS))]
        lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()
    print_row(f"group_cutoffs, seed {seed}", own, ".7f")
    print_row("less error-parity", np.subtract(own, list(map(float, lines))), ".1e")


def print_timing(protocol, folder, seed):
    """One run each, for all six limits, base model included."""
    seconds = {}
    for name in (*OURS, *KNOWING_PEERS, *BLIND_PEERS):
        seconds[name] = (ours(protocol, seed, name) if name in OURS else theirs(folder, name, seed, None))[0]
        print(f"| {name} | {seconds[name]:.1f} s |", flush=True)
    ratio = seconds["fairlearn"] / seconds["blind_tilt"]
    print(
        f"{'holds ' if ratio >= 20 else 'MISSED'} Fairlearn's reduction takes {ratio:.0f} times as long (at least 20)"
    )
    return ratio >= 20


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--cache", type=Path, help="an existing folder that keeps the peers' results between runs")
    parser.add_argument("--timing", action="store_true", help="only time each contender, on the first seed")
    parser.add_argument("--programme", metavar="PYTHON", help="only check the LP, with a Python that has error-parity")
    arguments = parser.parse_args()
    sys.dont_write_bytecode = True
    sys.path.append(str(arguments.peers))
    protocol = importlib.import_module("protocol")
    if arguments.timing:
        sys.exit(not print_timing(protocol, arguments.peers, arguments.seeds[0]))
    elif arguments.programme:
        for seed in arguments.seeds:
            print_programme(protocol, arguments.programme, seed)
    else:
        sys.exit(not print_table(protocol, arguments.peers, arguments.seeds, arguments.cache))
