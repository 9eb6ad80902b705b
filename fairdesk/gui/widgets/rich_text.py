"""A read-only HTML view, and its escaped headings and paragraphs."""

from collections.abc import Iterable, Sequence
from html import escape

from PySide6.QtWidgets import QFrame, QTextBrowser

from fairdesk.engine.i18n import Translator, say
from fairdesk.engine.measure.findings import Finding
from fairdesk.gui.widgets.basic import text_colour

MIN_HEIGHT = 130


def heading(text: str) -> str:
    return f'<p style="margin: 9px 0 2px; font-weight: 600; font-size: large">{escape(text)}</p>'


def paragraph(text: str, tone: str = "") -> str:
    return f'<p style="margin: 4px 0{tone and f"; color: {text_colour(tone)}"}">{escape(text)}</p>'


def finding_paragraph(translator: Translator, text: str, finding: Finding | None) -> str:
    if finding is None:
        return paragraph(text)
    tag = f'<b style="color: {text_colour(finding)}">{escape(translator.render(say(f"finding.{finding}")).upper())}</b>'
    return f'<p style="margin: 4px 0">{tag} &nbsp;{escape(text)}</p>'


def fact_table(lines: Sequence[tuple[str, str]]) -> str:
    grey = text_colour("muted")
    cells = (
        f'<tr><td style="color: {grey}">{escape(name)}</td><td style="padding-left: 8px">{escape(value)}</td></tr>'
        for name, value in lines
    )
    return f'<table style="margin: 4px 0">{"".join(cells)}</table>'


class RichText(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self._html = ""
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTabChangesFocus(True)
        self.setMinimumHeight(MIN_HEIGHT)
        self.document().setDocumentMargin(10)

    def set_html(self, parts: Iterable[str]) -> None:
        """`parts` come from the functions above."""
        if (html := "".join(parts)) != self._html:
            self._html, scrolled = html, self.verticalScrollBar().value()
            self.setHtml(html)
            self.verticalScrollBar().setValue(scrolled)
