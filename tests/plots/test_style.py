import pytest

from fairdesk.engine.remedies.registry import METHODS
from fairdesk.plots.style import DARK, GREY, LIGHT, PALETTE, method_colour


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_no_method_has_the_colour_of_a_group_or_of_another_method(theme):
    colours = {method_colour(method, theme) for method in METHODS}
    assert len(colours) == len(METHODS)
    assert not colours & {*PALETTE, GREY}
