import pytest

from fairdesk.engine.base import FairDeskError
from fairdesk.engine.study.parsing import read_toml


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("value", ["défaut", "65\u00a0850 €", "25–34"])
def test_a_study_reads_alike_in_each_encoding_whichever_it_sets_for_its_data(tmp_path, encoding, value):
    (path := tmp_path / "study.toml").write_text(f'encoding = "cp1252"\nvalue = "{value}"\n', encoding)
    assert read_toml(path)["value"] == value


@pytest.mark.parametrize("value", ["≥65", "€ zone", "Жен", "ذكر", "女"])
def test_valid_utf8_is_never_taken_for_windows_1252(tmp_path, value):
    (path := tmp_path / "study.toml").write_text(f'[[attribute]]\ncolumn = "age"\nreference = "{value}"\n', "utf-8")
    assert read_toml(path)["attribute"][0]["reference"] == value


def test_a_study_that_is_not_text_is_refused(tmp_path):
    (path := tmp_path / "study.toml").write_bytes(b"\x81\x8d\x8f")
    with pytest.raises(FairDeskError, match="not text in UTF-8"):
        read_toml(path)
