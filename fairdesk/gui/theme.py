"""The window's colours, in light and dark. It is used before the start page, and so keeps off the `Qt` namespace."""

from functools import cache
from string import Template
from typing import NamedTuple

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from fairdesk.engine.base.bundled import RESOURCES

Role = QPalette.ColorRole
APPEARANCES = ("system", "light", "dark")


class Colours(NamedTuple):
    side: str
    paper: str
    stripe: str
    line: str
    ink: str
    muted: str
    accent: str
    on_accent: str
    tint: str


LIGHT = Colours("#F4F5F8", "#FFFFFF", "#F8F9FB", "#DDE1E7", "#202428", "#5A6068", "#2547D0", "#FFFFFF", "#E9EDFC")
DARK = Colours("#16181B", "#1E2124", "#24282C", "#3A4047", "#E4E6E8", "#B0B5BB", "#8FA8FF", "#10142B", "#2A3252")


def is_dark() -> bool:
    return QApplication.palette().color(Role.Window).lightness() < 128


def colours() -> Colours:
    return DARK if is_dark() else LIGHT


@cache
def system_was_dark() -> bool:
    """Whether the system was dark at start-up, before any palette of ours hid its own."""
    return is_dark()


def apply_theme(dark: bool) -> None:
    own = DARK if dark else LIGHT
    palette = QPalette(QColor(own.stripe if dark else own.paper), QColor(own.side))
    by_colour = {
        own.paper: (Role.Base, Role.ToolTipBase),
        own.stripe: (Role.AlternateBase,),
        own.line: (Role.Mid,),
        own.ink: (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText),
        own.muted: (Role.PlaceholderText,),
        own.accent: (Role.Highlight, Role.Accent, Role.Link),
    }
    for colour, roles in (*by_colour.items(), (own.on_accent, (Role.HighlightedText,))):
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#8A9099"))
    QApplication.setPalette(palette)
    # Fusion outlines a box in a darker shade of the window, which cannot be seen in the dark.
    palette.setColor(Role.Base, QColor(own.line if dark else own.paper))
    QApplication.setPalette(palette, "QCheckBox")  # type: ignore[arg-type]


def button_style(primary: bool = False) -> str:
    own = colours()
    fill, ink, edge = (own.accent, own.on_accent, own.accent) if primary else (own.paper, own.ink, own.line)
    return (
        f"QPushButton {{ background: {fill}; color: {ink}; border: 1px solid {edge}; border-radius: 6px; "
        f"padding: 6px 14px; font-weight: {600 if primary else 400} }}"
        f"QPushButton:hover, QPushButton:focus {{ border-color: {own.ink if primary else own.accent} }}"
        f"QPushButton:checked {{ background: {own.tint}; color: {own.accent}; border-color: {own.accent} }}"
        f"QPushButton:disabled {{ background: {own.side}; color: #8A9099; border-color: {own.line} }}"
    )


def field_style() -> str:
    """The style sheet of the fields, plain buttons, lists and scroll bars of an open study."""
    sheet = Template((RESOURCES / "fields.qss").read_text("utf-8"))
    return sheet.substitute(colours()._asdict(), arrow=(RESOURCES / "arrow.png").as_posix())


def tab_style(level: int) -> str:
    """A tab bar's style sheet. Level 0 is the steps of the work, 1 a step's pages, and 2 a page's topics."""
    own = colours()
    shape = {
        0: "padding: 9px 13px 7px; font-weight: 600; border-bottom: 3px solid transparent",
        1: "padding: 4px 11px; margin-right: 4px; border-radius: 10px",
        2: "padding: 4px 9px; border-bottom: 2px solid transparent",
    }[level]
    selected = f"background: {own.tint}" if level == 1 else f"border-bottom-color: {own.accent}"
    return (
        f"QTabBar::tab {{ background: transparent; color: {own.muted}; border: none; {shape} }}"
        f"QTabBar::tab:hover {{ color: {own.ink} }} QTabBar::tab:selected {{ color: {own.accent}; {selected} }}"
    )
