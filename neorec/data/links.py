"""Movies joined to genres, tags or actors, and users joined to their friends."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from neorec.data.ids import Ids
from neorec.storable import Storable

NO_GENRE = ("(no genres listed)", "unknown")  # as genres, these would link unrelated movies


@dataclass(frozen=True, eq=False)
class Links(Storable, stored_as="links"):
    """Movies, or users, joined to nodes of one kind.

    For links that users made, as they do tags, `origins` has a row for each time that one was
    made: the positions `movie`, `name` and `user` (-1 if unknown), and a `timestamp`.
    """

    names: Ids
    matrix: sparse.csr_array  # movies or users x names, all ones
    origins: pd.DataFrame | None = None

    @classmethod
    def of(cls, kind: str, movies: Ids, pairs: pd.DataFrame, users: Ids | None = None) -> "Links":
        """From a frame of `movie` and `name`, and perhaps the `user` who made each link and its
        `timestamp`. The rows of other movies are ignored."""
        pairs = pairs[movies.find(pairs["movie"]) >= 0].dropna(subset="name")
        names = Ids.of(kind, pairs["name"])
        cells = {"movie": movies.find(pairs["movie"]), "name": names.find(pairs["name"])}
        links = cls(names, _ones(cells["movie"], cells["name"], (len(movies), len(names))))
        known = pairs.reindex(columns=["user", "timestamp"])
        if users is None or known.isna().all(axis=None):
            return links
        made = {"user": users.find(known["user"]), "timestamp": known["timestamp"].to_numpy(float)}
        origins = pd.DataFrame(cells | made).sort_values([*cells, *made])
        return replace(links, origins=origins.drop_duplicates([*cells, "user"], ignore_index=True))

    @classmethod
    def of_friends(cls, users: Ids, pairs: pd.DataFrame) -> "Links":
        """From a frame of `user` and `friend`. A friendship counts both ways, and its other end
        need not be among `users`."""
        one, other = (pairs[end].astype("str") for end in ("user", "friend"))
        ends = pd.concat([one, other]), pd.concat([other, one])
        user, names = users.find(ends[0]), Ids.of("user", users.index, ends[1])
        keep = (user >= 0) & (ends[0].to_numpy() != ends[1].to_numpy())
        return cls(names, _ones(user[keep], names.find(ends[1])[keep], (len(users), len(names))))

    def for_saving(self) -> "Links":
        """A model has no need to know who wrote a tag."""
        return self if self.origins is None else replace(self, origins=None)

    def rows(self, positions: np.ndarray) -> "Links":
        """The links of some movies or users, given in ascending order."""
        if (origins := self.origins) is not None:
            movie = pd.Index(positions).get_indexer(origins["movie"])
            origins = origins.assign(movie=movie)[movie >= 0]
        return Links(self.names, self.matrix[positions], origins)

    def with_users(self, users: np.ndarray) -> "Links":
        """With `origins` renumbered for these users, in ascending order. Others become unknown."""
        if (origins := self.origins) is None:
            return self
        user = pd.Index(users).get_indexer(origins["user"])
        return replace(self, origins=origins.assign(user=user))

    def onto(self, names: Ids) -> "Links":
        """With these names as the columns. Links to any other drop out."""
        if names is self.names:
            return self
        row, column = self.matrix.nonzero()
        column = names.find(self.names.index)[column]
        shape = self.matrix.shape[0], len(names)
        return Links(names, _ones(row[column >= 0], column[column >= 0], shape))

    def from_origins(self, origins: pd.DataFrame) -> "Links":
        """Only the links that these rows of `origins` made."""
        matrix = _ones(origins["movie"], origins["name"], self.matrix.shape)
        return Links(self.names, matrix, origins)


def _ones(row: np.ndarray, column: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    matrix = sparse.csr_array((np.ones(len(row)), (row, column)), shape=shape)
    matrix.data[:] = 1
    return matrix
