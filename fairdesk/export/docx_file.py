"""The report as a Word file, in named styles so that it can be edited."""

import io
import re
from datetime import UTC, datetime
from itertools import count
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_LINE_SPACING, WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph

from fairdesk.engine.exhibits import document as page
from fairdesk.engine.exhibits.document import (
    Document,
    Figure,
    ReportTable,
    Style,
    Text,
)
from fairdesk.engine.exhibits.layout import KEPT_WHOLE, column_widths, estimated_height, figure_size

LONGEST_PROPERTY = 255
_BOOKMARK = "section_{}"


def docx_bytes(document: Document) -> bytes:
    word = docx.Document()
    properties = word.core_properties
    properties.title, properties.language = document.title[:LONGEST_PROPERTY], document.language
    properties.author = properties.last_modified_by = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    styles = _set_styles(word, document.language)
    _set_page(word.sections[0], document, styles)
    new_page, sections = False, count()
    for block in document.blocks:
        if isinstance(block, Text):
            paragraph = _fill(word.add_paragraph(), block, styles)
            paragraph.paragraph_format.page_break_before = new_page or None
            paragraph.paragraph_format.keep_with_next = block.with_next or None
            if block.style == "section":
                place = next(sections)
                paragraph._p.insert(1, _element("bookmarkStart", id=place, name=_BOOKMARK.format(place)))
                paragraph._p.append(_element("bookmarkEnd", id=place))
        elif isinstance(block, page.Contents):
            for place, title in enumerate(document.sections):
                paragraph = _fill(word.add_paragraph(), Text(title), styles)
                runs = (run.element for run in paragraph.runs)
                paragraph._p.append(_element("hyperlink", *runs, anchor=_BOOKMARK.format(place)))
        elif isinstance(block, ReportTable):
            _add_table(word, block, styles)
        elif isinstance(block, Figure):
            _add_figure(word, block)
        new_page = isinstance(block, page.NewPage)
    content = io.BytesIO()
    word.save(content)
    return content.getvalue()


def _element(tag: str, *children: Any, **attributes: object) -> Any:
    element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    element.extend(children)
    return element


def _set_styles(word: Any, language: str) -> dict[Style, str]:
    """Define the styles and return their ids. Setting a style by name is slow in python-docx."""
    for tag in word.styles.element.xpath("//w:lang"):
        tag.set(qn("w:val"), {"en": "en-GB", "fr": "fr-FR"}.get(language, language))
    normal = word.styles["Normal"]
    normal.font.name, normal.font.size = page.FONT, Pt(page.TEXT_STYLES["body"].size)
    identifiers = {}
    for key, look in page.TEXT_STYLES.items():
        name = look.docx_name
        style = word.styles[name] if name in word.styles else word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
            inherited.getparent().remove(inherited)
        font, form = style.font, style.paragraph_format
        style.base_style, font.name = normal, page.CODE_FONT if key == "code" else page.FONT
        font.size, font.bold, font.italic = Pt(look.size), look.bold, key == "quote"
        font.color.rgb = RGBColor.from_string(look.colour)
        form.space_before, form.space_after, form.left_indent = Pt(look.before), Pt(look.after), Pt(look.indent)
        form.line_spacing, form.line_spacing_rule = Pt(look.leading), WD_LINE_SPACING.EXACTLY
        form.keep_with_next, form.widow_control = key in page.HEADINGS, True
        if key == "bullet":
            form.first_line_indent = Pt(-look.indent)
            form.tab_stops.add_tab_stop(Pt(look.indent))
        identifiers[key] = style.style_id
    word.styles["Footer"].paragraph_format.tab_stops.clear_all()
    return identifiers


def _set_page(section: Any, document: Document, styles: dict[Style, str]) -> None:
    section.page_width, section.page_height = map(Pt, document.paper)
    section.left_margin = section.right_margin = Pt(document.paper.margin)
    section.top_margin = Pt(page.TOP)
    section.bottom_margin, section.footer_distance = Pt(page.FOOT), Pt(page.FOOT / 2)
    footer = _fill(section.footer.paragraphs[0], Text(f"{document.footer}\t", "small"), styles)
    footer.paragraph_format.tab_stops.add_tab_stop(Pt(page.WIDTH), WD_TAB_ALIGNMENT.RIGHT)
    for part in re.split(r"(\{pages?\})", document.page_label):
        if field := {"{page}": "PAGE", "{pages}": "NUMPAGES"}.get(part):
            instruction = _element("instrText")
            instruction.text = field
            for mark in (_element("fldChar", fldCharType="begin"), instruction, _element("fldChar", fldCharType="end")):
                footer.add_run().element.append(mark)
        else:
            footer.add_run(part)


