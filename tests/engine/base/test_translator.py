import re

import pytest

from fairdesk.engine.base import ENGLISH, Translator, say
from fairdesk.engine.base.bundled import RESOURCES
from fairdesk.engine.exhibits.gap_units import GapUnit

FRENCH = Translator("fr")


@pytest.mark.parametrize(
    ("message", "english", "french"),
    [
        (say("as.percent", value=0.12345), "12.3%", "12,3\u00a0%"),
        (say("as.count", value=1234567), "1,234,567", "1\u202f234\u202f567"),
        (say("as.points", value=-0.0001), "0.0 points", "0,0\u00a0point"),
        (say("as.points", value=0.019), "1.9 points", "1,9\u00a0point"),
        (say("as.points", value=0.0196), "2.0 points", "2,0\u00a0points"),
        (say("as.points", value=-0.05), "-5.0 points", "-5,0\u00a0points"),
        (say("as.points", value=0.01), "1.0 points", "1,0\u00a0point"),
        (say("values.more", count=0), "0 other values", "0\u00a0autre valeur"),
        (say("values.more", count=1.01), "1 other value", "1\u00a0autre valeur"),
        (say("values.more", count=1001), "1,001 other values", "1\u202f001\u00a0autres valeurs"),
        (say("report.list", items=("{a}", "b")), '"{a}" and "b"', "«\u00a0{a}\u00a0» et «\u00a0b\u00a0»"),
        (say("as.reference", group="unknown"), "unknown (reference)", "inconnu (référence)"),
        (say("as.reference", group="Cancel"), "Cancel (reference)", "Cancel (référence)"),
        (say("task.reading", file="unknown"), "Reading unknown", "Lecture de unknown"),
    ],
)
def test_each_language_has_its_own_numbers_plurals_and_quotes(message, english, french):
    assert (ENGLISH.render(message), FRENCH.render(message)) == (english, french)


def test_a_gap_in_any_unit_is_singular_under_two_in_french():
    gaps = GapUnit("points", 100).words(0.014), GapUnit("bp", 100).words(-0.0194), GapUnit("bp", 100).words(0.0196)
    assert [ENGLISH.render(each) for each in gaps] == ["1.4 points", "-1.9 basis points", "2.0 basis points"]
    assert [FRENCH.render(each) for each in gaps] == [
        "1,4\u00a0point",
        "-1,9\u00a0point de base",
        "2,0\u00a0points de base",
    ]


def test_no_french_template_fixes_the_plural_of_points_after_a_figure():
    catalogue = (RESOURCES / "translations" / "fr.po").read_text("utf-8")
    assert re.findall(r"^msgstr .*\}\spoints?\b.*", catalogue, re.MULTILINE) == []


def test_a_word_agrees_with_a_figure_that_stands_elsewhere():
    assert [ENGLISH.format("{n:count} of 9 {n::is|are}", n=n) for n in (1, 2)] == ["1 of 9 is", "2 of 9 are"]


def test_text_that_the_catalogue_lacks_stays_as_it_is():
    assert [FRENCH.translated(text) for text in ("", "Our {own} rules")] == ["", "Our {own} rules"]
