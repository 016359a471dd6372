"""The exceptions that neorec raises on purpose."""


class NeorecError(Exception):
    """Something the user can put right. The message names the cause and the remedy."""


class TooLarge(NeorecError):
    """A job that was refused before it allocated, because it would not fit."""
