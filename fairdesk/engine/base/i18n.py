"""Messages for the user, as a key and values, and the translator that words them in one language."""

from __future__ import annotations

import io
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import import_module
from string import Formatter
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal

from fairdesk.engine.base.bundled import RESOURCES

if TYPE_CHECKING:
    from babel import Locale

ABSENT = "–"
RATIO = "relative_approval_gap"
"""The criterion whose gaps and limits are stored as 1 − ratio, and shown as the impact ratio."""
_TWO_WORDINGS = re.compile(r"\[([^][]*)\|\|([^][]*)]")
_STUDY_KEY = re.compile(r' \((?:"|«\s)?(?:header_row|window_months|as_of|birth_date|date_order|\w+_unit)\b[^()]*\)')
_REFUSAL = re.compile(r'(?<![{"\w])([Rr])efus(ed|es|e|ing|al)')
_DENIAL = {"ed": "enied", "es": "enies", "e": "eny", "ing": "enying", "al": "enial"}
_OF_COLUMNS = re.compile("(attribute|column|control|input)s?|by|dropped")
Severity = Literal["question", "caution", "limitation", "warning", "note"]
"""A `question` must be answered, a `caution` is about a policy, a `limitation` about all the findings, and a `note` is
for the analyst alone."""


@dataclass(frozen=True)
class Message:
    """A template's key and its values. `on_screen` says the same with cells of the loan file, and is never stored."""

    key: str
    values: dict[str, Value] = field(default_factory=dict)
    on_screen: Message | None = field(default=None, compare=False, repr=False)

    @property
    def kind(self) -> str | None:
        """What a warning is about, where some logic has to know."""
        return _warning(self.key)[0]

    @property
    def severity(self) -> Severity:
        return _warning(self.key)[1]


Atom = str | int | float | Message | None
Value = Atom | tuple[Atom, ...]


def say(key: str, /, **values: Value) -> Message:
    return Message(key, values)


@cache
def _wording_modules() -> list[ModuleType]:
    """Each folder's `wording.py`. They are loaded late, since the start page shows no message."""
    from pkgutil import walk_packages

    names = (each.name for each in walk_packages(import_module("fairdesk").__path__, "fairdesk."))
    return [import_module(name) for name in names if name.endswith(".wording")]


@cache
def wording() -> dict[str, str]:
    """Every message's English template, by key."""
    return {key: template for module in _wording_modules() for key, template in module.WORDING.items()}


@cache
def _warning(key: str) -> tuple[str | None, Severity]:
    """The kind and severity that a `WARNINGS` table gives a key, or else its family, such as "caution"."""
    listed = {name: x for module in _wording_modules() for name, x in getattr(module, "WARNINGS", {}).items()}
    found: tuple[str | None, Severity] = listed.get(key) or listed.get(key.partition(".")[0], (None, "warning"))
    return found


@cache
def _catalogue(language: str) -> dict[str, str]:
    source = RESOURCES / "translations" / f"{language}.po"
    if not source.is_file():
        return {}
    from babel.messages.pofile import read_po

    entries = read_po(io.BytesIO(source.read_bytes()))
    return {str(each.id): str(each.string) for each in entries if each.id and each.string and not each.fuzzy}


@cache
def usual_name(of: str, name: str) -> Message | None:
    """The plain words for a group of an attribute, or for a test's outcome, if it is a usual one."""
    for key, usual in tomllib.loads((RESOURCES / "usual_names.toml").read_text("utf-8")).items():
        if re.fullmatch(usual["of"], of, re.IGNORECASE) and (found := re.fullmatch(usual["name"], name, re.IGNORECASE)):
            return Message(key, dict(found.groupdict()))
    return None


def split_format(format_spec: str) -> tuple[str, tuple[str, ...]]:
    """Split a plural format into its number format (by default `count`) and its two forms."""
    format, colon, forms = format_spec.partition(":")
    return (format, tuple(forms.split("|"))) if colon else ("count", tuple(format_spec.split("|")))


@dataclass(frozen=True)
class Vocabulary:
    """A study's own words: its columns' labels, "denied" for "refused", and whether to name the study file's keys."""

    labels: Mapping[str, str | Mapping[str, str]] = field(default_factory=dict)
    denies: bool = False
    study_keys: bool = True


