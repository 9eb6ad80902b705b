"""Training, solving and measuring on Give Me Some Credit, against plain LightGBM and the open peers."""

import os
import subprocess
from functools import cache, partial

import lightgbm as lgb
import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from fairdesk.engine.audit.auditor import Auditor
from fairdesk.engine.audit.baselines import with_baseline
from fairdesk.engine.audit.context import prepare
from fairdesk.engine.audit.results_builder import ResultsBuilder
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import ENGLISH, Progress
from fairdesk.engine.policies.baselines import model_rule, trained_policies
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.inputs import encode
from fairdesk.engine.policies.models.store import ModelStore, ThreadRunner
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.policies.scores import ModelScore
from fairdesk.engine.portfolio.loan_fields import GOOD
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.remedies.registry import METHODS
from fairdesk.engine.remedies.sweeps import FACTORS, SCHEDULE
from fairdesk.engine.report.sheets import result_sheets
from fairdesk.engine.run import run
from fairdesk.engine.study import parse_study
from tests.benchmarks.bench import Ratio, seconds, settings

TREES = {"learning_rate": 0.08, "num_leaves": 16, "min_data_in_leaf": 100, "verbose": -1, "num_threads": os.cpu_count()}
ARTICLE = {
    "groups": ["young", "old"],
    "methods": ["cost_sweep", "fairness_sweep"],
    "base": "full",
    "fairness_sweep": {"cost": 28, "factors": FACTORS},
}
# The middle model of each third of the 99, as cost and factor.
THREE_MODELS = ((17, 1), (50, 1), (28, 4.3))
ERROR_PARITY = """
import sys, time
import numpy as np
from error_parity import RelaxedThresholdOptimizer

score, good, group = np.load(sys.argv[1])
times = []
for _ in range(3):
    start = time.perf_counter()
    for limit in (0.3, 0.2, 0.15, 0.1, 0.05, 0.01):
        RelaxedThresholdOptimizer(
            predictor=lambda score: score, constraint="true_positive_rate_parity", tolerance=limit,
            false_pos_cost=20, false_neg_cost=1,
        ).fit(X=score, y=good.astype(int), group=group.astype(int))
    times.append(time.perf_counter() - start)
print(np.median(times))
"""


def set_up(bench, **repair):
    study = parse_study(settings("loans.csv", **repair))
    return prepare(study, table_from_frame(bench.loans), ModelStore(), ThreadRunner(), Progress())


def matrices(context, names):
    parts = (context.trainer.fit, context.trainer.tune, context.test)
    return [(encode(context.trainer.inputs(names), part.table), part.outcome == GOOD) for part in parts]


def plain_fit(context, names, trees):
    """The unit: `lightgbm.train` on the fit rows with every core, and its predictions for the tune and test rows."""
    fit, *others = matrices(context, names)

    def work():
        model = lgb.train(TREES | {"objective": "binary"}, lgb.Dataset(*fit), trees)
        return [model.predict(matrix, num_threads=TREES["num_threads"]) for matrix, _ in others]

    # The best of several: threads that wait for each other suffer most from other work, which would flatter us.
    return min(seconds(work) for _ in range(5))


def blind_problem(context):
    (model,) = context.trainer.train([context.trainer.job(context.roles.blind)])
    return context.problem(model_rule(ModelScore(model), context.trainer))[0]


@cache
def swept(bench):
    """The seconds to train, measure and table the article's 99 models, and those of a plain fit before and after."""
    context = set_up(bench, **ARTICLE)
    builder = ResultsBuilder(rows := StudyRows(context, trained_policies(context.trainer, context.roles)))

    def work():
        for method in ARTICLE["methods"]:
            for policy in METHODS[method].find(rows.problem):
                builder.add(policy)
        results = with_baseline(builder.with_choices(), rows, context.everyone.table)
        assert len(results.candidates) == 2 + 99
        return result_sheets(results, ENGLISH)

    plain = partial(plain_fit, context, context.roles.full, SCHEDULE.rounds)
    before, ours, after = plain(), seconds(work), plain()
    return ours, min(before, after)


def sweeps(bench):
    ours, plain = swept(bench)
    work = "Each of the article's 99 models, measured and tabled, in plain fits"
    yield Ratio(work, ours / 99 / plain, 0.8, f"{ours:.1f} s for all; a plain fit {plain:.2f} s")


def schedule(bench):
    """The article trains at a rate of 0.01 until the plain log-loss stops falling."""
    context = set_up(bench, **ARTICLE)
    (matrix, good), tune, test = matrices(context, context.roles.full)
    ages = context.trainer.fit.attributes["age"]
    side = ages.members("young").astype(float) - ages.members("old")
    trees = []

    def log_loss(margin, _):
        return "log_loss", np.logaddexp(0, np.where(tune[1], -margin, margin)).mean(), False

    def train(cost, factor):
        if_wrong = np.where(good, factor**side / cost, cost)

        def objective(margin, _):
            chance, weight = expit(margin), np.where((margin > 0) == good, 1, if_wrong)
            return weight * (chance - good), weight * chance * (1 - chance)

        slow = TREES | {"learning_rate": 0.01, "objective": objective, "metric": "none"}
        stop = [lgb.early_stopping(100, verbose=False)]
        model = lgb.train(slow, lgb.Dataset(matrix, good), 10_000, [lgb.Dataset(*tune)], feval=log_loss, callbacks=stop)
        trees.append(model.best_iteration)
        return model.predict(tune[0]), model.predict(test[0])

    theirs = [seconds(partial(train, *each)) for each in THREE_MODELS]
    behind = ", ".join(f"{time:.1f} s for {count:,} trees" for time, count in zip(theirs, trees, strict=True))
    yield Ratio("The article's own schedule, over ours", np.mean(theirs) * 99 / swept(bench)[0], 50, behind, True)


