import sys
from typing import NamedTuple

import pytest

from taxorule.cli.main import main
from taxorule.dsl import Tagger
from taxorule.dsl.native.jit import stop_interpreting
from tests.folders import write_folder


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAXORULE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _compiled_kernels():
    stop_interpreting()


@pytest.fixture
def taxorule(monkeypatch, capfd):
    """Runs the command line in this process. An exception that escapes would be a user's traceback."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["taxorule", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Run(stop.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture
def load(tmp_path_factory):
    """Makes a Tagger from the texts of a folder's files."""
    return lambda rules, **files: Tagger.load(write_folder(tmp_path_factory.mktemp("rules"), rules, **files))
