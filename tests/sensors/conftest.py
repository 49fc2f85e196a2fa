import pytest

from tests.harness.agency import Agency


@pytest.fixture
def empty(db):
    return Agency("agency")
