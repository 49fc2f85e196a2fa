import pytest

from tests.harness.farmland import Agency


@pytest.fixture
def empty(db):
    return Agency("agency")


@pytest.fixture
def agency(empty):
    return empty.scored()
