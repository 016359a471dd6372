"""`neorec recommend`, `explain`, `similar` and `audience`."""

from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

from neorec.cli.connection import EnvFileOption, MapOption, open_graph
from neorec.cli.terminal import Format, FormatOption, say, show
from neorec.serving.answer import Answer

RECOMMENDED = ("user", "movie", "title", "rank", "score", "method", "because")
SIMILAR = ("movie", "title", "rank", "score", "method")
AUDIENCE = ("user", "rank", "score", "method")
LARGEST = 8  # rows that a table shows of each part of an explanation

MovieArgument = Annotated[str, typer.Argument(help="A movie's id or title.")]
MethodOption = Annotated[
    str | None, typer.Option("--method", "-m", help="Default: blend, or the best one scored.")
]
LengthOption = Annotated[int, typer.Option("-k", min=1, help="How many rows.")]
WhereOption = Annotated[
    list[str] | None,
    typer.Option(metavar="CONDITION", help="A rule on a property: 'price<20'. Repeatable."),
]
VisitOption = Annotated[
    list[str] | None,
    typer.Option(metavar="MOVIE", help="A movie being looked at now. Repeat it, in order."),
]


def recommend(
    user: Annotated[str | None, typer.Argument(help="A user's id.")] = None,
    method: MethodOption = None,
    k: LengthOption = 10,
    genre: Annotated[
        list[str] | None, typer.Option(help="Only this genre. Repeat it for any of several.")
    ] = None,
    year: Annotated[
        str | None, typer.Option(help="Only these years: 1994, 1990-1999, 1990- or -1999.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="MOVIE", help="Not this movie. Repeatable.")
    ] = None,
    where: WhereOption = None,
    among: Annotated[
        list[str] | None, typer.Option(metavar="MOVIE", help="Order only these. Repeatable.")
    ] = None,
    offset: Annotated[int, typer.Option(min=0, help="How many rows to skip.")] = 0,
    visit: VisitOption = None,
    words: Annotated[bool, typer.Option("--words", help="Give the chief reason in words.")] = False,
    variety: Annotated[
        float, typer.Option(min=0, max=1, help="Trade accuracy for less popular movies.")
    ] = 0,
    liked: Annotated[
        list[str] | None,
        typer.Option(metavar="MOVIE", help="With no USER: a movie that you like. Repeatable."),
    ] = None,
    history: Annotated[
        Path | None, typer.Option(help="With no USER: a Letterboxd or IMDb ratings export.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The history's encoding, such as cp1251.")
    ] = None,
    format: FormatOption = Format.table,
    env_file: EnvFileOption = None,
    maps: MapOption = None,
) -> None:
    """The best unseen movies for a user, or for someone new, with the reasons."""
    with open_graph(env_file, maps) as graph:
        answer = graph.recommend(
            user,
            k,
            method,
            genre=genre or (),
            year=year,
            exclude=exclude or (),
            where=where or (),
            among=among or None,
            variety=variety,
            offset=offset,
            visit=visit or (),
            words=words,
            liked=liked or (),
            history=history,
            encoding=encoding,
        )
    show_recommendations(answer, format)
    _remark_if_short(answer, min(k, len(among)) if among else k)


def explain(
    user: Annotated[str, typer.Argument(help="A user's id.")],
    movie: MovieArgument,
    method: MethodOption = None,
    visit: VisitOption = None,
    format: FormatOption = Format.table,
    env_file: EnvFileOption = None,
    maps: MapOption = None,
) -> None:
    """Split one user's score for one movie into its contributions."""
    with open_graph(env_file, maps) as graph:
        show_explanation(graph.explain(user, movie, method, visit=visit or ()), format)


def similar(
    movie: MovieArgument,
    method: MethodOption = None,
    k: LengthOption = 10,
    where: WhereOption = None,
    format: FormatOption = Format.table,
    env_file: EnvFileOption = None,
    maps: MapOption = None,
) -> None:
    """The movies most like this one."""
    with open_graph(env_file, maps) as graph:
        answer = graph.similar(movie, k, method, where=where or ())
    columns = ("rank", "movie", "title", "score") if format is Format.table else SIMILAR
    _show(answer, answer, format, columns)
    _remark_if_short(answer, k)


def audience(
    movie: MovieArgument,
    method: MethodOption = None,
    k: LengthOption = 10,
    format: FormatOption = Format.table,
    env_file: EnvFileOption = None,
    maps: MapOption = None,
) -> None:
    """The users most likely to want this movie."""
    with open_graph(env_file, maps) as graph:
        answer = graph.audience(movie, k, method)
    _show(answer, answer, format, ("rank", "user", "score") if format is Format.table else AUDIENCE)


def show_recommendations(answer: Answer, format: Format) -> None:
    """A table names the reasons by title; JSON and CSV give their ids."""
    worded = ("reason",) if answer and "reason" in answer[0] else ()
    if format is not Format.table:
        return _show(answer, answer, format, RECOMMENDED + worded)
    titles = answer.titles
    rows = [row | {"because": [titles.get(id, id) for id in row["because"]]} for row in answer]
    return _show(
        answer, rows, format, ("rank", "movie", "title", "score", *(worded or ["because"]))
    )


def show_explanation(answer: Answer, format: Format, largest: int = LARGEST) -> None:
    """A table has each part's largest rows and one for the rest; JSON and CSV have all."""
    if format is not Format.table:
        return _show(answer, answer, format, tuple(answer[0]))
    rows: list[dict[str, Any]] = []
    shares: dict[str, float] = defaultdict(float)
    for (part, kind), group in groupby(answer, lambda row: (row["part"], row["kind"])):
        alike = list(group)
        rows += _shortened(alike, largest)
        if kind != "evidence":
            shares[part] += _total(alike)
    in_words = len(shares) > 1 and any(row["reason"] for row in rows)
    told = ("reason",) if in_words else ("kind", "movie", "title")
    _show(answer, rows, format, ("part", *told, "contribution"))
    if len(shares) > 1:
        print("Each part's share:", ", ".join(f"{part} {x:.4g}" for part, x in shares.items()))
    return None


def _shortened(rows: list[dict[str, Any]], largest: int) -> list[dict[str, Any]]:
    if len(rows) <= largest + 1 or rows[0]["kind"] == "share":  # A share is no movie's.
        return rows
    ranked = sorted(rows, key=lambda row: -abs(row["contribution"]))
    shown, rest = sorted(ranked[:largest], key=lambda row: -row["contribution"]), ranked[largest:]
    total = None if rest[0]["kind"] == "evidence" else _total(rest)
    title = f"{len(rest):,} other movies"
    return [
        *shown,
        rest[0] | {"movie": None, "title": title, "reason": title, "contribution": total},
    ]


def _total(rows: list[dict[str, Any]]) -> float:
    return sum(row["contribution"] for row in rows)


def _show(
    answer: Answer, rows: list[dict[str, Any]], format: Format, columns: tuple[str, ...]
) -> None:
    show(rows, format, answer.heading, columns)
    if answer.caveat and rows:
        (print if format is Format.table else say)(answer.caveat)


def _remark_if_short(answer: Answer, k: int) -> None:
    if len(answer) < k:
        say(f"Found {len(answer):,} of the {k:,} movies asked for.")
