"""Telling a download that failed on the server's TLS certificate from one with no connection."""

import re

# As OpenSSL words it, and as Java does. Both reach us only as text inside another library's error.
FAILURE = re.compile(
    r"certificate verify failed: (.+?) \(_ssl"
    r"|PKIX path \w+ failed: (?:\S+Exception: )*(.+?)(?: and | ->|$)",
    re.MULTILINE,
)


def certificate_problem(error: Exception | str) -> str | None:
    """The cause and the remedy, if `error` says that a certificate was not accepted."""
    found = FAILURE.search(str(error))
    if not found:
        return None
    cause = (found[1] or found[2]).strip(". ")
    store = "name it in REQUESTS_CA_BUNDLE" if found[1] else "add it to Java's cacerts"
    return (
        f"The server's certificate was not accepted: {cause}. If it has expired, check this "
        f"machine's clock and try later. Behind a proxy that has a certificate of its own, {store}."
    )
