"""Writing what joins users to things other than movies: their friends, and the tags they gave."""

import numpy as np
import pandas as pd
from scipy import sparse

from neorec.data.links import Links
from neorec.database import values
from neorec.database.ingest.nodes import BATCH, Nodes
from neorec.database.ingest.tally import Tally
from neorec.database.meaning import friend_type
from neorec.database.session import Session
from neorec.database.statements import Generic
from neorec.parallel import spans


def write_friends(session: Session, users: Nodes, friends: sparse.csr_array) -> Tally:
    """One relationship for each friendship that the graph lacks."""
    one, other = (np.array(users.keys, object)[end] for end in sparse.triu(friends).nonzero())
    statement = Generic("load/friends", link=friend_type(session.mapping))
    created = sum(
        session.write(statement, users=list(one[part]), friends=list(other[part]))[0]["created"]
        for part in spans(len(one), BATCH)
    )
    return Tally.of(len(one), created)


def write_tag_origins(session: Session, users: Nodes, movies: Nodes, tags: Links) -> None:
    """Record who gave each tag and when, so that a split can hide it."""
    if (origins := tags.origins) is None:
        return
    times = values.listed(origins["timestamp"].to_numpy(), whole=True) or None
    rows = pd.DataFrame(
        {
            "user": np.array([*users.keys, None], object)[origins["user"]],
            "movie": np.array(movies.keys, object)[origins["movie"]],
            "name": tags.names[origins["name"]],
            "timestamp": times,
        },
        dtype=object,
    )
    by_user = (origins["user"] >= 0).to_numpy()
    timed = origins["timestamp"].notna().to_numpy()
    for name, chosen in ("load/tag-users", by_user), ("load/tag-times", timed & ~by_user):
        records = rows[chosen].to_dict("records")
        for part in spans(len(records), BATCH):
            session.write(name, rows=records[part])
