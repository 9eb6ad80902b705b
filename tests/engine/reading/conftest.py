import pytest

from fairdesk.engine.reading.loading import load_table
from fairdesk.engine.study.reading import ColumnSettings, Source


@pytest.fixture
def read(tmp_path):
    """Write a file and read it. `column` is laid out as the study's [column] section."""

    def write_and_read(content, name="loans.csv", column=None, strict=True, **source):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        settings = {title: ColumnSettings(**own) for title, own in (column or {}).items()}
        return load_table(Source(file=path, **source), settings, strict=strict)

    return write_and_read
