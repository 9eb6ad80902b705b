import pytest

from fairdesk.engine.remedies.registry import METHODS
from fairdesk.plots.style import DARK, GREY, LIGHT, PALETTE, method_style


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_no_method_has_the_colour_of_a_group_or_of_another_method(theme):
    colours = {method_style(method, theme)[0] for method in METHODS}
    assert len(colours) == len(METHODS)
    assert not colours & {*PALETTE, GREY}