def _fill(paragraph: Any, text: Text, styles: dict[Style, str]) -> Any:
    paragraph._p.style = styles[text.style]
    return _add_runs(paragraph, text)


def _add_runs(paragraph: Any, text: Text) -> Any:
    # A line must not break after a minus sign, or the figure on the next would read as positive.
    first, *rest = [text.text] if text.style == "code" else re.split(r"(?<=.)-(?=\d)", text.text)
    runs = [paragraph.add_run(first), *map(paragraph.add_run, rest)]
    for run in runs[1:]:
        run.element.insert(0, _element("noBreakHyphen"))
    if text.style in ("cell", "grid", "figure") and (colour := page.FINDING_COLOURS.get(text.finding)):
        for run in runs:
            run.font.color.rgb = RGBColor.from_string(colour)
    return paragraph


def _add_table(word: Any, table: ReportTable, styles: dict[Style, str]) -> None:
    widths = [Pt(width) for width in column_widths(table)]
    grid = word.add_table(0, len(widths))
    grid.autofit = False
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    edges = (_element(edge, val="single", sz=4, color=page.RULE) for edge in ("bottom", "insideH"))
    pads = {"top": page.PAD_DOWN, "left": page.PAD_ACROSS, "bottom": page.PAD_DOWN, "right": page.PAD_ACROSS}
    # Word insists on the schema's order: indent, borders, layout, margins.
    layout = grid._tbl.tblPr.find(qn("w:tblLayout"))
    layout.addprevious(_element("tblInd", w=round(20 * page.PAD_ACROSS), type="dxa"))
    layout.addprevious(_element("tblBorders", *edges))
    margins = (_element(side, w=round(20 * pad), type="dxa") for side, pad in pads.items())
    layout.addnext(_element("tblCellMar", *margins))
    whole = estimated_height([table]) <= KEPT_WHOLE
    for place, line in enumerate((table.headings, *table.lines)):
        # Rows are built as XML, since python-docx searches for the place of each property that it sets.
        grid._tbl.append(row := _element("tr", row_properties := _element("trPr")))
        # Word cuts off a row that may not split and is taller than the page.
        if not place or max(len(cell.text) for cell in line) < 400:
            row_properties.append(_element("cantSplit"))
        if not place:
            row_properties.append(_element("tblHeader"))
        if table.to_sign and place:
            row.trHeight_val = Pt(page.SIGNING_ROOM)
        with_next = table.with_next if place == len(table.lines) else whole or place < 2
        for width, text, right_aligned in zip(widths, line, table.right_aligned, strict=True):
            shade = [] if place else [_element("shd", val="clear", color="auto", fill=page.SHADE)]
            form = [_element("keepNext")] if with_next else []
            form += [_element("jc", val="right")] if right_aligned else []
            paragraph = _element("p", _element("pPr", _element("pStyle", val=styles[text.style]), *form))
            cell_properties = _element("tcPr", _element("tcW", type="dxa", w=width.twips), *shade)
            row.append(_element("tc", cell_properties, paragraph))
            _add_runs(Paragraph(paragraph, grid), text)
    gap = word.add_paragraph().paragraph_format
    gap.space_after, gap.line_spacing = Pt(0), Pt(page.AFTER_TABLE)
    gap.keep_with_next = table.with_next or None


def _add_figure(word: Any, figure: Figure) -> None:
    paragraph = word.add_paragraph()
    paragraph.alignment, form = WD_ALIGN_PARAGRAPH.CENTER, paragraph.paragraph_format
    form.space_after, form.line_spacing = Pt(page.AFTER_TABLE), 1.0
    picture = paragraph.add_run().add_picture(io.BytesIO(figure.png), *map(Pt, figure_size(figure)))
    # LibreOffice otherwise pads the picture, which pushes it into the right margin.
    picture._inline.attrib.update({"distL": "0", "distR": "0"})
    picture._inline.docPr.set("descr", page.printable(figure.title))
