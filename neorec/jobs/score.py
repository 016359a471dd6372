"""A full run: export the graph, fit the recommenders, write their lists back."""

from collections import defaultdict
from contextlib import nullcontext
from dataclasses import asdict, dataclass

from neorec import jobs, machine, progress
from neorec.arguments import checked_variety
from neorec.data.histories import GraphOptions
from neorec.database import catalogue, schema
from neorec.database.export import export
from neorec.database.scores import fingerprints, runs
from neorec.database.session import Row, Session
from neorec.errors import InvalidInput, TooLarge
from neorec.jobs import collapse, forget, publish
from neorec.jobs.fits import Fit, Fitter, in_turn
from neorec.jobs.publish import PendingModel
from neorec.recommenders.named import Recommender

MOST_RATINGS = 2_000_000_000  # sparse matrices count their entries in 32 bits
BYTES_PER_RATING = 40  # less than any run needs


@dataclass(frozen=True)
class Settings:
    """The keywords of `Graph.score`, which describes them."""

    top: int
    genres: bool
    weight: bool
    min_rating: float | None
    variety: float
    scheduler: str | None
    skip_too_large: bool
    similar: bool
    force: bool


def score(session: Session, recommenders: list[Recommender], settings: Settings) -> list[Row]:
    """Score every user, and return the properties of each recommender's ScoreRun."""
    methods = {recommender.name: recommender.create() for recommender in recommenders}
    if len(methods) < len(recommenders):
        raise InvalidInput("A name is given twice. Name each setting with `neorec.Recommender`.")
    publish.check_top(settings.top)
    checked_variety(settings.variety)
    groups = defaultdict(list)  # Recommenders of one mapping share an export.
    for recommender in recommenders:
        groups[session.mapped(recommender.graph).mapping].append(recommender)
    scheduler, run = settings.scheduler, runs.new_id()
    connection = nullcontext() if scheduler is None else jobs.cluster.connected(scheduler)
    with progress.labelled(run), connection as cluster, publish.writing(session):
        for each in recommenders:
            runs.refuse_overwriting(session.mapped(each.graph), each.name, methods[each.name].name)
        fitter = cluster.fit if cluster else in_turn
        waiting = []
        for group in groups.values():
            waiting += _fitted(session, group, run, settings, fitter)
        waiting.sort(key=lambda pending: list(methods).index(pending.run["method"]))
        written = publish.write_back(waiting, cluster.write if cluster else None)
        by_label = {mapping.user: group[0].graph for mapping, group in groups.items()}
        for graph in by_label.values():
            forget.erase_deleted_users(session.mapped(graph), except_run=run)
        return written


def _fitted(
    session: Session,
    recommenders: list[Recommender],
    run_id: str,
    settings: Settings,
    fitter: Fitter,
) -> list[PendingModel]:
    """Fit and save the recommenders of one mapping."""
    session = session.mapped(recommenders[0].graph)
    schema.ensure_indexes(session)
    catalogue.barred_now(session, session.mapping.where)  # A typo is refused before any fit.
    # Taken first: a rating that arrives during the export then counts as a change.
    with progress.task("Checking the ratings"):
        run: Row = fingerprints.graph_facts(session) | {"run": run_id, "top": settings.top}
        _require_room(run["ratings"])
        ratings = fingerprints.current(session)
    names = [recommender.name for recommender in recommenders]
    for name in [] if settings.force else names:
        collapse.refuse_lost_data(session, name, run["ratings"], len(ratings))
    # The first writes neighbours, and any others that did so before renew theirs.
    renewing = {name for name in names if any(x["similar"] for x in runs.named_here(session, name))}
    _announce(run, len(names), len({names[0], *renewing}) * settings.similar)
    options = GraphOptions(settings.genres, settings.weight, settings.min_rating)
    times = any(recommender.create().reads_ratings for recommender in recommenders)
    data = export(session, timestamps=times)  # Stars tell which movies are fit to be reasons.
    data = data.with_options(**asdict(options))
    for recommender in [] if settings.skip_too_large else recommenders:
        recommender.create().require_room(data)
    wanted = [Fit(x) if settings.force else Fit.after_last_run(session, x) for x in recommenders]
    graphs, waiting = {x.name: dict(x.graph) for x in recommenders}, list[PendingModel]()
    for outcome in fitter(data, wanted):
        facts = run | {"graph": graphs.pop(outcome.name)} | outcome.quality
        if isinstance(outcome.model, TooLarge):
            if not settings.skip_too_large or not (graphs or waiting):
                raise outcome.model
            progress.log.warning("Skipped %s. %s", outcome.name, outcome.model)
            continue
        if not settings.force:
            collapse.refuse_lost_quality(session, outcome.name, facts)
        model = outcome.model.with_variety(settings.variety)
        waiting.append(PendingModel.of(session, model, facts, ratings))
        del model, outcome
    first = min((pending.run["method"] for pending in waiting), key=names.index)
    for pending in waiting:
        pending.run["similar"] = settings.similar and pending.run["method"] in {first, *renewing}
    return waiting


def _announce(run: Row, lists: int, neighbours: int) -> None:
    scores = lists * run["users"] * min(run["top"], run["movies"])
    similar = neighbours * run["movies"] * min(runs.NEIGHBOURS, run["movies"] - 1)
    if scores:
        counts = f"{scores:,} SCORE and {similar:,} SIMILAR"
        progress.log.info("This run writes up to %s relationships.", counts)


def _require_room(ratings: int) -> None:
    most = min(MOST_RATINGS, machine.total_memory() // BYTES_PER_RATING)
    if ratings > most:
        raise TooLarge(
            f"The graph has {ratings:,} ratings, and this machine can score {most:,}. Each takes "
            f"{BYTES_PER_RATING} bytes of memory or more, and the limit is {MOST_RATINGS:,}."
        )
