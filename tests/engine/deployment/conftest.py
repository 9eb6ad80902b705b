import pytest

from tests.engine.deployment import systems


@pytest.fixture(scope="module")
def by_postgresql():
    with systems.postgresql() as decide:
        yield decide
