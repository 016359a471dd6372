import json

import pytest

import neorec
from tests.graph import empty

RUNS = "MATCH (run:ScoreRun) RETURN run.run AS run, run.method AS method ORDER BY run, method"


@pytest.fixture(scope="session")
def _last_demo(tmp_path_factory):
    return {"home": tmp_path_factory.mktemp("demo"), "runs": None}


@pytest.fixture
def demo(neo4j_server, _last_demo, cli, monkeypatch):
    """The graph as `neorec demo` leaves it, made anew only if another test has replaced it.

    What a test adds must carry `scratch: true`, and is then deleted after it.
    """
    for name in ("uri", "username", "password", "database"):
        monkeypatch.setenv(f"NEO4J_{name.upper()}", getattr(neo4j_server, name))
    monkeypatch.setenv("NEOREC_HOME", str(_last_demo["home"]))
    with neorec.connect() as graph:
        if graph.session.run(RUNS) != _last_demo["runs"]:
            empty(graph)
            ended = cli("demo")
            assert ended.returncode == 0, ended.stderr
            _last_demo["runs"] = graph.session.run(RUNS)
        yield graph
        graph.session.run("MATCH ()-[r {scratch: true}]->() DELETE r")
        graph.session.run("MATCH (n {scratch: true}) DETACH DELETE n")


@pytest.fixture
def rows(cli):
    """The JSON that a command prints, which must succeed."""

    def run(*arguments):
        ended = cli(*arguments, "--format", "json")
        assert ended.returncode == 0, ended.stderr
        return json.loads(ended.stdout)

    return run


@pytest.fixture
def rate(demo):
    """Write ratings as an application would, for a user who may be new."""

    def write(user, movies=(), stars=5):
        demo.session.run(
            "MERGE (u:User {userId: $user}) ON CREATE SET u.scratch = true "
            "WITH u UNWIND $movies AS id MATCH (m:Movie {movieId: id}) "
            "CREATE (u)-[:RATED {rating: $stars, scratch: true}]->(m)",
            {"user": user, "movies": list(movies), "stars": stars},
        )

    return write


@pytest.fixture
def no_model(demo, tmp_path, monkeypatch):
    """Another machine: the same graph, and no saved model."""
    monkeypatch.setenv("NEOREC_HOME", str(tmp_path / "elsewhere"))


@pytest.fixture(scope="session")
def sample():
    return neorec.read("demo")
