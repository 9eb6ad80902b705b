"""Colours and markers. The palette is Okabe and Ito's, which colour-blind people can tell apart, then Tol's."""

from dataclasses import dataclass

from PySide6.QtGui import QColor

from fairdesk.engine.audit.results import Groups
from fairdesk.engine.remedies.registry import METHODS
from fairdesk.engine.study.cells import UNKNOWN

PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8C7AD0", "#999933", "#AA4499", "#44AA99")
GREY = "#8A8A8A"
GLYPHS = {"o": "●", "s": "■", "t1": "▲", "d": "◆", "t": "▼", "t2": "▶", "t3": "◀", "+": "+", "star": "★"}
_SYMBOLS = tuple(GLYPHS)[:-1]


@dataclass(frozen=True)
class Theme:
    paper: str
    ink: str
    accent: str
    methods: tuple[str, ...]
    """A colour for each method, in their order. No group has any of them."""


_ON_LIGHT = "#0F766E", "#475569", "#8D8580", "#7A6238", "#8B2FD6", "#2547D0", "#0B87A8", "#C2255C", "#C2570C", "#2F8132"
LIGHT = Theme("#FFFFFF", "#202428", "#2547D0", _ON_LIGHT)
_ON_DARK = "#5EEAD4", "#94A3B8", "#A09892", "#CDB88F", "#CFA2FC", "#7C97FF", "#5CCBEA", "#FB7FA5", "#FBA75B", "#8FD67F"
DARK = Theme("#1E2124", "#E4E6E8", "#8FA8FF", _ON_DARK)


def colour_at(place: int) -> str:
    return PALETTE[place % len(PALETTE)]


def group_colour(groups: Groups, group: str) -> str:
    return GREY if group == UNKNOWN else colour_at(groups.names.index(group))


def group_style(groups: Groups, group: str) -> tuple[str, str]:
    """A colour and a marker. The two cycles differ in length, so that the pairs stay distinct."""
    return group_colour(groups, group), _SYMBOLS[groups.names.index(group) % len(_SYMBOLS)]


def method_colour(method: str, theme: Theme) -> str:
    return theme.methods[list(METHODS).index(method) % len(theme.methods)]


def faded(colour: str, opacity: float) -> QColor:
    paler = QColor(colour)
    paler.setAlphaF(opacity)
    return paler
