import pytest
from support.nim import Nim, NimFamily

from bluffsolve.analysis.families import registry


@pytest.fixture(scope="module")
def fifth_family():
    registry.register(Nim, NimFamily())
    yield
    del registry.GAMES[Nim.name], registry.FAMILIES[Nim]
