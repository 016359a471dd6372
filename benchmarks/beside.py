"""An application's writes and reads, beside repeated runs of `neorec score`.

    python -m benchmarks.beside [--writes 5000] [--reads 20000]

Nothing is retried. The runs alternate between two settings of one method, and a read is torn
unless it equals the list of one of them. The ratings that the application writes are too low to be
learned from, and belong to users whose lists are not read, so there are only these two lists.
"""

import argparse
import itertools
import random
import re
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import neo4j

import neorec
from benchmarks.race import scratch_server
from neorec.database import tour
from neorec.graph import Graph

METHOD = "cosine"
SETTINGS = ({"variety": 0.0}, {"variety": 0.7})
RATE = """
MATCH (u:User {userId: $user}), (m:Movie {movieId: $movie})
MERGE (u)-[r:RATED]->(m) ON CREATE SET r.extra = true
SET r.rating = CASE WHEN r.extra THEN 0.5 ELSE r.rating END
"""
BARE = """
MATCH (:User {userId: $user})-[s:SCORE {method: $method}]->(m:Movie)
RETURN s.rank AS rank, m.movieId AS movie, s.score AS score ORDER BY rank LIMIT 10
"""

Reader = Callable[[str], list[dict]]


@dataclass
class Outcome:
    runs: int = 0
    failed_writes: int = 0
    write_seconds: list[float] = field(default_factory=list)
    torn: Counter = field(default_factory=Counter)


def readers(graph: Graph) -> dict[str, Reader]:
    """Each way of reading that neorec ships, and the bare query that shows that lists do tear."""
    readme = (Path(__file__).parents[1] / "README.md").read_text("utf-8")
    pasted = {
        "02-top.cypher": tour.find("top").pasteable,
        "README": re.findall(r"```cypher\n(.*?)```", readme, re.S)[0],
        "bare Cypher, not shipped": BARE,
    }

    def cypher(text: str) -> Reader:
        text = text.replace("'42'", "$user").replace("'blend'", "$method")
        return lambda user: graph.session.run(text, {"user": user, "method": METHOD})

    return {
        "graph.recommend": lambda user: graph.recommend(user, method=METHOD),
        "graph.query": lambda user: graph.query("top", userId=user, method=METHOD),
    } | {name: cypher(text) for name, text in pasted.items()}


def measure(graph: Graph, data: neorec.Dataset, writes: int, reads: int) -> Outcome:
    """`reads` is the count for each reader. The graph must be empty."""
    graph.load(data)
    users, movies = list(data.users[:]), list(data.movies[:])
    reading, writing = users[::2], users[1::2]
    ways, outcome, done = readers(graph), Outcome(), threading.Event()
    whole: dict[tuple[str, str], list] = {key: [] for key in itertools.product(ways, reading)}
    for settings in SETTINGS:
        graph.score(METHOD, min_rating=1, **settings)
        for (way, user), lists in whole.items():
            lists.append(ways[way](user))

    def score() -> None:
        address = graph.session.address
        with neorec.connect(address.uri, address.username, address.password) as own:
            for settings in itertools.takewhile(
                lambda _: not done.is_set(), itertools.cycle(SETTINGS)
            ):
                own.score(METHOD, min_rating=1, **settings)
                outcome.runs += 1

    def write() -> None:
        chance = random.Random(0)
        with graph.session.connection() as connection:
            for _ in range(writes):
                started, user = time.perf_counter(), chance.choice(writing)
                try:
                    connection.run(RATE, user=user, movie=chance.choice(movies)).consume()
                except neo4j.exceptions.Neo4jError:
                    outcome.failed_writes += 1
                outcome.write_seconds.append(time.perf_counter() - started)

    def read(way: str) -> None:
        for user in random.Random(way).choices(reading, k=reads):
            outcome.torn[way] += ways[way](user) not in whole[way, user]

    with ThreadPoolExecutor(len(ways) + 2) as pool:
        scoring = pool.submit(score)
        try:
            for task in [pool.submit(write), *(pool.submit(read, way) for way in ways)]:
                task.result()
        finally:
            done.set()
        scoring.result()
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writes", type=int, default=5_000)
    parser.add_argument("--reads", type=int, default=20_000)
    arguments = parser.parse_args()
    with scratch_server() as (_, graph):
        outcome = measure(graph, neorec.read("demo"), arguments.writes, arguments.reads)
    print(f"Beside {outcome.runs:,} runs of score:")
    print(f"{outcome.failed_writes:,} of {arguments.writes:,} writes failed.")
    for way, torn in outcome.torn.items():
        print(f"{torn:,} of {arguments.reads:,} reads were torn: {way}")


if __name__ == "__main__":
    main()
