"""Consistency checks on a study's settings, without its data."""

import math
from collections.abc import Mapping
from datetime import date
from itertools import combinations, pairwise

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.study.cells import REST, UNKNOWN, Cell, Selector, cell_key, cell_text, parse_band
from fairdesk.engine.study.estimation import LEVELS, RACES, Estimation, census_group
from fairdesk.engine.study.schema import Attribute, Existing, Limit, Metric, Repair, Split, Study

HIGHEST_DENIAL_RATIO = 10
_RESERVED = ("", "denial", "price", "withdrawal", "approval", "controls", "good", "error_rates", "outlier", "redlining")
SHARES_ROUNDING = 0.025
_NEEDS = {"decision": "approved", "approved": "decision", "withdrawn": "decision", "reasons": "decision"}
_NEEDS |= {"price_controls": "price", "reading": "model"}
_GAPS_IN_RATES = ("eod", "eod_estimated", "aod", "fpr_gap", "approval_gap", "withdrawal_gap")


def check_study(study: Study) -> None:
    if not study.outcome and not study.existing:
        raise FairDeskError(say("study.nothing_to_audit"), "outcome.column")
    if not study.attribute:
        raise FairDeskError(say("study.no_attribute"), "attribute")
    if study.outcome:
        _check_disjoint({"good": study.outcome.good, "bad": study.outcome.bad}, "outcome.bad")
        _check_day(study.outcome.as_of, "outcome.as_of")
    for position, attribute in enumerate(study.attribute):
        _check_attribute(attribute, study, f"attribute.{position}")
    for selector in study.data.keep.values():
        if isinstance(selector, str) and selector != REST:
            parse_band(selector, "data.keep")
    if study.existing:
        _check_existing(study.existing, bool(study.test))
    _check_tests(study)
    for name, column in study.column.items():
        if any(low >= high for low, high in pairwise(column.bands)):
            raise FairDeskError(say("study.bands_order", column=name), f"column.{name}.bands")
        if len(column.difference) not in (0, 2):
            raise FairDeskError(say("study.difference", column=name), f"column.{name}.difference")
        if column.bands and column.type in ("text", "date"):
            raise FairDeskError(say("study.bands_on_text", column=name), f"column.{name}.bands")
    check_thresholds(study.thresholds)
    _check_split(study.split)
    if not study.outcome and (study.trains or study.repair):
        raise FairDeskError(say("study.needs_outcome"), "outcome.column")
    if not study.trains and not study.existing:
        raise FairDeskError(say("study.nothing_decides"), "model.train")
    _check_repair(study)


def _check_day(text: str | None, setting: str) -> None:
    try:
        valid = text is None or str(date.fromisoformat(text)) == text
    except ValueError:
        valid = False
    if not valid:
        raise FairDeskError(say("study.not_a_day", key=setting, value=text), setting)


def check_thresholds(thresholds: Mapping[Metric, float]) -> None:
    for metric, threshold in thresholds.items():
        if metric.removeprefix("adjusted_") in _GAPS_IN_RATES and threshold >= 1:
            raise FairDeskError(say("study.rate_threshold", metric=metric), f"thresholds.{metric}")
        if metric.startswith("denial_"):
            if threshold > HIGHEST_DENIAL_RATIO:
                raise FairDeskError(say("study.denial_threshold", metric=metric), f"thresholds.{metric}")
        elif metric.endswith("_ratio") and threshold > 2:
            raise FairDeskError(say("study.ratio_threshold", metric=metric), f"thresholds.{metric}")


def check_groups(groups: Mapping[str, Selector], setting: str) -> None:
    rules = {name: rule for name, rule in groups.items() if isinstance(rule, str)}
    rest = [name for name, rule in rules.items() if rule.strip() == REST]
    bands = {name: parse_band(rule, setting) for name, rule in rules.items() if name not in rest}
    clashes = [pair for pair in combinations(bands, 2) if bands[pair[0]].overlaps(bands[pair[1]])]
    for first, second in [*combinations(rest, 2), *clashes]:
        raise FairDeskError(say("study.bands_overlap", first=first, second=second), setting)
    _check_disjoint({name: cells for name, cells in groups.items() if not isinstance(cells, str)}, setting)


