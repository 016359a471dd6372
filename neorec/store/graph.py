"""What `neorec.connect` returns. Each method imports its module, so light work stays light."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from neorec.store.session import Session

if TYPE_CHECKING:
    from neorec.engine.dataset import Dataset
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

    def export(
        self, users: Iterable[str] | None = None, ratings: bool = True, timestamps: bool = True
    ) -> "Dataset":
        """Every movie, with all users or only `users`. Values left out make it faster."""
        from neorec.store.export import export

        return export(self.session, users, ratings, timestamps)
