"""ScoreRun nodes: which run wrote a recommender's lists, from what, and whether it finished.

A run records the entries that its recommender puts on top of the mapping, so whoever reads its
lists needs no `neorec.toml` that declares the recommender.
"""

import json
import secrets
import string
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from neorec import config, methods
from neorec.database import lock
from neorec.database.mapping import Mapping
from neorec.database.session import Row, Session, Transaction
from neorec.errors import InvalidInput, NeorecError
from neorec.recommenders import named

FORMAT_VERSION = 2
NEIGHBOURS = 20  # SIMILAR relationships of a movie, at most


def new_id() -> str:
    """Short, since every relationship carries it. The prefix marks what neorec may delete."""
    characters = string.ascii_lowercase + string.digits
    return "neorec-" + "".join(secrets.choice(characters) for _ in range(7))


def every(session: Session) -> list[Row]:
    """The properties of each ScoreRun in the database, the newest first."""
    rows = session.read_settled("runs/all")
    return [{key: x for key, x in row["run"].items() if x is not None} for row in rows]


def previous(session: Session) -> list[Row]:
    """The properties of the run that each complete one replaced, which a rollback returns to."""
    return [row["run"] for row in session.read("runs/previous")]


def with_models(session: Session) -> list[Row]:
    """The runs whose models are kept."""
    return [run for run in every(session) if run["status"] == "complete"] + previous(session)


def named_here(session: Session, name: str) -> list[Row]:
    """The runs of one name that were made under exactly this mapping."""
    own = scopes(session.mapping)
    return [run for run in every(session) if run["method"] == name and run["scope"] in own]


def entries(run: Row) -> Row:
    """The entries that a run's recommender puts on top of the mapping."""
    return json.loads(run.get("graph", "{}"))


def session_of(session: Session, run: Row) -> Session:
    """The session under the mapping of a run's recommender."""
    return session.mapped(entries(run))


def scopes(mapping: Mapping) -> list[str]:
    """The `scope` of this mapping's runs. Format 1 left out the type, and so matches any."""
    return [mapping.scope, f"(:{mapping.user})-->(:{mapping.movie})"]


def of_mapping(session: Session) -> list[Row]:
    """The runs made under this mapping, or under a recommender's entries on top of it."""
    found = []
    for run in every(session):
        with suppress(InvalidInput):  # Its entries clash with this mapping.
            if run["scope"] in scopes(session_of(session, run).mapping):
                found.append(run)
    return found


def latest(session: Session) -> dict[str, Row]:
    """Each recommender's newest run, finished or not."""
    current = [run for run in of_mapping(session) if run["status"] != "superseded"]
    return dict(sorted({run["method"]: run for run in reversed(current)}.items()))


def update(target: Session | Transaction, run: Row, **changes: object) -> None:
    """Set some properties of a run's node. None removes one."""
    send = target.write if isinstance(target, Session) else target.run
    send("runs/update", run=run["run"], method=run["method"], changes=changes)


def known_name(name: str, runs: list[Row]) -> str:
    """The spelling of a recommender that has one of these runs, or else is declared."""
    spelled = methods.spelled(str(name))
    return spelled if any(run["method"] == spelled for run in runs) else named.find(name).name


def refuse_overwriting(session: Session, name: str, method: str) -> None:
    """Raise if lists of this name would replace those that were made from other data."""
    mapping = session.mapping
    for run in every(session):
        scope = run["scope"]
        same_owners = run["similar"] or scope.startswith(f"(:{mapping.user})-")
        same_lists = run["method"] == name and same_owners and scope.endswith(f"(:{mapping.movie})")
        if same_lists and scope not in scopes(mapping):
            ours = {role: getattr(mapping, role) for role in ("user", "rated", "movie")}
            graph = ", ".join(f"{role} = {json.dumps(x)}" for role, x in ours.items())
            raise InvalidInput(
                f"The lists named {name} were made from {scope}, and this run would overwrite them "
                f"from {mapping.scope}. Remove them with `neorec unscore -m {name}`, or keep both: "
                f"add this to {config.FILE}, and run `neorec score -m {name}-2`.\n\n"
                f'[recommenders.{name}-2]\nmethod = "{method}"\ngraph = {{ {graph} }}'
            )


@contextmanager
def writing(session: Session, job: str) -> Iterator[None]:
    """Hold the database's lock, and leave no run marked as running that is not."""
    with lock.writing(session, job):
        if any(run["formatVersion"] > FORMAT_VERSION for run in every(session)):
            raise InvalidInput("A newer neorec has scored this database. Upgrade this one.")
        session.write("runs/stop", lease=session.lease, status="interrupted")
        try:
            yield
        except BaseException as error:
            status = "failed" if isinstance(error, Exception) else "interrupted"
            with suppress(NeorecError):  # With the server away, the next run does it.
                session.once("runs/stop", lease=session.lease, status=status)
            raise
