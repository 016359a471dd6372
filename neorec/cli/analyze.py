"""`neorec analyze`: centrality, embeddings, clusters, outliers and the map."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

import neorec
from neorec import disk
from neorec.analysis import Network
from neorec.cli.analyze_options import NetworkOptions, WritableNetworkOptions
from neorec.cli.model_options import chosen_methods
from neorec.cli.option_groups import with_group
from neorec.cli.source_options import Ratings
from neorec.cli.terminal import say, show
from neorec.data.dataset import Dataset
from neorec.errors import InvalidInput, NeorecError, NotFound

app = typer.Typer(
    help="Analyse the graph: centrality, clusters, outliers, a map.", no_args_is_help=True
)

Distance = StrEnum("Distance", ["commute", "cosine"])
Axes = StrEnum("Axes", ["commute", "correspondence"])
View = StrEnum("View", ["taste", "commute", "correspondence"])
Measure = StrEnum("Measure", ["pagerank", "hub", "authority", "centrality"])

NODE_HELP = "An id, a title, a genre or user:ID."
RowsOption = Annotated[
    int | None,
    typer.Option(
        "-k", "--top", min=1, help="How many rows. Default: 20 in a table, otherwise all."
    ),
]
LabelOption = Annotated[str | None, typer.Option(help="Print only these: movie, user or genre.")]
ClustersOption = Annotated[
    int | None,
    typer.Option("-k", "--clusters", help="How many clusters. Default: 2 to 12, by size."),
]
TowardOption = Annotated[
    list[str] | None, typer.Option(metavar="NODE", help=f"A reference. {NODE_HELP} Repeatable.")
]
SeedOption = Annotated[int, typer.Option(min=0, help="Seed for all that is random.")]


@app.command()
@with_group
def centrality(
    options: WritableNetworkOptions,
    damping: Annotated[float, typer.Option(help="1 is a plain walk, with no jumps.")] = 0.85,
    personalize: Annotated[
        list[str] | None,
        typer.Option(metavar="NODE", help=f"Jump only to this node. {NODE_HELP} Repeatable."),
    ] = None,
    commute: Annotated[bool, typer.Option(help="Compute commute-time centrality too.")] = True,
    by: Annotated[Measure, typer.Option(help="The column to sort by.")] = Measure.pagerank,
    label: LabelOption = None,
    k: RowsOption = None,
) -> None:
    """PageRank, HITS and commute-time centrality."""
    network = options.network()
    table = neorec.analysis.centrality(
        network, damping=damping, personalize=personalize or (), commute=commute
    )
    rows = _labelled(table, network, label).sort_values(by.value, ascending=False, kind="stable")
    options.store(table)
    options.show(rows, k)


@app.command()
@with_group
def clusters(
    options: WritableNetworkOptions,
    k: ClustersOption = None,
    distance: Annotated[
        Distance | None, typer.Option(help="Default: commute for --points, otherwise cosine.")
    ] = None,
    members: Annotated[
        bool, typer.Option("--members", help="Print each node's cluster, not each cluster.")
    ] = False,
    seed: SeedOption = 0,
) -> None:
    """k-means in the commute-time embedding."""
    found = neorec.analysis.clusters(options.network(), k, distance=distance, seed=seed)
    options.store(found.members)
    if not (members or options.write):
        say("For each node's cluster, add --members.")
    show(found.members if members else found.summary, options.format)


@app.command()
@with_group
def outliers(
    options: WritableNetworkOptions,
    relative: Annotated[
        bool, typer.Option("--relative", help="Sort by isolation, which allows for the degree.")
    ] = False,
    label: LabelOption = None,
    k: RowsOption = None,
) -> None:
    """The nodes that a walk takes longest to reach."""
    network = options.network()
    table = neorec.analysis.outliers(network, relative=relative)
    rows = _labelled(table, network, label)
    options.store(table.drop(columns=["degree", "reaches"]))
    options.show(rows, k)


@app.command()
@with_group
def nearest(
    options: NetworkOptions,
    node: Annotated[str, typer.Argument(metavar="NODE", help=NODE_HELP)],
    k: Annotated[int, typer.Option("-k", "--top", min=1, help="How many nodes.")] = 10,
    label: LabelOption = None,
    distance: Annotated[
        Distance | None, typer.Option(help="Default: cosine for ratings, otherwise commute.")
    ] = None,
) -> None:
    """The nodes of any kind that are nearest to one."""
    rows = neorec.analysis.nearest(options.network(), node, k, label=label, distance=distance)
    options.show(rows, k)


@app.command()
@with_group
def embed(
    options: WritableNetworkOptions,
    view: Annotated[Axes, typer.Option(help="Which kind of axes.")] = Axes.commute,
    axes: Annotated[int, typer.Option(help="How many axes.")] = 2,
    label: LabelOption = None,
    k: RowsOption = None,
) -> None:
    """Coordinates: principal components or correspondence analysis."""
    analysis, network = neorec.analysis, options.network()
    place = analysis.principal_components if view is Axes.commute else analysis.correspondence
    table = place(network, axes)
    rows = _labelled(table, network, label)
    options.store(table)
    options.show(rows, k)


@app.command()
@with_group
def discriminant(
    options: NetworkOptions, toward: TowardOption, label: LabelOption = None, k: RowsOption = None
) -> None:
    """Each node's similarity to chosen nodes or genres."""
    network = options.network()
    table = neorec.analysis.discriminant(network, toward or ())
    table = table.sort_values(table.columns[3], ascending=False, kind="stable")
    options.show(_labelled(table, network, label), k)


