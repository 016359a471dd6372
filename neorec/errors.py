"""The one exception that neorec raises on purpose."""


class NeorecError(Exception):
    """Something the user can put right. The message names the cause and the remedy."""
