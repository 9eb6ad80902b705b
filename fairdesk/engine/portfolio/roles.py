"""Column roles, and which columns a model may use."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.portfolio.privacy import is_identifying
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import cell_key, heading_words
from fairdesk.engine.study.columns import Role, declared_columns
from fairdesk.engine.study.profile import Profile

_ID_WORDS = {"id", "uid", "uuid", "guid", "identifier", "identifiant", "matricule", "rownum", "rowid", "unnamed"}
_SERIAL_WORDS = {"no", "nr", "num", "number", "numero", "n", "ref", "reference", "key", "index", "row", "obs"}
_ROW_WORDS = {"row", "rownum", "rowid", "unnamed", "index", "obs"}
_OWNERS = "account|app|applicant|application|borrower|client|compte|contract|contrat|cust|customer|dossier|loan|member"
_TAGS = "|".join(["id", *sorted(_SERIAL_WORDS)])
_OWNER_TAG = re.compile(rf"({_OWNERS})({_TAGS})|({_TAGS})(de|du|)({_OWNERS})")
_QUANTITY = re.compile(
    r"(age|amount|amt|asset|balance|bill|debt|income|limit|payment|price|salary|score|value"
    r"|dette|encours|montant|prix|revenu|salaire|solde|valeur)s?"
)
_MEASURE = re.compile(
    r"days|weeks|months|years|since|count|attempts|changes|checks|pct|percent|ratio"
    r"|jours|mois|ans|annees|depuis|anciennete|duree|nb|nombre|taux"
)
_FEWEST_IDS = 20


@dataclass(frozen=True)
class Roles:
    by_column: dict[str, Role]
    allowed: tuple[str, ...] = ()

    @property
    def ids(self) -> tuple[str, ...]:
        """The study's id, or else the columns that look like one."""
        return self.having("id") or self.having("id_like")

    @property
    def id(self) -> str | None:
        """The one by which a table of applicants names them."""
        return next(iter(likely_ids(self.ids)), None)

    def having(self, *roles: Role) -> tuple[str, ...]:
        return tuple(name for name, role in self.by_column.items() if role in roles)

    @property
    def full(self) -> tuple[str, ...]:
        """By name, so that the order of a file's columns changes no model."""
        return tuple(sorted(self.having("input", "protected", "attribute"), key=cell_key))

    @property
    def blind(self) -> tuple[str, ...]:
        return tuple(name for name in self.full if self.by_column[name] == "input" or name in self.allowed)

    @property
    def protected(self) -> tuple[str, ...]:
        """A model that reads any of these uses a protected attribute to decide."""
        return self.having("protected", "attribute")

    def changed_to(self, roles: Mapping[str, Role]) -> "Roles":
        """With those inputs in new roles. A column with another job, such as the price, keeps its own."""
        found = {name: roles[name] for name in self.having("input", "protected") if name in roles}
        return replace(self, by_column={**self.by_column, **found})


def assign_roles(
    study: Study, table: Table, profile: Profile, personal: Iterable[str] = ()
) -> tuple[Roles, list[Message]]:
    """`personal` are the columns of names and addresses, beside those that an estimate reads."""
    # A large file's sample comes without the columns that its groups were estimated from.
    columns = (each for each in declared_columns(study) if each[1] != "personal" or table.find(each[0]) is not None)
    found = [(table.column(name, setting).name, role) for name, role, setting in columns]
    declared = {name: role for name, role in found if role}
    allowed = tuple(table.column(name).name for name in study.model.allow)
    by_column = {
        name: declared.get(name) or inferred_role(column, profile, name in allowed)
        for name, column in table.columns.items()
    }
    protected = (name for name, role in declared.items() if role == "protected" and name not in allowed)
    by_column |= {name: "identifying" for name in protected if is_identifying(table.columns[name])}
    by_column |= {name: "personal" for name in personal if declared.get(name) in (None, "protected")}
    roles = Roles(by_column, tuple(name for name in allowed if declared.get(name) != "protected"))
    warnings = []
    if named := tuple(name for name in roles.having("protected") if name not in declared):
        warnings.append(say("inputs.named_protected", columns=named, profile=profile.name))
    if let_in := tuple(name for name in roles.having("attribute") if name in allowed):
        warnings.append(say("inputs.attribute_allowed", columns=let_in))
    kinds: tuple[Role, ...] = ("id_like", "identifying", "date", "personal")
    warnings += [say(f"inputs.{role}", columns=names) for role in kinds if (names := roles.having(role))]
    return roles, warnings


def inferred_role(column: Column, profile: Profile, allowed: bool = False) -> Role:
    """The role of a column that the study does not name."""
    if column.question:
        return "unsettled"
    if column.type == "date":
        return "date"
    if _is_constant(column):
        return "constant"
    if allowed:
        return "input"
    if looks_like_id(column):
        return "id_like"
    if is_identifying(column):
        return "identifying"
    return "protected" if profile.characteristic(column.name) else "input"


def looks_like_id(column: Column) -> bool:
    """Whether a column is an identifier. A model would learn the file's order from it."""
    words = heading_words(column.name)
    if column.numbers is None:
        codes = column.cells.codes[column.cells.codes >= 0]
        rows, distinct = len(codes), int(np.count_nonzero(np.bincount(codes)))
        if distinct >= _FEWEST_IDS and distinct > 0.9 * rows:
            return True
    else:
        filled = column.numbers[~np.isnan(column.numbers)]
        if (filled != np.floor(filled)).any() or _names_a_measure(words):
            return False
        values = np.unique(filled)
        rows, distinct = len(filled), len(values)
        # A small file that is sorted by income has the values of a row number, and only the heading tells them apart.
        if distinct >= max(_FEWEST_IDS, 0.99 * rows) and not any(map(_QUANTITY.fullmatch, words)):
            steps = np.diff(filled)
            in_order = max((steps > 0).mean(), (steps < 0).mean()) > 0.95
            # Amounts spread so evenly and closely would repeat; and few amounts all have the same seven digits or more.
            dense = distinct**2 > 40 * (values[-1] - values[0]) or values[-1] - values[0] < 2 * distinct
            account_numbers = values[0] >= 1e6 and int(np.log10(values[0])) == int(np.log10(values[-1]))
            if in_order or dense or account_numbers or _SERIAL_WORDS.intersection(words):
                return True
    # A product id with five values is a category; a customer id repeats, but has many.
    return _names_an_id(words) and (distinct == rows or distinct > max(50, rows / 100))


def likely_ids(names: Sequence[str]) -> Sequence[str]:
    """Of the columns that look like ids, those that may name the application: the only one, or those headed as ids.

    A row's number is passed over if there is any other.
    """
    names = [name for name in names if _ROW_WORDS.isdisjoint(heading_words(name))] or names
    return names if len(names) == 1 else [name for name in names if _names_an_id(heading_words(name))]


def _names_an_id(words: list[str]) -> bool:
    return bool(_ID_WORDS.intersection(words) or _OWNER_TAG.fullmatch("".join(words)))


def _names_a_measure(words: list[str]) -> bool:
    """DAYS_ID_PUBLISH and id_check_score measure something about an identity document, unlike score_id."""
    of_document = not _ID_WORDS.isdisjoint(words[:-1]) and words[-1] in ("age", "amount", "score")
    return of_document or any(map(_MEASURE.fullmatch, words))


def _is_constant(column: Column) -> bool:
    values = column.numbers if column.numbers is not None else column.cells.codes
    return bool((values == values[:1]).all() or np.isnan(values).all())
