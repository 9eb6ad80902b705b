"""The columns that a study names, and the role that it gives each."""

from typing import Literal

from fairdesk.engine.study import Study
from fairdesk.engine.study.schema import Existing

_Existing = Literal["decision", "score", "price", "reason", "tested"]


_Declared = Literal["attribute", "outcome", _Existing, "id", "weight", "split", "money", "excluded", "personal"]


Leak = Literal["after_decision", "after_outcome"]


Role = Literal["input", "protected", _Declared, Leak, "id_like", "identifying", "date", "constant", "unsettled"]


def declared_columns(study: Study) -> list[tuple[str, Role | None, str]]:
    """Every column that the study names, with its role, if it gives one, and the setting. A later role wins."""
    existing, money, repair = study.existing or Existing(), study.money, study.repair
    measured = [existing.price, *(each.column for each in study.test)]
    sources = ((place, *source) for place, each in enumerate(study.attribute) for source in each.sources.items())
    named: list[tuple[object, Role | None, str]] = [
        *((name, None, "data.keep") for name in study.data.keep),
        (study.outcome and study.outcome.date, "date", "outcome.date"),
        (study.data.segment, None, "data.segment"),
        (money and money.amount, None, "money.amount"),
        *((name, None, "existing.controls") for name in existing.controls),
        *((name, None, "existing.price_controls") for name in existing.price_controls or ()),
        *((name, None, "existing.decided_by") for name in existing.decided_by),
        *((x, None, f"test.{place}.controls") for place, each in enumerate(study.test) for x in each.controls or ()),
        *((getattr(study.restitution, x, None), None, f"restitution.{x}") for x in ("term", "rate", "opened")),
        *((name, None, "reasons") for name in study.reasons),
        *((name, None, "repair.keep_inputs") for name in (repair.keep_inputs if repair else ())),
        *((name, None, "repair.scorecard.directions") for name in (repair.scorecard.directions if repair else ())),
        *((name, None, "model.allow") for name in study.model.allow),
        *((each.column, "tested", f"test.{place}.column") for place, each in enumerate(study.test)),
        *((x, "tested", f"column.{name}.difference") for name in measured for x in study.difference_of(name)[:1]),
        *((name, "protected", "model.protected") for name in study.model.protected),
        *((each.column, "attribute", f"attribute.{place}.column") for place, each in enumerate(study.attribute)),
        *((name, "excluded", "model.exclude") for name in study.model.exclude),
        *((name, "reason", "existing.reasons") for name in existing.reasons),
        *((name, "personal", f"attribute.{place}.{key}") for place, key, name in sources),
        (money and money.gain, "money", "money.gain"),
        (money and money.loss, "money", "money.loss"),
        *((getattr(study.split, way), "split", f"split.{way}") for way in ("column", "date", "customer")),
        (study.data.weight, "weight", "data.weight"),
        (study.data.id, "id", "data.id"),
        (existing.price, "price", "existing.price"),
        (existing.score, "score", "existing.score"),
        (existing.decision, "decision", "existing.decision"),
        (study.outcome and study.outcome.column, "outcome", "outcome.column"),
    ]
    return [(name, role, setting) for name, role, setting in named if isinstance(name, str)]
