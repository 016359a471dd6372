"""The export along a path, beside the one-hop export of the same events.

    python -m benchmarks.paths RATINGS [--basket 10] [--rounds 5]

It loads RATINGS into a server of its own, and copies each user's ratings into orders of `basket`
lines: (:User)-[:PURCHASED]->(:Order {timestamp})-[:ORDERS {rating}]->(:Movie).
"""

import argparse
import time
from collections import defaultdict
from statistics import median

import numpy as np

import neorec
from benchmarks.race import scratch_server
from neorec.graph import Graph

ORDERS = """
MATCH (u:User)
CALL (u) {
  MATCH (u)-[r:RATED]->(m)
  WITH u, collect([r, m]) AS lines
  UNWIND range(0, size(lines) - 1, $basket) AS first
  CREATE (u)-[:PURCHASED]->(o:Order {timestamp: lines[first][0].timestamp})
  WITH o, lines[first..first + $basket] AS basket
  UNWIND basket AS line
  WITH o, line[0] AS r, line[1] AS m
  CREATE (o)-[:ORDERS {rating: r.rating}]->(m)
} IN TRANSACTIONS OF 100 ROWS
"""


def compare(graph: Graph, ratings: str, basket: int, rounds: int) -> None:
    graph.load(neorec.read(ratings))
    graph.session.run(ORDERS, {"basket": basket})
    path = Graph(graph.session.mapped({"rated": "PURCHASED>ORDERS"}))
    direct, through = graph.export().ratings, path.export().ratings
    for column in "offsets", "movie", "rating":
        np.testing.assert_array_equal(getattr(direct, column), getattr(through, column))
    print(f"{len(direct):,} events; the median of {rounds} rounds.\n")
    print("| Exported | One hop | Path | Ratio |\n| --- | --- | --- | --- |")
    for what, values in ("Who and what", False), ("With values and times", True):
        seconds = defaultdict(list)
        for each in [graph, path] * rounds:
            started = time.perf_counter()
            each.export(ratings=values, timestamps=values)
            seconds[each].append(time.perf_counter() - started)
        one, two = median(seconds[graph]), median(seconds[path])
        print(f"| {what} | {one:.2f} s | {two:.2f} s | {two / one:.1f}x |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("ratings", help="any source that `neorec load` takes")
    parser.add_argument("--basket", type=int, default=10, help="lines in an order")
    parser.add_argument("--rounds", type=int, default=5)
    with scratch_server() as (_, graph):
        compare(graph, **vars(parser.parse_args()))
