from pathlib import Path

import pytest
from PySide6.QtGui import QFontInfo, QRawFont

import fairdesk
from fairdesk.engine.base.bundled import RESOURCES
from fairdesk.plots.typeface import use_typeface


def test_the_application_takes_the_typeface(qapp):
    use_typeface()
    assert QFontInfo(qapp.font()).family() == "Inter"


@pytest.mark.parametrize("weight", ["Regular", "Bold"])
def test_it_has_every_letter_and_sign_of_the_window_and_the_report(qapp, weight):
    font, source = QRawFont(str(RESOURCES / "fonts" / f"Inter-{weight}.otf"), 12), Path(fairdesk.__file__).parent
    files = [RESOURCES / "translations" / "fr.po"]
    files += [file for part in ("gui", "plots", "engine/report") for file in (source / part).rglob("*.py")]
    # The wide per cent sign is only ever read.
    used = {sign for file in files for sign in file.read_text("utf-8")} - {"\n", "％"}
    assert {sign for sign in used if not font.supportsCharacter(ord(sign))} == set()
