"""What users wait for, beside the released neorec, as a Markdown table.

    python -m benchmarks.waits FOLDER [--rounds 3] [--only first_load --only large_score]

FOLDER holds ml-1m, ml-1m-timed and movietweetings-100k. Each contender has a new home in each
round. With --home, `first_load` leaves its last graph there, and `large_score` scores that graph.
"""

import argparse
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import neorec
from benchmarks import database, generated, numerics, release
from benchmarks.homes import Cost, Home, home
from benchmarks.race import HEADER, scratch_server
from neorec.localdb import Server

NIGHTLY = "ml-1m-timed", "movietweetings-100k"
NEW_RATINGS = 0.02

Job = Callable[[Home], Cost]
Given = argparse.Namespace


def second_score(given: Given, scratch: Path) -> Iterator[str]:
    for name in given.data or NIGHTLY:
        frame = neorec.read(given.folder / name).to_frame()
        new = frame["timestamp"].rank(method="first", pct=True) > 1 - NEW_RATINGS
        parts = {scratch / name / "earlier": frame[~new], scratch / name / "new": frame[new]}
        for folder, rows in parts.items():
            folder.mkdir(parents=True)
            rows.to_csv(folder / "ratings.csv", index=False)
            for movies in (given.folder / name).glob("movies.*"):
                shutil.copy(movies, folder)
        yield _race(f"A second `score` of {name}", partial(_two_nights, *parts), given)


def _two_nights(earlier: Path, new: Path, own: Home) -> Cost:
    """The first night is run once for each contender, and every round starts from a copy of it."""
    if not (scored := earlier.with_name(f"home-{own.package.name}")).exists():
        with home(own.package, scored) as first:
            first.run("load", earlier)
            print(f"The first `score` took {first.run('score').seconds:.1f} s.", file=sys.stderr)
    shutil.copytree(scored, own.folder, dirs_exist_ok=True)
    own.run("load", new)
    return own.run("score")


def first_load(given: Given, scratch: Path) -> Iterator[str]:
    if given.home and Server(given.home).has_data:
        sys.exit(f"{given.home} has a database already. Name a new folder.")
    step, files = f"A first `load` of {_size(given)}", _generated(given, scratch)
    yield _race(step, lambda own: own.run("load", files), given, given.home)


def large_score(given: Given, scratch: Path) -> Iterator[str]:
    def job(own: Home) -> Cost:
        if not Server(own.folder).has_data:
            own.run("load", _generated(given, scratch))
        return own.run("score")

    yield _race(f"A first `score` of {_size(given)}", job, given, given.home)


def demo(given: Given, scratch: Path) -> Iterator[str]:
    def job(own: Home) -> Cost:
        uncompiled = {"NUMBA_CACHE_DIR": str(own.folder / "kernels")}
        return replace(own, environment=uncompiled).run("demo")

    yield _race("`demo`, just after installation", job, given)


def whole_job(given: Given, scratch: Path) -> Iterator[str]:
    with scratch_server() as (server, graph):
        race = database.whole_job(given.folder / "ml-1m", server, graph)
        yield f"\n{HEADER}\n{race.run(given.rounds)}"


def lplus(given: Given, scratch: Path) -> Iterator[str]:
    yield f"\n{HEADER}\n{numerics.lplus(neorec.read(given.folder / 'ml-1m')).run(given.rounds)}"


def _race(step: str, job: Job, given: Given, kept: Path | None = None) -> str:
    """A row of the table. What each command said of its stages goes to standard error."""
    packages = [release.ROOT] if given.alone else [release.ROOT, release.extract()]
    costs: dict[Path, list[Cost]] = {package: [] for package in packages}
    for number in range(given.rounds):
        for package in reversed(packages):
            last = package == release.ROOT and number == given.rounds - 1
            with home(package, kept if last else None) as own:
                costs[package].append(cost := job(own))
            print(f"{step}, by {package}: {cost.seconds:.1f} s\n{cost.said}", file=sys.stderr)
    seconds = [median(x.seconds for x in each) for each in costs.values()]
    peaks = [max(x.peak for x in each) / 1e9 for each in costs.values()]
    cells = [f"{x:.1f} s, {peak:.1f} GB" for x, peak in zip(seconds, peaks, strict=True)]
    cells += ["", ""] if given.alone else [f"**{seconds[1] / seconds[0]:.1f}x**"]
    return f"| {step} | {' | '.join(cells)} |"


def _generated(given: Given, scratch: Path) -> Path:
    if not (folder := scratch / "generated").exists():
        generated.write(folder, given.share)
    return folder


def _size(given: Given) -> str:
    return f"{given.share * generated.RATINGS / 1e6:g} million generated ratings"


ROWS = {x.__name__: x for x in (second_score, first_load, large_score, demo, whole_job, lplus)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=lambda x: Path(x).resolve(), help="holds the data sets")
    parser.add_argument("--rounds", type=int, default=3, help="timed runs of each contender")
    parser.add_argument("--only", action="append", choices=ROWS)
    parser.add_argument("--data", action="append", help="a data set for second_score")
    parser.add_argument("--share", type=float, default=1, help="of 20 million ratings")
    parser.add_argument("--home", type=Path, help="where to keep the generated graph")
    parser.add_argument("--alone", action="store_true", help="leave the release out")
    arguments = parser.parse_args()
    print(f"| Job | neorec | {release.RELEASE} | Ratio |\n| --- | --- | --- | --- |")
    with TemporaryDirectory() as temporary:
        for row in [row for row in ROWS if row in (arguments.only or ROWS)]:
            for line in ROWS[row](arguments, Path(temporary)):
                print(line, flush=True)
