"""Every step beside its peers, as a Markdown table.

    python -m benchmarks.speed FOLDER [--rounds 3] [--only lplus --only load]

FOLDER holds ml-1m and ml-100k. The database steps start a server of their own.
"""

import argparse
import os
from functools import partial
from pathlib import Path

import neorec
from benchmarks import database, numerics
from benchmarks.race import HEADER, scratch_server

NUMERICS = {
    "lplus": (numerics.lplus, "ml-1m"),
    "lplus_small": (numerics.lplus_small, "ml-100k"),
    "bpr": (numerics.bpr, "ml-1m"),
    "top": (numerics.top_from_factors, "ml-1m"),
    "metrics": (numerics.metrics, "ml-1m"),
}


def main(folder: Path, rounds: int, only: list[str] | None) -> None:
    show = partial(print, flush=True)
    show(HEADER)
    for name in [name for name in NUMERICS if name in (only or NUMERICS)]:
        build, data = NUMERICS[name]
        show(build(neorec.read(folder / data)).run(rounds))
    if wanted := [name for name in database.RACES if name in (only or database.RACES)]:
        with scratch_server() as (server, graph):
            os.environ["NEOREC_HOME"] = str(server.folder.parent)
            for name in wanted:
                show(database.RACES[name](folder / "ml-1m", server, graph).run(rounds))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds ml-1m and ml-100k")
    parser.add_argument("--rounds", type=int, default=3, help="timed runs of each contender")
    parser.add_argument("--only", action="append", choices=[*NUMERICS, *database.RACES])
    main(**vars(parser.parse_args()))
