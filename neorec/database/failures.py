"""The driver's exceptions, as one line that names the cause and the remedy."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from neo4j import exceptions

from neorec.errors import Unavailable
from neorec.localdb import Address

LOST = (exceptions.ServiceUnavailable, exceptions.SessionExpired, exceptions.DatabaseUnavailable)


class Rejected(Unavailable):
    """The server turned a statement down. `code` is Neo4j's status code."""

    code = ""


@contextmanager
def explained(address: Address, connected: bool = True) -> Iterator[None]:
    """Turn what the driver raises inside this block into one of neorec's errors."""
    server = f"Neo4j at {address.uri}"
    try:
        yield
    except exceptions.AuthError:
        raise Unavailable(
            f"{server} refused the login of {address.username!r}. "
            "Check NEO4J_USERNAME and NEO4J_PASSWORD."
        ) from None
    except LOST as error:
        if problem := _certificate_problem(error):
            raise Unavailable(
                f"The certificate of {server} was not accepted: {problem}. If its issuer is your "
                "own, name that in SSL_CERT_FILE; a URI with +ssc accepts any certificate."
            ) from error
        raise Unavailable(
            f"The connection to {server} was lost. Run the same command again once it is back."
            if connected
            else f"Cannot reach {server}. Check that it is running and that NEO4J_URI is right, "
            "or unset NEO4J_URI to use the managed server."
        ) from error
    except exceptions.Neo4jError as error:
        rejected = Rejected(_reason(error, address))
        rejected.code = error.code or ""
        raise rejected from error
    except exceptions.DriverError as error:
        raise Unavailable(f"Cannot use {server}: {_first_line(str(error))}") from error


def _certificate_problem(error: BaseException | None) -> str | None:
    """The driver wraps it in several layers, and in a group if it tried several addresses."""
    if error is None:
        return None
    if isinstance(error, ssl.SSLCertVerificationError):
        return error.verify_message.rstrip(".")
    causes = [*getattr(error, "exceptions", ()), error.__cause__ or error.__context__]
    return next(filter(None, map(_certificate_problem, causes)), None)


def _reason(error: exceptions.Neo4jError, address: Address) -> str:
    code, message = error.code or "", _first_line(error.message or "")
    if code.endswith("DatabaseNotFound"):
        return f"Neo4j at {address.uri} has no database {address.database!r}. Check NEO4J_DATABASE."
    if "Memory" in code:
        return (
            f"Neo4j ran out of memory. Give it a larger heap and run the command again. {message}"
        )
    return f"Neo4j refused: {message}"


def _first_line(message: str) -> str:
    return message.strip().partition("\n")[0]