def _check_disjoint(lists: Mapping[str, tuple[Cell, ...]], setting: str) -> None:
    owners: dict[str, str] = {}
    for name, cells in lists.items():
        for cell in cells:
            if (owner := owners.setdefault(cell_key(cell), name)) != name:
                raise FairDeskError(say("study.value_twice", value=cell_text(cell), first=owner, second=name), setting)


def _check_attribute(attribute: Attribute, study: Study, setting: str) -> None:
    _check_estimation(attribute, study, setting)
    if bool(attribute.column or attribute.estimation) == bool(attribute.cross) or len(set(attribute.cross)) == 1:
        raise FairDeskError(say("study.attribute_source"), f"{setting}.column")
    if attribute.cross and (attribute.groups or attribute.unknown):
        raise FairDeskError(say("study.cross_groups"), f"{setting}.groups")
    if [cell_key(other.label) for other in study.attribute].count(cell_key(attribute.label)) > 1:
        raise FairDeskError(say("study.attribute_twice", name=attribute.label), f"{setting}.column")
    for name in attribute.cross:
        _check_named(name, [other.label for other in study.attribute if not other.cross], f"{setting}.cross")
    check_groups(attribute.groups, f"{setting}.groups")


def _check_shares(attribute: Attribute, setting: str) -> None:
    races = [census_group(name) for name in attribute.shares]
    if attribute.estimate != "race" or "Black" not in races or not {*races} <= {*RACES} or len({*races}) < len(races):
        raise FairDeskError(say("estimate.share_names", known=RACES), setting)
    if (total := sum(attribute.shares.values())) > 1 + SHARES_ROUNDING:
        raise FairDeskError(say("estimate.shares_over_one", total=total), setting)


def _check_estimation(attribute: Attribute, study: Study, setting: str) -> None:
    given = [key for key in Estimation.model_fields if getattr(attribute, key)]
    if "probabilities" in attribute.model_fields_set and not given:
        raise FairDeskError(say("estimate.probability_groups"), f"{setting}.probabilities")
    if not given:
        return
    if attribute.probabilities and (others := [x for x in given if x not in (*LEVELS, "places", "probabilities")]):
        raise FairDeskError(say("estimate.both", key=others[0]), f"{setting}.{others[0]}")
    if not attribute.estimation:
        raise FairDeskError(say("study.needs", key=given[0], needed="estimate"), f"{setting}.estimate")
    needed = {"race": "surname", "sex": "first_name", None: "probabilities"}[attribute.estimate]
    if needed not in given:
        raise FairDeskError(say(f"estimate.needs_{needed}"), f"{setting}.{needed}")
    if attribute.probabilities:
        known = [group for group in attribute.probabilities if cell_key(group) != UNKNOWN]
        if len(set(map(cell_key, known))) < max(2, len(attribute.probabilities)):
            raise FairDeskError(say("estimate.probability_groups"), f"{setting}.probabilities")
        _check_disjoint({group: (name,) for group, name in attribute.probabilities.items()}, f"{setting}.probabilities")
    if attribute.shares:
        _check_shares(attribute, f"{setting}.shares")
    if (attribute.groups or attribute.unknown) and not attribute.column:
        raise FairDeskError(say("estimate.groups_need_column"), f"{setting}.column")
    shown: dict[str, list[str | None]] = {"data.segment": [study.data.segment], "data.keep": list(study.data.keep)}
    shown["existing.decided_by"] = list(study.existing.decided_by if study.existing else ())
    shown |= {f"attribute.{place}.column": [each.column] for place, each in enumerate(study.attribute)}
    private = set(map(cell_key, attribute.sources.values()))
    for key, names in shown.items():
        if name := next((name for name in names if name and cell_key(name) in private), None):
            raise FairDeskError(say("estimate.private_column", column=name), key)


