"""The columns that a study names, and the role that it gives each."""

from typing import Literal

from fairdesk.engine.study import Study

_Existing = Literal["decision", "score", "price", "reason", "tested"]


_Declared = Literal["attribute", "outcome", _Existing, "id", "weight", "split", "money", "excluded", "personal"]


Leak = Literal["after_decision", "after_outcome"]


Role = Literal["input", "protected", _Declared, Leak, "id_like", "identifying", "date", "constant", "unsettled"]


def declared_columns(study: Study) -> list[tuple[str, Role | None, str]]:
    """Every column that the study names, with its role, if it gives one, and the setting. A later role wins."""
    existing, money, repair = study.existing, study.money, study.repair
    measured = [existing.price if existing else None, *(each.column for each in study.test)]
    named: list[tuple[object, Role | None, str]] = [
        *((name, None, "data.keep") for name in study.data.keep),
        (study.outcome and study.outcome.date, "date", "outcome.date"),
        (study.data.segment, None, "data.segment"),
        (money and money.amount, None, "money.amount"),
        *((name, None, "existing.controls") for name in (existing.controls if existing else ())),
        *((name, None, "existing.price_controls") for name in (existing and existing.price_controls) or ()),
        *((name, None, "existing.decided_by") for name in (existing.decided_by if existing else ())),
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
        *((name, "reason", "existing.reasons") for name in (existing.reasons if existing else ())),
        *(
            (name, "personal", f"attribute.{place}.{key}")
            for place, each in enumerate(study.attribute)
            for key, name in each.sources.items()
        ),
        (money and money.gain, "money", "money.gain"),
        (money and money.loss, "money", "money.loss"),
        *((getattr(study.split, way), "split", f"split.{way}") for way in ("column", "date", "customer")),
        (study.data.weight, "weight", "data.weight"),
        (study.data.id, "id", "data.id"),
        (existing and existing.price, "price", "existing.price"),
        (existing and existing.score, "score", "existing.score"),
        (existing and existing.decision, "decision", "existing.decision"),
        (study.outcome and study.outcome.column, "outcome", "outcome.column"),
    ]
    return [(name, role, setting) for name, role, setting in named if isinstance(name, str)]
