import io
import re

import pytest
from babel.messages import Catalog, pofile

from tools.translations import CATALOGUES, faults, in_line, literals, read, source_templates


@pytest.mark.slow
def test_every_template_is_translated_with_its_own_fields():
    templates = source_templates()
    assert {"Page {page} of {pages}", "&File", "95% interval", "European Union"} <= templates.keys()
    assert [path.name for path in CATALOGUES] == ["fr.po"]
    assert list(faults(read(CATALOGUES[0]), templates)) == [], "run: python -m tools.translations"


def test_french_is_set_in_french_typography():
    def is_wrong(text):
        prose = re.sub(r'\["\{rule\}"\]|"fairdesk\[cluster\]"|tcp://\S+', "", text)
        unspaced = re.search(r"(?<!\u00a0)[:;?!%»]|«(?!\u00a0)", re.sub(r"\{[^{}]*\}", "x", prose))
        return unspaced or re.search(r"['\"]|\.\.\.|:points\} point", prose)

    assert [each.string for each in read(CATALOGUES[0]) if each.id and is_wrong(each.string)] == []


def test_no_french_sentence_gives_a_finding_in_english():
    english = re.compile(r"(?i)\b(material|inconclusive|measurable)\b(?![^{}]*\})")
    assert [each.string for each in read(CATALOGUES[0]) if each.id and english.search(each.string)] == []


@pytest.mark.parametrize(
    ("template", "translation", "fault"),
    [
        ("{n:row|rows}", "{n:ligne|lignes} {n::manque|manquent}", None),
        ("{gap:points} points", "{gap:points:point|points}", None),
        ("{n:count} of them", "{n:ligne|lignes}", None),
        ("Rows", "", "untranslated"),
        ("{file}", "{fichier}", "other fields"),
        ("{file}", "{file", "other fields"),
        ("{file}", "{file} {n::est|sont}", "other fields"),
        ("{gap:points}", "{gap:percent}", "other fields"),
        ("{n:row|rows}", "{n::ligne|lignes}", "other fields"),
        ("{n:row|rows}", "{n:a|b|c}", "other fields"),
        ("&File", "Fichier", "access key"),
    ],
)
def test_a_faulty_translation_is_found(template, translation, fault):
    catalogue = Catalog("fr")
    catalogue.add(template, translation)
    assert list(faults(catalogue, {template: []})) == ([f"{fault}: {template!r}"] if fault else [])


def test_an_update_keeps_translations_drops_the_stale_and_adds_the_new():
    catalogue, templates = Catalog("fr"), {"Rows": ["heading.rows"], "New": ["gui/desk.py"]}
    catalogue.add("Rows", "Lignes")
    catalogue.add("Gone", "Parti")
    assert list(faults(catalogue, templates)) == ["stale: 'Gone'", "untranslated: 'New'"]
    written = in_line(catalogue, templates)
    entries = [(each.id, each.string) for each in pofile.read_po(io.BytesIO(written)) if each.id]
    assert entries == [("New", ""), ("Rows", "Lignes")]
    assert b"Gone" not in written


def test_templates_are_found_however_tr_is_reached():
    code = 'tr("a" "b", n=self.voice.tr("c" if x else "d"))\nstr("no")\nvoice.tr(f"{e}")'
    assert set(literals(code)) == {(1, "ab"), (1, "c"), (1, "d"), (3, None)}
