"""What `neorec.connect` returns. Each method imports its module, so light work stays light."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

from neorec.database.address import locate
from neorec.database.mapping import Mapping as GraphMapping
from neorec.database.session import Session

if TYPE_CHECKING:
    import pandas as pd

    from neorec.data.dataset import Dataset
    from neorec.jobs.load import Loaded
    from neorec.recommenders.fitted import FittedModel
    from neorec.recommenders.named import Choice
    from neorec.serving.answer import Answer


class Graph:
    """A Neo4j database of users and movies. Close it, or use it in a `with` block."""

    def __init__(self, session: Session) -> None:
        self.session = session

    def __enter__(self) -> "Graph":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Graph({self.session.address.uri!r})"

    def close(self) -> None:
        self.session.close()

    def load(self, data: "Dataset", replace: bool = False, add: bool = False) -> "Loaded":
        """Add `data` to the graph. With `replace`, first delete what neorec wrote before.

        Data that looks like another data set under the same ids is refused, unless `add`.
        """
        from neorec.jobs.load import load

        return load(self.session, data, replace, add)

    def holds_other_data(self, data: "Dataset") -> bool:
        """Whether the database holds anything but a load of `data` and neorec's results on it."""
        from neorec.jobs.load import holds_other_data

        return holds_other_data(self.session, data)

    def export(
        self, users: Iterable[str] | None = None, ratings: bool = True, timestamps: bool = True
    ) -> "Dataset":
        """Every movie, with all users or only `users`. Values left out make it faster."""
        from neorec.database.export import export

        return export(self.session, users, ratings, timestamps)

    def score(
        self, methods: "Choice | Iterable[Choice] | None" = None, **options: Any
    ) -> list[dict[str, Any]]:
        """Export, fit and write back. Returns the properties of each method's ScoreRun.

        `options` are `top`, `genres`, `weight`, `min_rating`, `variety` and `scheduler`.
        """
        from neorec.jobs.score import score

        return score(self.session, methods, **options)

    def publish(self, model: "FittedModel", top: int = 20, similar: bool = True) -> dict[str, Any]:
        """Write a fitted model's lists, and with `similar` its similar movies, and save it."""
        from neorec.jobs.publish import publish

        return publish(self.session, model, top, similar)

    def refresh(self, methods: str | Iterable[str] | None = None) -> list[dict[str, Any]]:
        """Rewrite the lists of only those users whose ratings changed, with no fitting."""
        from neorec.jobs.refresh import refresh

        return refresh(self.session, methods)

    def unscore(self, methods: str | Iterable[str] | None = None) -> int:
        """Remove neorec's scores, runs and saved models. Returns how many relationships went."""
        from neorec.jobs.unscore import unscore

        return unscore(self.session, methods)

    def status(self) -> list[dict[str, Any]]:
        """A row for the graph and one per scored method, each with its `state`."""
        from neorec.jobs.status import status

        return status(self.session)

    def saved_model(self, method: str) -> "FittedModel | None":
        """The model of the method's last complete run, if NEOREC_HOME has it."""
        from neorec.database.scores.models import saved_model

        return saved_model(self.session, method)

    def recommend(
        self, user: str | int | None = None, k: int = 10, method: str | None = None, **options: Any
    ) -> "Answer":
        """The k best unseen movies for `user`, or for a newcomer's `liked` movies or `history`.

        `genre`, `year`, `exclude` and `variety` apply before the cut.
        """
        from neorec.serving.recommend import recommend

        return recommend(self, user, k, method, **options)

    def explain(self, user: str | int, movie: str | int, method: str | None = None) -> "Answer":
        """One score, split into its contributions. A movie is an id or a title."""
        from neorec.serving.explain import explain

        return explain(self, user, movie, method)

    def similar(self, movie: str | int, k: int = 10, method: str | None = None) -> "Answer":
        """The k movies most like this one."""
        from neorec.serving.similar import similar

        return similar(self, movie, k, method)

    def annotate(self, table: "pd.DataFrame", prefix: str = "") -> int:
        """Store a table from `neorec.analysis` as node properties. Returns how many nodes."""
        from neorec.database.annotations import annotate

        return annotate(self.session, table, prefix)

    def query(self, name: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """The rows of one of the tour's queries. Parameters left out keep the file's examples."""
        from neorec.serving.query import run

        return run(self.session, name, parameters)


def connect(
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    *,
    env_file: str | PathLike[str] | None = None,
    mapping: Mapping[str, Any] | None = None,
) -> Graph:
    """Open the graph at `uri`, else that of `env_file` or NEO4J_URI, else the managed server's.

    `mapping` overrides entries of `[graph]` in neorec.toml.
    """
    names = GraphMapping.configured(mapping)
    return Graph(Session.open(locate(uri, username, password, database, env_file), names))
