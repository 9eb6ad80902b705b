"""A project as documents show it: a group of under five has its size, and no figure that would be one person's."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from fairdesk.engine.audit.results import Audit, Results
from fairdesk.engine.project.project import Project
from fairdesk.engine.stats.counts import Share
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.judgements import Disparity
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE, too_few_to_show

Cells = set[tuple[str, str | None, str, str]]
"""Each is the name of some rows, a segment, an attribute and a group."""


def project_for_documents(project: Project) -> Project:
    periods = tuple(replace(each, audits=tuple(map(_shown, each.audits))) for each in project.periods)
    return replace(project, results=project.results and results_for_documents(project.results), periods=periods)


def results_for_documents(results: Results) -> Results:
    tiny = {(x.rows, x.segment, x.attribute, group) for x in results.audits for group in _tiny_groups(x)}
    if not tiny and not any(each.counts.applicants < FEWEST_TO_JUDGE for x in results.audits for each in x.along):
        return results
    place = {"rows": results.audit(results.audited.name, next(iter(results.attributes))).rows, "segment": None}
    return replace(
        results,
        audits=tuple(map(_shown, results.audits)),
        analyses={name: _without(found, tiny, place) for name, found in results.analyses.items()},
        remedies=_without(results.remedies, tiny, place),
        planes=tuple(x for x in results.planes if tiny.isdisjoint((x.rows, None, x.attribute, y) for y in x.points)),
    )


def _tiny_groups(audit: Audit) -> list[str]:
    """An estimated group is nobody in particular."""
    return [name for name, x in audit.counts.items() if 0 < x.applicants < FEWEST_TO_JUDGE and not x.products]


def _shown(audit: Audit) -> Audit:
    tiny = _tiny_groups(audit)

    def disparity(each: Disparity) -> Disparity:
        if not (hidden := [group for group in (each.group, audit.reference) if group in tiny]):
            return each
        absent = Estimate(reason=too_few_to_show(hidden[0]))
        return Disparity(each.group, each.metric, absent, None, each.threshold, each.finding and "not_measurable")

    return replace(
        audit,
        counts=audit.counts | {group: replace(audit.counts[group], unseen="withheld") for group in tiny},
        disparities=tuple(map(disparity, audit.disparities)),
        along=tuple(each for each in audit.along if each.counts.applicants >= FEWEST_TO_JUDGE),
        withdrawn={group: Share(0.0, 0.0) if group in tiny else x for group, x in audit.withdrawn.items()},
    )


def _without(found: Any, tiny: Cells, place: dict[str, Any]) -> Any:
    """Any analysis's result, less each record whose `group` is tiny. A record is in the place of those around it."""
    if isinstance(found, tuple) and all(map(is_dataclass, found)):
        return tuple(_without(each, tiny, place) for each in found if _cell(each, place) not in tiny)
    if not is_dataclass(found) or isinstance(found, type):
        return found
    place = dict(zip(("rows", "segment", "attribute"), _cell(found, place), strict=False))
    lists = {x.name: value for x in fields(found) if isinstance(value := getattr(found, x.name), tuple)}
    return replace(found, **{name: _without(each, tiny, place) for name, each in lists.items()}) if lists else found


def _cell(record: object, place: dict[str, Any]) -> tuple[Any, ...]:
    return tuple(getattr(record, name, place.get(name)) for name in ("rows", "segment", "attribute", "group"))