def _check_named(name: str, known: list[str], setting: str) -> None:
    if cell_key(name) not in map(cell_key, known):
        raise FairDeskError(say("study.unknown_attribute", name=name, known=tuple(known)), setting)


def _check_tests(study: Study) -> None:
    existing, taken = study.existing or Existing(), list(_RESERVED)
    for place, test in enumerate(study.test):
        if cell_key(test.name) in taken:
            raise FairDeskError(say("study.test_name", name=test.name), f"test.{place}.name")
        taken.append(cell_key(test.name))
        if test.among.endswith("cutoff") and (not existing.score or existing.cutoff is None):
            raise FairDeskError(say("study.test_cutoff", name=test.name), f"test.{place}.among")
        if test.values and (test.threshold or 0) >= 1:
            raise FairDeskError(say("study.rate_threshold", metric=test.name), f"test.{place}.threshold")
    if study.restitution:
        _check_day(study.restitution.as_of, "restitution.as_of")
        for given, key in ((existing.price, "existing.price"), (study.money and study.money.amount, "money.amount")):
            if not given:
                raise FairDeskError(say("study.needs", key="restitution", needed=key), key)


def _check_existing(existing: Existing, has_tests: bool) -> None:
    if not (has_tests or existing.decision or existing.is_scored or existing.price):
        raise FairDeskError(say("study.existing_empty"), "existing.decision")
    needs = (
        *((getattr(existing, key) and not getattr(existing, needed), key, needed) for key, needed in _NEEDS.items()),
        (existing.cutoff is not None and not existing.is_scored, "cutoff", "score"),
        (existing.score and not existing.decision and existing.cutoff is None, "score", "cutoff"),
        (existing.model and not existing.decision and existing.cutoff is None, "model", "cutoff"),
    )
    for unmet, key, needed in needs:
        if unmet:
            problem = say("study.needs", key=f"existing.{key}", needed=f"existing.{needed}")
            raise FairDeskError(problem, f"existing.{needed}")
    _check_disjoint({"approved": existing.approved, "refused": existing.refused}, "existing.refused")
    _check_disjoint({key: getattr(existing, key) for key in ("approved", "refused", "withdrawn")}, "existing.withdrawn")
    measured = {cell_key(name): key for key in ("decision", "score", "price") if (name := getattr(existing, key))}
    for key in ("reasons", "decided_by"):
        for name in getattr(existing, key):
            if other := measured.get(cell_key(name)):
                raise FairDeskError(say("study.value_twice", value=name, first=other, second=key), f"existing.{key}")


def _check_split(split: Split) -> None:
    ways = tuple(way for way in ("column", "date", "customer", "in_sample") if getattr(split, way))
    if split.shares != Split().shares and (split.column or split.in_sample):
        ways += ("shares",)
    if len(ways) > 1:
        raise FairDeskError(say("study.one_split", ways=ways), "split")
    if len(split.shares) != 3 or min(split.shares) <= 0 or not math.isclose(sum(split.shares), 1, abs_tol=1e-6):
        raise FairDeskError(say("study.shares"), "split.shares")


def _check_repair(study: Study) -> None:
    if not study.repair:
        return
    limits: dict[str, Repair | Limit] = {f"repair.also.{place}": x for place, x in enumerate(study.repair.also)}
    for setting, limit in {"repair": study.repair, **limits}.items():
        _check_named(limit.attribute, [each.label for each in study.attribute], f"{setting}.attribute")
        if limit.groups is not None and len(set(map(cell_key, limit.groups))) < 2:
            raise FairDeskError(say("study.repair_groups"), f"{setting}.groups")
    if (odds := study.repair.unknown_odds) and (len(odds) != 2 or odds[0] > odds[1]):
        raise FairDeskError(say("study.unknown_odds"), "repair.unknown_odds")
    if study.base != "existing" and not study.trains:
        raise FairDeskError(say("study.base_untrained", base=study.base), "repair.base")
    if study.base == "existing" and not (study.existing and (study.existing.decision or study.existing.is_scored)):
        raise FairDeskError(say("study.base_absent"), "repair.base")
