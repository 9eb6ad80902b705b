import pytest

from tools.lowest_versions import ROOT, lowest_versions

PROJECT = """
[project]
dependencies = ["numpy>=2.0", "{second}"]
optional-dependencies = {{ cluster = ["distributed>=2025.1"], dev = ["ruff"] }}
"""


def test_each_library_that_the_product_runs_on_is_pinned_to_its_bound():
    pins = lowest_versions(PROJECT.format(second="PySide6-Essentials>=6.8.3"))
    assert pins == ["numpy==2.0", "PySide6-Essentials==6.8.3", "distributed==2025.1"]


def test_a_library_with_no_bound_is_named():
    with pytest.raises(SystemExit, match="no lower bound for shapely"):
        lowest_versions(PROJECT.format(second="shapely"))


def test_every_library_of_the_project_has_a_bound():
    assert all("==" in pin for pin in lowest_versions((ROOT / "pyproject.toml").read_text("utf-8")))
