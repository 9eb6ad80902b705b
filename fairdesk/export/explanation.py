"""One applicant's page for the file, and draft letter."""

from fairdesk.engine.base import Translator
from fairdesk.engine.deployment.explanation import Explanation
from fairdesk.export.docx_file import docx_bytes
from fairdesk.export.figures import picture_of, start_qt
from fairdesk.export.pdf import pdf_bytes
from fairdesk.plots.applicant import ApplicantChart
from fairdesk.plots.style import LIGHT

PAGE, LETTER = "explanation.pdf", "letter.docx"


def explanation_files(found: Explanation, translator: Translator) -> dict[str, bytes | None]:
    """With no letter to write, an earlier applicant's is to be removed. It draws, so needs Qt's main thread."""
    start_qt()
    chart = ApplicantChart(translator, LIGHT)
    figures = [picture_of(chart, "applicant", "", width=700)()] if chart.redraw(lambda: chart.explain(found)) else []
    chart.deleteLater()
    letter = docx_bytes(found.document(translator, letter=True)) if found.letter else None
    return {PAGE: pdf_bytes(found.document(translator, *figures)), LETTER: letter}
