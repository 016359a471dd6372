"""What `neorec.connect` returns. Each method imports its module, so light work stays light."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from neorec.store.session import Session

if TYPE_CHECKING:
    from neorec.engine.dataset import Dataset
    from neorec.store.answer import Answer
    from neorec.store.load import Loaded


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
        from neorec.store.load import load

        return load(self.session, data, replace, add)

    def holds_other_data(self, data: "Dataset") -> bool:
        """Whether the database holds anything but a load of `data` and neorec's results on it."""
        from neorec.store.load import holds_other_data

        return holds_other_data(self.session, data)

    def export(
        self, users: Iterable[str] | None = None, ratings: bool = True, timestamps: bool = True
    ) -> "Dataset":
        """Every movie, with all users or only `users`. Values left out make it faster."""
        from neorec.store.export import export

        return export(self.session, users, ratings, timestamps)

    def recommend(
        self, user: str | int | None = None, k: int = 10, method: str | None = None, **options: Any
    ) -> "Answer":
        """The k best unseen movies for `user`, or for a newcomer's `liked` movies or `history`.

        `genre`, `year`, `exclude` and `variety` apply before the cut.
        """
        from neorec.store.recommend import recommend

        return recommend(self, user, k, method, **options)

    def explain(self, user: str | int, movie: str | int, method: str | None = None) -> "Answer":
        """One score, split into its contributions. A movie is an id or a title."""
        from neorec.store.explain import explain

        return explain(self, user, movie, method)

    def similar(self, movie: str | int, k: int = 10, method: str | None = None) -> "Answer":
        """The k movies most like this one."""
        from neorec.store.similar import similar

        return similar(self, movie, k, method)

    def query(self, name: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """The rows of one of the tour's queries. Parameters left out keep the file's examples."""
        from neorec.store.tour import run

        return run(self.session, name, parameters)
