"""Colours and markers. The palette is Okabe and Ito's, which colour-blind people can tell apart, then Tol's."""

from dataclasses import dataclass

from PySide6.QtGui import QColor

from fairdesk.engine.audit.results import Groups
from fairdesk.engine.remedies.registry import METHODS
from fairdesk.engine.study.cells import UNKNOWN

PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8C7AD0", "#999933", "#AA4499", "#44AA99")
GREY = "#8A8A8A"
GLYPHS = {"o": "●", "s": "■", "t1": "▲", "d": "◆", "t": "▼", "t2": "▶", "t3": "◀", "+": "✚", "x": "✖", "star": "★"}
_SYMBOLS = tuple(GLYPHS)[:-2]


@dataclass(frozen=True)
class Theme:
    paper: str
    ink: str
    accent: str
    methods: tuple[str, ...]
    """A colour for each method, in their order. No group has any of them."""


LIGHT = Theme(
    "#FFFFFF",
    "#202428",
    "#2547D0",
    ("#134E4A", "#475569", "#A8A29E", "#78716C", "#7E22CE", "#2547D0", "#0B1F66", "#9F1239", "#78350F", "#365314"),
)
DARK = Theme(
    "#1E2124",
    "#E4E6E8",
    "#8FA8FF",
    ("#5EEAD4", "#94A3B8", "#78716C", "#A8A29E", "#D8B4FE", "#6F8DFF", "#C7D2FE", "#FB7185", "#D6B28C", "#BEF264"),
)


def colour_at(place: int) -> str:
    return PALETTE[place % len(PALETTE)]


def group_colour(groups: Groups, group: str) -> str:
    return GREY if group == UNKNOWN else colour_at(groups.names.index(group))


def group_style(groups: Groups, group: str) -> tuple[str, str]:
    """A colour and a marker. The two cycles differ in length, so that the pairs stay distinct."""
    return group_colour(groups, group), _SYMBOLS[groups.names.index(group) % len(_SYMBOLS)]


def method_style(method: str, theme: Theme) -> tuple[str, str]:
    """A colour and a marker. Every baseline is a star."""
    if method not in METHODS:
        return theme.ink, "star"
    place = list(METHODS).index(method)
    return theme.methods[place % len(theme.methods)], _SYMBOLS[(place - 1) % len(_SYMBOLS)]


def faded(colour: str, opacity: float) -> QColor:
    paler = QColor(colour)
    paler.setAlphaF(opacity)
    return paler
