"""The Docker files and the requirements, as far as they can be checked with no Docker engine."""

import os
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from neorec.localdb.release import Release

ROOT = Path(__file__).parents[1]
NEO4J = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())["services"]["neo4j"]


def test_compose_runs_the_pinned_release():
    assert NEO4J["image"] == f"neo4j:{Release.pinned().version}-community"


@pytest.mark.parametrize(("password", "starts"), [("top/secret", False), ("top $ecret*", True)])
def test_a_password_with_a_slash_is_refused_and_not_logged(tmp_path, password, starts):
    (tmp_path / "tini").write_text('#!/bin/sh\necho "started $*"\n')
    (tmp_path / "tini").chmod(0o755)
    command = [word.replace("$$", "$") for word in NEO4J["entrypoint"]]  # as Compose does
    environment = os.environ | {"PATH": str(tmp_path), "NEO4J_AUTH": f"neo4j/{password}"}
    ended = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (ended.returncode == 0, "started" in ended.stdout) == (starts, starts)
    assert ("with a slash" in ended.stderr) != starts
    assert "ecret" not in ended.stdout + ended.stderr


def test_the_image_can_draw_a_map():
    [install] = [x for x in (ROOT / "docker/Dockerfile").read_text().splitlines() if "pip" in x]
    assert "analysis" in install


@pytest.mark.parametrize(("processor", "held_back"), [("x86_64", True), ("arm64", False)])
def test_intel_macs_get_the_last_numba_with_a_wheel(processor, held_back):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    mac = {"sys_platform": "darwin", "platform_machine": processor}
    bounds = [
        needed.specifier
        for needed in map(Requirement, project["dependencies"])
        if needed.name == "numba" and (not needed.marker or needed.marker.evaluate(mac))
    ]
    assert all("0.62.1" in bound for bound in bounds)
    assert any("0.63" not in bound for bound in bounds) == held_back
