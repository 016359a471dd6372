import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.neo4j_server", "tests.chromium", "tests.graph", "tests.speed"]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")

REAL_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_own_things(tmp_path_factory):
    """No test sees the user's server or home."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("NEOREC_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def real_data():
    """The folder of a real data set, which is not ours to ship."""

    def folder(name):
        if not (REAL_DATA / name).exists():
            pytest.skip(f"the real data set {name} is not in ../shared/data")
        return REAL_DATA / name

    return folder


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run `neorec` in this process, in an empty folder, and return how it ended."""
    from neorec.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["neorec", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        return subprocess.CompletedProcess(arguments, ended.value.code or 0, *capsys.readouterr())

    return run
