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
from fairdesk.engine.study.reading import ColumnType

s.stored_as(ColumnType, s.one_of("number text date"))
_PRODUCTS = s.optional(s.record(CrossProducts, "group separable sums rows scales"))
_DECIDED = "good_approved bad_approved unknown_approved good_refused bad_refused unknown_refused"
_UNSEEN = s.optional(s.one_of("outcomes decisions"))
s.record(Counts, f"{_DECIDED} earned priced costed expected_bad beyond products", unseen=_UNSEEN)
s.stored_as(Share, s.read_by(lambda stored: Share(*stored), s.list_of(s.either(s.NUMBER, _PRODUCTS))))
s.record(Estimate, "value low high p_value reason")
INPUT = s.record(Input, "name categories fill", type=s.one_of("number text"))
MODEL_KINDS: dict[str, type[Model]] = {each.kind: each for each in (TreeModel, ImportedTrees, Scorecard)}
_RULE = "name column type groups unknown estimation not_judged"
s.record(GroupRule, _RULE, parts=s.list_of(s.record(GroupRule, _RULE)))


def list_of_records(working: type, keys: str) -> s.Schema:
    """The schema of a tuple of that type, whose fields may hold any of the records above."""
    return s.list_of(s.record(working, keys))
