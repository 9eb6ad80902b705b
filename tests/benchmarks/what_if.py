"""A what-if on Give Me Some Credit, from the officer's move to its figures."""

from itertools import count

from fairdesk.engine.audit.what_if import Workbench, card_key
from fairdesk.engine.base import Progress
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.report.proposal import what_if_against
from fairdesk.engine.run import run
from fairdesk.engine.study import parse_study
from fairdesk.engine.study.schema import WhatIf
from tests.benchmarks.bench import Ratio, seconds, settings

TRIES, MOST_SECONDS = 9, 0.1


def what_if(bench):
    study = parse_study(settings(bench.credit, methods=["scorecard"], limits=[0.15]))
    done = run(study, table_from_frame(bench.loans), Progress())
    workbench, steps = Workbench(done.rows, done.results), count(1)
    card = next(filter(None, (card_key(each.policy) for each in done.results.candidates.values())))
    inputs = workbench.inputs(card)

    def answer(card, weights):
        """No two tries are alike, so that none is answered from a cache."""
        step = next(steps)
        cutoff = workbench.cutoff_for(workbench.score(card, weights(step)), 0.6 + step / 200)
        what_if_against(*workbench.tried(WhatIf(cutoff=cutoff, weights=weights(step), card=card)))

    for work, start, weights in (
        ("An approval rate on today's model", "", lambda step: {}),
        ("A scorecard's weight slid", card, lambda step: {inputs[0]: step / 50}),
        ("An input switched off", card, lambda step: {inputs[step % len(inputs)]: 0, inputs[step % 2 - 2]: step / 50}),
    ):
        taken = seconds(lambda start=start, weights=weights: answer(start, weights), TRIES)
        behind = f"{1000 * taken:.0f} ms on {len(bench.loans):,} rows"
        yield Ratio(f"{work}, over 100 ms", taken / MOST_SECONDS, 1, behind)
