"""Methods whose score is a history times a movie-movie matrix."""

from neorec.methods.linear.models import ResolventModel, SparseModel

__all__ = ["ResolventModel", "SparseModel"]
