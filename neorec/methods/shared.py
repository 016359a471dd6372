"""Work that several fits on one data set need, and that a run therefore does only once."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from neorec.data.dataset import Dataset
from neorec.linalg.laplacian import Laplacian
from neorec.linalg.pseudoinverse import Pseudoinverse
from neorec.methods.question import Question

T = TypeVar("T")


class Shared:
    """Whoever runs the fits makes one and passes it to each. Dropping it frees what it holds.

    An evaluation also tells the fits which `question` its split asks. A fit does independent
    parts of its work through `spread`, which is `map` or sends them to other machines.
    """

    def __init__(
        self, data: Dataset, question: Question | None = None, spread: Callable = map
    ) -> None:
        self.data, self.question, self.spread = data, question, spread
        self._results: dict[Hashable, Any] = {}

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The result of `compute`, which is called only the first time that `key` is asked for."""
        if key not in self._results:
            self._results[key] = compute()
        return self._results[key]

    @property
    def pseudoinverse(self) -> Pseudoinverse:
        """L+ of the data's graph."""
        return self.once("L+", lambda: Pseudoinverse.of(Laplacian.of_dataset(self.data)))
