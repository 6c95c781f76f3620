import pytest

from tests.search.shelf import LEDGER, SIGNAL, shelve


@pytest.fixture
def library(space):
    """The workspace, with two issues in its library."""
    shelve(space, SIGNAL, LEDGER)
    return space
