import pytest

from fairdesk.engine.base import FairDeskError
from fairdesk.engine.study import load_study
from fairdesk.engine.study.profile import load_profile

NESTED = {
    "lists": "title = " + "[" * 5000 + "]" * 5000,
    "lists that parse": "title = " + "[" * 300 + "]" * 300,
    "tables": "title = " + "{a = " * 5000 + "1" + "}" * 5000,
    "dots": "[" + ".".join(["title"] * 900) + "]",
}


@pytest.mark.parametrize("name", NESTED)
@pytest.mark.parametrize("load", [load_study, load_profile])
def test_deep_nesting_is_refused(tmp_path, load, name):
    (path := tmp_path / "deep.toml").write_text(NESTED[name])
    with pytest.raises(FairDeskError, match="nested more than 20 deep"):
        load(str(path))


def test_a_number_of_thousands_of_digits_is_refused(tmp_path):
    (path := tmp_path / "long.toml").write_text("seed = " + "9" * 5000)
    with pytest.raises(FairDeskError, match="not a valid study file"):
        load_study(path)
