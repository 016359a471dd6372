"""Jars by Maven coordinates: through `mvn` and its mirrors if it is installed, else directly.

`python -m neorec.localdb.maven VERSION` prints the pins of that Neo4j release.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from jgo.maven import Dependency, MavenContext, MvnResolver

from neorec import disk, progress
from neorec.certificates import certificate_problem
from neorec.errors import Unavailable
from neorec.localdb.release import SERVER, Release, sha256

BROWSER = "org.neo4j.client:neo4j-browser:jar:5.24.0"


def download(jars: list[str]) -> Iterator[tuple[str, Path]]:
    """Each jar with its file, which lasts until the iteration ends. Nothing is checked here."""
    with _repository() as context:
        wanted = [_dependency(context, jar) for jar in jars]
        if isinstance(context.resolver, MvnResolver):
            context.resolver.resolve(wanted)  # One run of mvn for all, in place of one each.
        with ThreadPoolExecutor(8) as pool:
            files = pool.map(lambda dependency: dependency.artifact.resolve(), wanted)
            yield from zip(jars, files, strict=True)


def pin(version: str) -> Release:
    """The server of that version, its dependencies and Browser, as the repository has them now."""
    with _repository() as context:
        roots, needed = context.resolver.resolve([_dependency(context, f"{SERVER}:jar:{version}")])
    jars = {BROWSER, *(_coordinates(each) for each in roots + needed if each.type == "jar")}
    return Release("".join(f"{sha256(file)} {jar}\n" for jar, file in download(sorted(jars))))


@contextmanager
def _repository() -> Iterator[MavenContext]:
    mvn = shutil.which("mvn")
    try:
        if mvn:
            yield MavenContext(MvnResolver(Path(mvn)), remote_repos={})
        else:
            # jgo trusts whatever file it finds, so it must never find an interrupted download.
            with tempfile.TemporaryDirectory(prefix="neorec-") as scratch:
                yield MavenContext(repo_cache=Path(scratch), timeout=60)
    except (OSError, RuntimeError) as error:
        progress.log.debug("%s", error)
        if "No space left on device" in str(error):
            raise disk.full("~/.m2" if mvn else tempfile.gettempdir()) from error
        settings = "Maven's settings.xml" if mvn else "your proxy settings"
        problem = certificate_problem(error) or (mvn and certificate_problem(_debug_output(mvn)))
        advice = problem or f"Check the network and {settings}."
        raise Unavailable(
            f"Neo4j could not be downloaded from the Maven repository. {advice} "
            "Or set NEO4J_URI to use a server of your own."
        ) from error


def _debug_output(mvn: str) -> str:
    """Only here does mvn say why it cannot reach a repository. Never log it: it has secrets."""
    command = [mvn, "--batch-mode", "--update-snapshots", "-X", "dependency:help"]
    with tempfile.TemporaryDirectory() as no_project:
        ended = subprocess.run(command, cwd=no_project, capture_output=True)
    return ended.stdout.decode(errors="replace")


def _dependency(context: MavenContext, jar: str) -> Dependency:
    group, name, packaging, *classifier, version = jar.split(":")
    component = context.project(group, name).at_version(version)
    return Dependency(component.artifact("".join(classifier), packaging), raw=True)


def _coordinates(jar: Dependency) -> str:
    return ":".join(filter(None, [jar.groupId, jar.artifactId, "jar", jar.classifier, jar.version]))


if __name__ == "__main__":
    print(pin(sys.argv[1]).pins, end="")
