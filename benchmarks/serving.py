"""Live answers, beside the bare query for one user's history.

    python -m benchmarks.serving prepare HOME --data ml-1m [--released FOLDER]
    python -m benchmarks.serving python HOME [--no-peers]
    python -m benchmarks.serving http HOME
    python -m benchmarks.serving one-off HOME --released FOLDER
    python -m benchmarks.serving soak HOME

HOME is a NEOREC_HOME with a managed database. `python` and `http` work on any that is scored, such
as one with the generated graph of twenty million (add `--genre "Genre 1"`). FOLDER holds the
package of release 0.1.0.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import sparse

import neorec
from benchmarks import baselines, serving_http
from benchmarks.serving_http import RULES, bare_history, some_users
from neorec.graph import Graph

ONE_OFFS = 9


def command(*arguments: object, released: Path | None = None) -> None:
    """Run today's `neorec`, or the released one."""
    folder = released or Path(__file__).parents[1]
    words = [sys.executable, "-m", "neorec", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(folder)}
    subprocess.run(words, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)


def prepare(graph: Graph, given: argparse.Namespace) -> None:
    """The release scores first, so that both versions can answer from one database."""
    command("load", given.data)
    if given.released:
        command("score", "-m", "lplus", released=given.released)
    command("score", "-m", "blend")


def from_python(graph: Graph, given: argparse.Namespace) -> None:
    users, film = (
        some_users(graph, given.users),
        graph.recommend(some_users(graph, 1)[0])[0]["movie"],
    )
    contenders: dict[str, Callable[[str], object]] = {
        "The bare history query": lambda user: bare_history(graph, user),
        "A filtered, explained top 10": lambda user: graph.recommend(user, **RULES),
        "The same during a visit": lambda user: graph.recommend(user, visit=film, **RULES),
        "`explain`": lambda user: graph.explain(user, film),
    }
    if not given.no_peers:
        contenders["History query, then implicit's ALS: no filter or reason"] = _implicit(graph)
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(given.warm_up):  # The JVM compiles what runs often.
        for user in users:
            bare_history(graph, user), graph.recommend(user, **RULES)
    for user in users[:20]:
        for ask in contenders.values():
            ask(user)
    for batch in np.array_split(np.array(users, object), 10):  # They take turns.
        for name, ask in contenders.items():
            times[name] += [_seconds(ask, user) for user in batch]
    if not given.no_peers:
        times["The co-rating query, for 5 users"] = [
            _seconds(graph.session.run, baselines.CO_RATING, {"user": user}) for user in users[:5]
        ]
    times["`audience`, 3 times"] = [_seconds(graph.audience, film) for _ in range(3)]
    bare = np.median(times["The bare history query"])
    print("| Request | Median | In history queries | 99th percentile | In history queries |")
    for name, seconds in times.items():
        cells = [f"{1e3 * x:.2f} ms | {x / bare:.1f}" for x in np.percentile(seconds, [50, 99])]
        print(f"| {name} | {' | '.join(cells)} |")


def _implicit(graph: Graph) -> Callable[[str], object]:
    """implicit with `recalculate_user`, which also needs the history as it is now."""
    from implicit.als import AlternatingLeastSquares
    from threadpoolctl import threadpool_limits

    data = graph.export(ratings=False, timestamps=False)
    position = {id: i for i, id in enumerate(data.movies[:].tolist())}
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors=64, iterations=3, random_state=0)
        model.fit(sparse.csr_matrix(data.edges, dtype=np.float32), show_progress=False)

    def ask(user: str) -> object:
        movies = [position[id] for id in bare_history(graph, user)[0]]
        cells = np.ones(len(movies), np.float32), movies, [0, len(movies)]
        return model.recommend(
            0, sparse.csr_matrix(cells, (1, len(position))), recalculate_user=True
        )

    return ask


def one_off(graph: Graph, given: argparse.Namespace) -> None:
    versions = {"today": None, "0.1.0": given.released}
    times: dict[str, list[float]] = {name: [] for name in versions}
    for user in some_users(graph, ONE_OFFS + 1):
        for name, folder in versions.items():
            times[name].append(_seconds(command, "recommend", user, released=folder))
    for name, seconds in times.items():
        print(f"`neorec recommend USER`, {name}: {np.median(seconds[1:]):.3f} s")


def _seconds(work: Callable, *arguments: object, **keywords: object) -> float:
    started = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - started


def main() -> None:
    parts = {"prepare": prepare, "python": from_python, "one-off": one_off}
    parts |= {"http": serving_http.throughput, "soak": serving_http.soak}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("home", type=Path)
    parser.add_argument("--data", type=Path, help="what `prepare` loads")
    parser.add_argument("--released", type=Path)
    parser.add_argument("--users", type=int, default=1000)
    parser.add_argument("--warm-up", type=int, default=3, help="untimed rounds")
    parser.add_argument("--genre", default=RULES["genre"], help="the one that lists are cut to")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--seconds", type=int, help="of each wrk run: 10, and 600 for the soak")
    parser.add_argument("--connections", type=int, default=8)
    parser.add_argument("--workers", type=int, default=1)
    given = parser.parse_args()
    RULES["genre"] = given.genre
    os.environ["NEOREC_HOME"] = str(given.home.resolve())
    os.environ.pop("NEO4J_URI", None)
    with neorec.connect() as graph:
        for part in given.parts:
            parts[part](graph, given)


if __name__ == "__main__":
    main()
