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

from fairdesk.engine.data.facts import GOOD
from fairdesk.engine.models.store import ModelStore
from fairdesk.engine.models.training import fit
from fairdesk.engine.policy.baselines import model_rule
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.policy.scores import ModelScore
from fairdesk.engine.repair.choice import Contender, decide_limit
from fairdesk.engine.repair.registry import METHODS
from tests.engine.repair.lending import decisions, policies, problem_of, set_up

PEERS = ("error-parity", "oxonfair", "fairlearn", "oxonfair-slow", "oxonfair-blind", "fairgbm")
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
    setup, test = study_of(protocol, parts, method), parts[2]
    start = time.perf_counter()
    (model,) = setup.trainer.train([setup.trainer.order(setup.roles.blind)])
    problem, _ = setup.problem(model_rule(ModelScore(model), setup.trainer))
    found = [each for each in METHODS[method](problem) if isinstance(each, Policy)]
    contenders = [Contender(each, problem.assess(each.rule)) for each in found]
    names = [decide_limit(limit, problem.repair, contenders).choices[method] for limit in protocol.LIMITS]
    rules = {each.name: each.rule for each in found}
    applicants = setup.applicants(setup.test)
    approvals = [rules[name].approval(applicants) for name in names]
    seconds = time.perf_counter() - start
    # The protocol's own judge, on the rows in the order that the study holds them.
    groups = setup.test.table.column("cohort").cells.rename_categories({"young": 0, "middle": 1, "old": 2})
    rows = test._replace(good=setup.test.table.column("repaid").numbers, group=np.asarray(groups))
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
    print_row("Limit", protocol.LIMITS, ".2f")
    for method in ("blind_tilt", "group_cutoffs"):
        _, bases, scores = zip(*(ours(protocol, seed, method) for seed in seeds), strict=True)
        revenue, gap = np.mean(scores, axis=0).T
        print_row(method, revenue)
        print_row(f"{method}: test gap", gap)
        print_row(f"{method}: revenue kept", revenue / np.mean(bases, axis=0)[0], ".1%")
    print_row("no limit: revenue, gap", np.mean(bases, axis=0))
    for name in PEERS:
        revenue, gap = np.mean([theirs(folder, name, seed, cache)[1] for seed in seeds], axis=0).T
        print_row(name, revenue)
        print_row(f"{name}: test gap", gap)


def print_programme(protocol, python, seed):
    """Both linear programmes on the same scores, and what each earns on the tune rows."""
    problem = problem_of(study_of(protocol, protocol.split(seed), "group_cutoffs"))
    found = policies(METHODS["group_cutoffs"], problem)
    own = [problem.assess(found[limit].rule).revenue_per_applicant for limit in protocol.LIMITS]
    columns = [problem.base.score.values(problem.applicants), problem.tune.outcome == GOOD, problem.grouping.codes]
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder) / "tune.npy", columns)
        command = [python, "-c", ERROR_PARITY, file, *map(str, (protocol.GAIN, protocol.LOSS, *protocol.LIMITS))]
        lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()
    print_row(f"group_cutoffs, seed {seed}", own, ".7f")
    print_row("less error-parity", np.subtract(own, list(map(float, lines))), ".1e")


def print_timing(protocol, folder, seed):
    setup = study_of(protocol, protocol.split(seed), "blind_tilt")
    order = setup.trainer.order(setup.roles.blind)
    start = time.perf_counter()
    fit(order.rows, order.spec)
    plain = time.perf_counter() - start
    tilt = ours(protocol, seed, "blind_tilt")[0]
    print(f"blind_tilt: {tilt:.1f} s, or {tilt / plain:.1f} plain fits of {plain:.2f} s", flush=True)
    fairlearn = theirs(folder, "fairlearn", seed, None)[0]
    print(f"Fairlearn's reduction: {fairlearn:.1f} s, or {fairlearn / tilt:.0f} times as long")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--cache", type=Path, help="an existing folder that keeps the peers' results between runs")
    parser.add_argument("--timing", action="store_true", help="only time blind_tilt and Fairlearn, on the first seed")
    parser.add_argument("--programme", metavar="PYTHON", help="only check the LP, with a Python that has error-parity")
    arguments = parser.parse_args()
    sys.dont_write_bytecode = True
    sys.path.append(str(arguments.peers))
    protocol = importlib.import_module("protocol")
    if arguments.timing:
        print_timing(protocol, arguments.peers, arguments.seeds[0])
    elif arguments.programme:
        for seed in arguments.seeds:
            print_programme(protocol, arguments.programme, seed)
    else:
        print_table(protocol, arguments.peers, arguments.seeds, arguments.cache)
