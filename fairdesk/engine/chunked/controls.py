"""The examination of a file that is read in chunks: its controls are screened, and its models fitted, on a sample."""

from dataclasses import dataclass, field, replace
from typing import get_args

from fairdesk.engine.audit.control_screening import ScreenedControls, screen_controls
from fairdesk.engine.audit.examined_gaps import Controls
from fairdesk.engine.audit.leaks import keep_out_leaks
from fairdesk.engine.audit.withdrawals import withdrawal_sample
from fairdesk.engine.chunked.aggregate import ChunkScanner
from fairdesk.engine.chunked.gaps import Gaps, gaps_in_parts
from fairdesk.engine.chunked.sample import chances_for, draw_sample
from fairdesk.engine.chunked.stages import StageReader
from fairdesk.engine.data.portfolio import Portfolio, prepare_portfolio
from fairdesk.engine.data.roles import Leak
from fairdesk.engine.data.table import Table
from fairdesk.engine.examination.sample import Target
from fairdesk.engine.examination.sums import FEWEST_A_SIDE
from fairdesk.engine.i18n import say
from fairdesk.engine.measure.intervals import Estimate
from fairdesk.engine.results import kept_controls
from fairdesk.engine.study import Study
from fairdesk.engine.study.profile import Profile
from fairdesk.engine.study.schema import Split, Training


@dataclass(frozen=True)
class GapsOfParts:
    controls: Controls
    gaps: Gaps = field(default_factory=dict)
    screened: ScreenedControls = field(default_factory=ScreenedControls)
    leaks: dict[str, Leak] = field(default_factory=dict)

    def gap(self, target: Target, attribute: str, group: str, segment: str | None) -> Estimate:
        absent = Estimate(reason=say("reason.few_in_sample", group=group, fewest=FEWEST_A_SIDE))
        return self.gaps.get(((target, segment), (attribute, group)), absent)


def examine_in_parts(
    study: Study, profile: Profile, pooled: Table, everyone: Portfolio, scanner: ChunkScanner
) -> GapsOfParts:
    """`pooled` is the aggregated file, and `everyone` the portfolio of its rows that are used."""
    existing, check = study.existing, scanner.progress.check
    assert existing
    reader = StageReader.of(study, pooled, everyone)
    targets = [target for (target, segment), _ in reader.stages(pooled) if segment is None]
    if not existing.controls and not existing.controls_of_price:
        return GapsOfParts(dict.fromkeys(targets, ()))
    names, chances = (
        [name for name in pooled.columns if name in scanner.types.table.columns or name in scanner.types.ages],
        chances_for(reader, pooled),
    )
    sample = draw_sample(reader, chances, names, scanner)
    bare = _for_sample(study, sample.table)
    prepared = keep_out_leaks(bare, replace(prepare_portfolio(bare, sample.table, profile, check), warnings=()), check)
    screened = screen_controls(bare, profile, prepared, prepared.roles, check)
    kept = kept_controls(study, screened.dropped, screened.dropped_of_price)
    withdrawals = withdrawal_sample(prepared.portfolio.applications, kept["denial"])
    kept["withdrawal"] = withdrawals.control_names if withdrawals else ()
    controls = {target: kept[target] for target in targets}
    gaps = gaps_in_parts(reader, controls, chances, sample, scanner)
    sampled = [say("parts.sampled", rows=sample.table.rows)] if gaps else []
    screened = replace(screened, warnings=(*prepared.warnings, *screened.warnings, *sampled))
    leaks = {name: kind for kind in get_args(Leak) for name in prepared.roles.having(kind)}
    return GapsOfParts(controls, gaps, screened, leaks)


def _for_sample(study: Study, sample: Table) -> Study:
    """The study without the settings whose columns are not read."""
    assert study.existing
    allowed = tuple(name for name in study.model.allow if sample.find(name) is not None)
    changes = {
        "data": study.data.model_copy(update={"id": None}),
        "existing": study.existing.model_copy(update={"decided_by": ()}),
    }
    return study.model_copy(update=changes | {"model": Training(allow=allowed), "split": Split(), "money": None})
