"""The glossary dialog."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTextBrowser, QVBoxLayout, QWidget

from fairdesk.engine.i18n import Translator, say
from fairdesk.engine.i18n.wording import WORDING


class Glossary(QDialog):
    def __init__(self, parent: QWidget, translator: Translator) -> None:
        super().__init__(parent)
        tr = translator.tr
        chapters = {
            "rate": tr("Rates"),
            "metric": tr("Gaps and ratios"),
            "finding": tr("Findings"),
            "criterion": tr("Criteria for a remedy"),
            "method": tr("Policies and methods"),
            "use": tr("Use of the attribute"),
        }
        parts = []
        for kind, title in chapters.items():
            parts.append(f"<h3>{escape(title)}</h3>")
            for key in WORDING:
                if key.startswith(f"{kind}.") and f"{key}.about" in WORDING:
                    term, about = (escape(translator.render(say(each))) for each in (key, f"{key}.about"))
                    parts.append(f"<p><b>{term}</b><br>{about}</p>")
        text = QTextBrowser()
        text.setHtml("".join(parts))
        QVBoxLayout(self).addWidget(text)
        self.setWindowTitle(tr("Terms"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(640, 600)
