"""The report as a PDF with bookmarks, or as pictures of its pages."""

import io
from collections.abc import Mapping

from pypdf import PdfWriter
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter

from fairdesk.engine.exhibits.document import TOP, Contents, Document
from fairdesk.export.figures import start_qt
from fairdesk.export.typesetting import DOTS, Strip, Typesetter, paginate
from fairdesk.version import __version__

Page = list[tuple[float, Strip]]
BELOW_THE_TEXT = 16


def pdf_bytes(document: Document) -> bytes:
    start_qt()
    buffer, pages = QBuffer(), _pages(document)
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(document.title)
    writer.setCreator(f"FairDesk {__version__}")
    writer.setResolution(72 * DOTS)
    writer.setPageSize(QPageSize(QSizeF(*document.paper), QPageSize.Unit.Point))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for place, page in enumerate(pages):
            if place:
                writer.newPage()
            _paint(painter, document, page)
    marked, content = PdfWriter(clone_from=io.BytesIO(bytes(buffer.data().data()))), io.BytesIO()
    for title, place in _section_pages(pages).items():
        marked.add_outline_item(title=title, page_number=place)
    marked.write(content)
    return content.getvalue()


def page_pictures(document: Document, width: int) -> list[QImage]:
    """The pages as pictures, `width` pixels wide. They are painted at twice that, or their plots would be jagged."""
    pictures, scale = [], 2 * width / document.paper.width
    for page in _pages(document):
        picture = QImage(2 * width, round(scale * document.paper.height), QImage.Format.Format_RGB32)
        picture.fill(0xFFFFFF)
        with QPainter(picture) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.scale(scale / DOTS, scale / DOTS)
            _paint(painter, document, page)
        pictures.append(picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation))
    return pictures


def _pages(document: Document) -> list[Page]:
    """The pages, with their footers. They are laid out twice, since the contents give page numbers."""
    typesetter = Typesetter()
    by_block = [None if isinstance(block, Contents) else typesetter.strips(block) for block in document.blocks]

    def laid_out(places: Mapping[str, int]) -> list[Page]:
        contents = [typesetter.entry(title, str(places.get(title, 0) + 1)) for title in document.sections]
        every = [x for strips in by_block for x in (contents if strips is None else strips)]
        return paginate(every, document.paper.room)

    pages = laid_out(_section_pages(laid_out({})))
    for number, page in enumerate(pages, 1):
        label = document.page_label.format(page=number, pages=len(pages))
        page.append((document.paper.room + BELOW_THE_TEXT, typesetter.footer(document.footer, label)))
    return pages


def _section_pages(pages: list[Page]) -> dict[str, int]:
    return {strip.section: place for place, page in enumerate(pages) for _, strip in page if strip.section}


def _paint(painter: QPainter, document: Document, page: Page) -> None:
    for top, strip in page:
        painter.save()
        painter.translate(document.paper.margin * DOTS, (TOP + top) * DOTS)
        for mark in strip.marks:
            mark(painter)
        painter.restore()
