"""What the demo asks of a database: that it is not in use, and what a viewer likes."""

from neorec.engine.dataset import Dataset
from neorec.errors import NeorecError
from neorec.store import runs
from neorec.store.session import Row, Session

VIEWER = "42"


def require_no_other_data(session: Session, data: Dataset) -> None:
    """Refuse unless every node is one that loading and scoring `data` would have made."""
    titles = dict(zip(data.movies[:], data.titles, strict=True))
    users = list(data.users[:])
    if other := session.read("demo-other-data", users=users, titles=titles, ours=runs.OURS):
        labels = "".join(f":{label}" for label in other[0]["labels"])
        raise NeorecError(
            f"The database at {session.address.uri} holds other data, such as a ({labels}) node, "
            "so the demo wrote nothing. To give it a database of its own, unset NEO4J_URI and set "
            "NEOREC_HOME to a new folder."
        )


def viewer(data: Dataset) -> str:
    """The tour's example user, or one with a history of middling length."""
    active = data.ratings.counts.nonzero()[0]
    if data.users.find([VIEWER])[0] in active:
        return VIEWER
    return data.users[active[data.ratings.counts[active].argsort()[len(active) // 2]]]


def tastes(session: Session, user: str, k: int) -> list[Row]:
    return session.read("demo-tastes", key=session.user_key(user), k=k)