@app.command("map")
@with_group
def draw_map(
    options: Ratings,
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="The page to write.")
    ] = Path("neorec-map.html"),
    user: Annotated[
        str | None, typer.Option(help="Mark this user's history and recommendations.")
    ] = None,
    method: Annotated[
        str | None,
        typer.Option("--method", "-m", help="The method for --user. Default: as for recommend."),
    ] = None,
    view: Annotated[View, typer.Option(help="How to place the movies.")] = View.taste,
    toward: TowardOption = None,
    k: ClustersOption = None,
    seed: SeedOption = 0,
) -> None:
    """An interactive map of the movies, as one HTML page."""
    if not output.parent.is_dir():
        raise NotFound(f"There is no folder {output.parent}. Create it, or change --output.")
    if output.suffix.lower() not in (".html", ".htm"):
        raise InvalidInput("The map is a web page. Give --output a name ending in .html.")
    data = options.data(timestamps=False)
    recommended = None if user is None else _recommended(options, data, user, method)
    page = neorec.analysis.movie_map(
        data, user=user, recommended=recommended, view=view, toward=toward or (), k=k, seed=seed
    )
    if user is None:
        with disk.writing(output):
            output.write_text(page, "utf-8")
    else:  # The page holds that person's history.
        with disk.private_file(output) as draft:
            draft.write_text(page, "utf-8")
    say(f"Wrote the map. Open {output.resolve().as_uri()}")


def _recommended(options: Ratings, data: Dataset, user: str, method: str | None) -> list[str]:
    """The list that `neorec recommend` gives or, for files and unscored graphs, a new one."""
    data.users.positions([user])
    if options.source is None:
        with options.database() as graph:
            try:
                return [str(row["movie"]) for row in graph.recommend(user, method=method)]
            except NeorecError as error:
                say(f"Fitting a model for this map alone. {error}")
    chosen = chosen_methods([method or "blend"], None, None)[0]
    return neorec.fit(chosen, data).recommend([user])["movie"].tolist()


def _labelled(table: pd.DataFrame, network: Network, label: str | None) -> pd.DataFrame:
    return table[table["label"].isin(network.nodes["label"][network.labelled(label)].unique())]
