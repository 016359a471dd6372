"""The races on a real Neo4j."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import neorec
from benchmarks import baselines, database_in, database_out
from benchmarks.race import Race, run_module
from neorec.database import tour
from neorec.graph import Graph
from neorec.localdb import Server

METHODS = "lplus", "commute", "bpr"
SCORES = "MATCH (:User)-[s:SCORE {method: 'lplus'}]->() RETURN count(s) AS n, sum(s.score) AS sum"


def load(folder: Path, server: Server, graph: Graph) -> Race:
    data = neorec.read(folder)
    frames = database_in.tables(data)
    database_in.write_csv(data, server.folder / "import")

    def load_csv() -> None:
        with graph.session.connection() as connection:
            baselines.load_csv(connection)

    def check(*_: object) -> None:
        """Every loader but the floor is checked as it is cleared away."""

    def reset() -> None:
        if graph.session.run("MATCH (m:Movie) RETURN count(m.title) AS n")[0]["n"]:
            database_in.check_loaded(graph, data)
        database_in.reset(graph)

    merge = partial(database_in.load_unwind_merge, graph, frames)
    peers = {"`LOAD CSV`": load_csv, "`UNWIND ... MERGE`": merge}
    floor = partial(database_in.load_floor, graph, data)
    return Race("Load", partial(graph.load, data), peers, check, floor, reset)


def export(folder: Path, server: Server, graph: Graph) -> Race:
    _ensure_loaded(folder, graph)
    wanted = {"ratings": True, "timestamps": False}
    return Race(
        "Export",
        partial(graph.export, **wanted),
        {"a row per relationship into pandas": partial(database_in.export_rows, graph, **wanted)},
        lambda data, rows: database_in.check_exported(rows, data),
        partial(database_in.export_floor, graph, **wanted),
    )


def write_back(folder: Path, server: Server, graph: Graph) -> Race:
    _ensure_loaded(folder, graph)
    case = database_out.prepare(graph, graph.export())
    return Race(
        "Write-back over earlier scores",
        partial(database_out.ours, graph, case),
        {"`UNWIND ... MERGE`, then removal": partial(database_out.peer, graph, case)},
        lambda *_: database_out.check(graph, case),
        partial(database_out.floor, graph, case),
        partial(database_out.reset, graph, case),
    )


def whole_job(folder: Path, server: Server, graph: Graph) -> Race:
    totals, process = [], partial(run_module, server)

    def ours() -> int:
        chosen = [word for method in METHODS for word in ("-m", method)]
        return max(process("neorec", "load", folder), process("neorec", "score", *chosen))

    def reset() -> None:
        totals.extend(row["sum"] for row in graph.session.run(SCORES) if row["n"])
        database_in.reset(graph)

    def check(*_: object) -> None:
        np.testing.assert_allclose(totals, graph.session.run(SCORES)[0]["sum"], rtol=1e-6)

    database_in.reset(graph)
    script = partial(process, "benchmarks.plain_script", folder, server.folder / "import")
    step, peers = "`load` + `score`, as processes", {"a plain script of these baselines": script}
    return Race(step, ours, peers, check, reset=reset, whole_processes=True)


def one_list(folder: Path, server: Server, graph: Graph) -> Race:
    _ensure_loaded(folder, graph)
    data = graph.export()
    graph.publish(neorec.fit("lplus", data), similar=False)
    sample = data.users[np.random.default_rng(0).permutation(len(data.users))]

    def stored(user: str) -> list:
        return graph.session.run(
            tour.find("top").bound, {"userId": user, "method": "lplus", "k": 10}
        )

    for user in sample[-2000:]:  # the JVM compiles what runs often; the peer's one run is enough
        stored(user)

    def for_ten(query: Callable[[str], list]) -> Callable[[], list]:
        return lambda: [len(query(user)) for user in sample[:10]]

    def check(ours: list, theirs: list) -> None:
        assert ours == theirs == [10] * 10

    co_rating = for_ten(lambda user: graph.session.run(baselines.CO_RATING, {"user": user}))
    step = "One user's top 10 in Cypher, for ten users"
    return Race(step, for_ten(stored), {"the co-rating query": co_rating}, check)


def _ensure_loaded(folder: Path, graph: Graph) -> None:
    if graph.holds_other_data(data := neorec.read(folder)):
        database_in.reset(graph)
    graph.load(data)


RACES = {race.__name__: race for race in (load, export, write_back, one_list, whole_job)}
