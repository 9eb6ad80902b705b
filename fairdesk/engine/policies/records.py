"""The stored records that policies, projects and analyses share."""

from fairdesk.engine.base import storage as s
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.scorecard import Scorecard
from fairdesk.engine.policies.models.tree_model import ImportedTrees, TreeModel
from fairdesk.engine.portfolio.groups import GroupRule
from fairdesk.engine.stats.counts import Counts, Share
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.sandwich import CrossProducts
from fairdesk.engine.study.estimation import Estimation

CELLS = s.list_of(s.either(s.FLAG, s.WHOLE, s.NUMBER, s.TEXT))
SELECTORS = s.map_of(s.either(s.TEXT, CELLS))
COLUMN_TYPE = s.one_of("number text date")
_PRODUCTS = s.optional(
    s.record(CrossProducts, group=s.WHOLE, separable=s.FLAG, sums=s.list_of(s.NUMBERS), rows=s.TEXT, scales=s.NUMBERS)
)
COUNTS = s.record(
    Counts,
    **s.each(s.NUMBER, "good_approved bad_approved unknown_approved good_refused bad_refused unknown_refused"),
    **s.each(s.NUMBER, "earned priced costed expected_bad beyond"),
    unseen=s.optional(s.one_of("outcomes decisions")),
    products=_PRODUCTS,
)
SHARE = s.read_by(lambda stored: Share(*stored), s.list_of(s.either(s.NUMBER, _PRODUCTS)))
BY_GROUP = s.map_of(COUNTS)
ESTIMATE = s.record(Estimate, **s.each(s.MAYBE_NUMBER, "value low high p_value"), reason=s.MAYBE_MESSAGE)
INPUT = s.record(Input, name=s.TEXT, type=s.one_of("number text"), categories=s.TEXTS, fill=s.MAYBE_NUMBER)
MODEL_KINDS: dict[str, type[Model]] = {each.kind: each for each in (TreeModel, ImportedTrees, Scorecard)}
_RULE = {"name": s.TEXT, "column": s.MAYBE_TEXT, "type": COLUMN_TYPE, "groups": SELECTORS, "unknown": CELLS}
_RULE |= {"estimation": s.optional(s.section(Estimation)), "not_judged": s.TEXTS}
GROUP_RULE = s.record(GroupRule, **_RULE, parts=s.list_of(s.record(GroupRule, **_RULE)))
