from dataclasses import replace

import pytest

from fairdesk.engine.base import Translator
from fairdesk.engine.report.build import build_report
from fairdesk.engine.study.profile import load_profile
from tests.engine.lender import results_of
from tests.engine.report.reports import project_of, words

US = ["2026-07804", "Fair Housing Act", "Cooley"]


@pytest.mark.parametrize(
    ("profile", "language", "phrases"),
    [
        ("us-ecoa", "en", [*US, "effects test", "21 July 2026", "proxy", "blind tilt", "not legal advice"]),
        ("us-ecoa", "fr", [*US, "21 juillet 2026", "ajustement aveugle", "pas un avis juridique"]),
        *((name, "en", ["2024/1689", "Annex III, point 5(b)", "high-risk"]) for name in ("eu", "france")),
        *((name, "fr", ["2024/1689", "annexe III", "à haut risque"]) for name in ("eu", "france")),
    ],
)
def test_the_report_gives_the_law_as_it_stands(profile, language, phrases):
    project = project_of(replace(results_of("audit"), profile=load_profile(profile)))
    text = words(build_report(project, Translator(language)).blocks)
    assert [phrase for phrase in phrases if phrase not in text] == []