def tilt(bench):
    contexts, found = [set_up(bench, methods=["blind_tilt"]) for _ in range(3)], []

    def work():
        problem = METHODS["blind_tilt"].problem(blind_problem(contexts.pop()))
        found.append((problem, [each for each in METHODS["blind_tilt"].find(problem) if isinstance(each, Policy)]))

    context, ours = contexts[0], seconds(work, 3)
    problem, frontier = found[0]
    assert len(frontier) >= 25
    trees = lgb.Booster(model_str=problem.base.score.model.text).num_trees()
    plain = plain_fit(context, context.roles.blind, trees)
    work = f"The blind model and a `blind_tilt` frontier of {len(frontier)} points, in plain fits"
    yield Ratio(work, ours / plain, 5, f"{ours:.2f} s; a plain fit of {trees} trees {plain:.2f} s")


def scorecards(bench):
    for method in ("scorecard", "scorecard_search"):
        contexts = [set_up(bench, methods=[method], limits=[0.2, 0.15, 0.1, 0.05, 0.01]) for _ in range(3)]
        found = []

        def work(method=method, contexts=contexts, found=found):
            problem = blind_problem(contexts.pop())
            with threadpool_limits(1, "blas"):  # As in a run.
                found.append((problem, [each for each in METHODS[method].find(problem) if isinstance(each, Policy)]))

        context, ours = contexts[0], seconds(work, 3)
        problem, frontier = found[0]
        trees = lgb.Booster(model_str=problem.base.score.model.text).num_trees()
        plain = plain_fit(context, context.roles.blind, trees)
        title = f"The blind model and a `{method}` frontier of {len(frontier)} cards, in plain fits"
        yield Ratio(title, ours / plain, 25, f"{ours:.2f} s; a plain fit of {trees} trees {plain:.2f} s")


def cutoffs(bench):
    problem = blind_problem(set_up(bench, methods=["group_cutoffs"], limits=np.linspace(0.01, 0.25, 25).tolist()))
    problem = METHODS["group_cutoffs"].problem(problem)
    scores = problem.base.score.values(problem.applicants)
    ours = seconds(lambda: list(METHODS["group_cutoffs"].find(problem)), 3)
    work = "`group_cutoffs` for 25 limits, over error-parity for 6"
    if not bench.error_parity.exists():
        yield Ratio(work, None, 1, f"{ours:.2f} s; name a Python that has error-parity with --error-parity")
        return
    known = problem.grouping.labels < len(problem.gap.groups)
    np.save(
        file := bench.folder / "tune.npy",
        np.array([scores, problem.tune.outcome == GOOD, problem.grouping.labels])[:, known],
    )
    theirs = float(subprocess.check_output([bench.error_parity, "-W", "ignore", "-c", ERROR_PARITY, file]))
    yield Ratio(work, ours / theirs, 1, f"{ours:.2f} s, against {theirs:.2f} s")


def retraining(bench):
    """A model was trained again if it equals one of the first run. A change may rightly need a new one."""
    table, store, trained = table_from_frame(bench.loans.iloc[: bench.rows(50_000)]), ModelStore(), []

    class Noting(ThreadRunner):
        def submit(self, rows, spec):
            trained.append(future := super().submit(rows, spec))
            return future

    sweeps = {"cost_sweep": {"costs": [5, 28]}, "fairness_sweep": {"cost": 28, "factors": [3]}}
    first = settings("loans.csv", methods=list(METHODS), **sweeps)
    changes = {
        "at first": {},
        "gain": {"money": {"gain": 2, "loss": 20}},
        "loss": {"money": {"gain": 1, "loss": 8}},
        "limit": {"repair": first["repair"] | {"limits": [0.08]}},
        "criterion": {"repair": first["repair"] | {"criterion": "equalized_odds"}},
    }
    fits = {}
    for name, change in changes.items():
        before = len(trained)
        run(parse_study(first | change), table, Progress(), store, Noting())
        fits[name] = len(trained) - before
    texts = [each.result() for each in trained]
    again = sum(text in texts[: fits["at first"]] for text in texts[fits["at first"] :])
    behind = "models trained: " + ", ".join(f"{name} {count}" for name, count in fits.items())
    yield Ratio("Models trained again after a change, over the first run's", again / fits["at first"], 0, behind)


def intervals(bench):
    from fairlearn import metrics

    context = set_up(bench, methods=["cutoff"])
    test, applicants = context.test, Applicants(context.test.table, context.store.predictions)
    policy = Policy("blind", None, "none", blind_problem(context).base)
    approved = policy.rule.approval(applicants)
    ours = seconds(lambda: Auditor("test", test, applicants, context.profile.thresholds).audit(policy), 7)
    frame = partial(
        metrics.MetricFrame,
        metrics={
            "approval": metrics.selection_rate,
            "tpr": metrics.true_positive_rate,
            "fpr": metrics.false_positive_rate,
        },
        y_true=(test.outcome == GOOD).astype(int),
        y_pred=approved.astype(int),
        sensitive_features=test.attributes["age"].labels,
        ci_quantiles=[0.025, 0.975],
        random_state=0,
    )
    theirs = seconds(partial(frame, n_boot=100))
    work = f"Every interval for {len(test):,} rows, over Fairlearn's `MetricFrame` with 100 resamples"
    yield Ratio(work, ours / theirs, 0.001, f"{ours * 1000:.1f} ms, against {theirs:.0f} s")