class Translator(Formatter):
    """Fills English templates in its language.

    A field's format is the name of a method below (`{rate:percent}`), or a noun's two forms (`{n:row|rows}`), or
    both (`{gap:points:point|points}`). With an empty name (`{n::is|are}`), the form that agrees comes with no figure,
    or with it in place of a `#`. `{group:people}` names a group of the message's `attribute`, by its `noun`.

    The remedies' gap is worded by their `criterion`, unless a message has another among its values. The formats `gap`,
    `bare_gap`, `gaps` and `limit` give points or a ratio, and `[gap||impact ratio]` gives the words for each.
    """

    def __init__(
        self, language: str, on_screen: bool = False, criterion: Callable[[], str | None] = lambda: None
    ) -> None:
        """Make a translator. Only one that is `on_screen`, and so writes no file, quotes the data's rare values."""
        self.language, self.on_screen, self._criterion = language, on_screen, criterion
        self.vocabulary: Callable[[], Vocabulary] = Vocabulary

    def under(self, criterion: str | None) -> Translator:
        return Translator(self.language, self.on_screen, lambda: criterion).speaking(self.vocabulary)

    def speaking(self, vocabulary: Callable[[], Vocabulary] = Vocabulary) -> Translator:
        """With that vocabulary, or with none, as for a table or a deployed policy, which keep the columns' names."""
        other = Translator(self.language, self.on_screen, self._criterion)
        other.vocabulary = vocabulary
        return other

    @property
    def as_ratio(self) -> bool:
        return self._criterion() == RATIO

    @cached_property
    def locale(self) -> Locale:
        """Babel's locale, imported on first use: the start page shows no number and must open quickly."""
        from babel import Locale

        return Locale.parse(self.language)

    def tr(self, template: str, /, **values: Value) -> str:
        """Translate and fill a template that is written inline, as in the window and the plots."""
        named = [x.key for x in values.values() if isinstance(x, Message) and x.key.startswith("criterion.")]
        own, text = self.under(named[0].split(".")[1]) if named else self, self.translated(template)
        if "||" in text:
            text = _TWO_WORDINGS.sub(r"\2" if own.as_ratio else r"\1", text)
        if not (words := self.vocabulary()).study_keys:
            text = _STUDY_KEY.sub("", text)
        if words.denies and self.language == "en":
            text = _REFUSAL.sub(lambda found: ("D" if found[1] == "R" else "d") + _DENIAL[found[2]], text)
        values |= {name: self._people(values, name) for name in re.findall(r"{(\w+):people}", text)}
        filled = own.format(text, **values)
        return filled[:1].upper() + filled[1:] if re.match(r"{\w+:people}", text) else filled

    def _people(self, values: Mapping[str, Value], name: str) -> Message:
        own: dict[str, Value] = {"noun": say("people.applicants"), **values, "group": values[name]}
        usual = usual_name(self.label(str(own.get("attribute"))), str(values[name]))
        usual = usual or Message("people.other" if "attribute" in own else "people.named")
        return Message(usual.key, own | usual.values)

    def label(self, column: str) -> str:
        """A column's label, or else its name."""
        found = self.vocabulary().labels.get(column.casefold(), column)
        return found if isinstance(found, str) else found[self.language]

    def render(self, message: Message) -> str:
        if self.on_screen and message.on_screen:
            message = message.on_screen
        return self.tr(wording()[message.key], **message.values)

    people = render

    def translated(self, text: str) -> str:
        """The unfilled translation, or `text` if the catalogue lacks it, as for a user's own profile."""
        return _catalogue(self.language).get(text, text)

    def group(self, name: str) -> str:
        """A group's name as it is shown. Only `unknown` is translated."""
        return self.tr("unknown") if name == "unknown" else name

    def get_value(self, key: int | str, args: Any, kwargs: Any) -> Any:
        value = super().get_value(key, args, kwargs)
        if key == "conclusion" and "attribute" in kwargs:  # an earlier release stored it without its attribute
            return say(value.key, **value.values | {"attribute": kwargs["attribute"]})
        if _OF_COLUMNS.fullmatch(str(key)) and isinstance(value, str):
            return self.label(value)
        if _OF_COLUMNS.fullmatch(str(key)) and isinstance(value, tuple):
            return tuple(self.label(each) if isinstance(each, str) else each for each in value)
        return self.group(value) if key == "group" else value

    def format_field(self, value: Any, format_spec: str) -> str:
        if value is None:
            return ABSENT
        if "|" in format_spec:
            format, (one, many) = split_format(format_spec)
            figure = self.format_field(value, format or "count")
            # The plural follows the printed number: in French, 1,96 rounds to "2,0 points", and 1,9 is singular.
            from babel.numbers import parse_decimal

            form = one if self.locale.plural_form(parse_decimal(figure, self.locale)) == "one" else many
            return self.tr("{figure} {noun}", figure=figure, noun=form) if format else form.replace("#", figure)
        if format_spec:
            return str(getattr(self, format_spec)(value))
        if isinstance(value, Message):
            return self.render(value)
        return self.number(value) if isinstance(value, float) else str(value)

    def count(self, value: float) -> str:
        """A number of applicants, which weights or randomised rules can make fractional."""
        if isinstance(value, int) and 0 <= value < 1000:
            return str(value)  # the same in every language, and the window lists hundreds at a time
        return self._decimal(value, "#,##0.#" if abs(value) < 100 else "#,##0")

    def number(self, value: float) -> str:
        """A number to four significant digits at most, but with every digit before the decimal mark."""
        rounded = round(value) if abs(value) >= 1000 else float(f"{value:.4g}")
        return self._decimal(rounded + 0, None, whole=True)

    def exact(self, value: float) -> str:
        """A value that the user gave, or must type, with no digit lost."""
        return self._decimal(value, "0.###", whole=True)

    def percent(self, value: float) -> str:
        return _percent(round(value, 3) + 0.0, self.locale)

    def points(self, value: float) -> str:
        """A difference of rates, in percentage points."""
        return self._fixed(100 * value, 1)

    def ratio(self, value: float) -> str:
        return self._fixed(value, 3)

    def bare_gap(self, value: float) -> str:
        return self.ratio(1 - value) if self.as_ratio else self.points(value)

    def gap(self, value: float) -> str:
        return self.bare_gap(value) if self.as_ratio else self.tr("{value:points} points", value=value)

    def gaps(self, ends: tuple[float | None, float | None]) -> str:
        """An interval, from its lower end as it is shown."""
        low, high = (self.format_field(each, "bare_gap") for each in ends[:: -1 if self.as_ratio else 1])
        return self.tr("{low} to {high}", low=low, high=high)

    def limit(self, value: float) -> str:
        if not self.as_ratio:
            return self.gap(value)
        return self.tr("a ratio of at least {ratio}", ratio=self.least_ratio(value))

    def least_ratio(self, limit: float) -> str:
        return self._decimal(round(1 - limit, 3), "0.00#")

    def money(self, value: float) -> str:
        return self._fixed(value, 0 if abs(value) >= 1000 else 2 if abs(value) >= 10 else 3)

    def chance(self, value: float) -> str:
        """A p-value."""
        return f"< {self._fixed(0.001, 3)}" if value < 0.001 else self._fixed(value, 3)

    def listed(self, values: tuple[Value, ...]) -> str:
        from babel.lists import format_list

        return format_list([self.format_field(value, "") for value in values], locale=self.locale)

    def quoted(self, values: tuple[Value, ...]) -> str:
        return self.listed(tuple(self.tr('"{text}"', text=value) for value in values))

    def _decimal(self, value: float, pattern: str | None, whole: bool = False) -> str:
        """A number in this language, by a pattern. With `whole`, no digit is cut to fit it."""
        from babel.numbers import format_decimal

        return format_decimal(value, pattern, locale=self.locale, decimal_quantization=not whole)

    def _fixed(self, value: float, digits: int) -> str:
        # Adding zero turns a rounded −0.0 into 0.0.
        return self._decimal(round(value, digits) + 0.0, f"#,##0.{'0' * digits}".rstrip("."))


@cache
def _percent(rounded: float, locale: Locale) -> str:
    """A rate as a percentage. Cached, since each move of the slider formats hundreds with few distinct values."""
    from babel.numbers import format_percent

    return format_percent(rounded, locale.percent_formats[None].pattern.replace("0", "0.0"), locale=locale)


ENGLISH = Translator("en")
ENGLISH_ON_SCREEN = Translator("en", on_screen=True)
