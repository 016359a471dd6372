"""What each rating says about what its user will want next."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from neorec.data.dataset import Dataset
from neorec.data.events import Events
from neorec.data.histories import Histories

WITHOUT_STARS = 0.8  # a rating with no stars counts as four of five
WITHOUT_GENRES = -0.3  # the mood behind a dislike that no genre can put in context
WATCHED = 0.3  # the part of a favourable weight that comes from watching at all
HALF_LIFE = 8  # ratings
BENEFIT_OF_DOUBT = 2  # neutral ratings added to a user's record in each genre


def taste(histories: Histories, genres: sparse.csr_array) -> np.ndarray:
    """A weight per rating: up to 1, rising with its stars, unless it is a dislike.

    A dislike still shows interest if the user's stars are mostly good in each of the movie's
    genres. Otherwise it counts against movies like it.
    """
    ratings = histories.ratings
    weight = np.nan_to_num(ratings.stars, nan=WITHOUT_STARS)
    if (disliked := ratings.disliked).any():
        stars = weight[disliked]
        leniency = np.interp(stars, [0.2, 0.4], [0, 0.3])  # none for one star, most for two
        weight[disliked] = np.minimum(
            np.maximum(stars, 0), _mood(ratings, genres, disliked) + leniency
        )
    weight = np.where(weight > 0, WATCHED + (1 - WATCHED) * weight, weight)
    return (
        weight * (histories.weights > 0)
        if ratings.scale.has_stars
        else histories.weights * WITHOUT_STARS
    )


def freshness(ratings: Events) -> np.ndarray:
    """1 for a user's latest rating, halving every `HALF_LIFE` ratings back; 0 with no time."""
    if ratings.timestamp is None:
        return np.zeros(len(ratings))
    age = _ages(ratings.offsets, np.nan_to_num(ratings.timestamp, nan=-np.inf))
    return np.where(np.isnan(ratings.timestamp), 0, 0.5 ** (age / HALF_LIFE))


def lasting(ratings: Events, taste: np.ndarray) -> np.ndarray:
    return _unit_length(ratings, taste)


def recent(ratings: Events, taste: np.ndarray) -> np.ndarray:
    """Taste, faded by age."""
    return _unit_length(ratings, taste * freshness(ratings))


def genres_of(data: Dataset) -> sparse.csr_array:
    links = data.links.get("genre")
    return links.matrix if links else sparse.csr_array((len(data.movies), 0))


def _unit_length(ratings: Events, weight: np.ndarray) -> np.ndarray:
    """Scale each user's weights to length 1, so that long and short histories score alike."""
    user = ratings.user
    length = np.sqrt(np.bincount(user, weight**2, len(ratings.counts)))
    return weight / np.maximum(length, WITHOUT_STARS / 2)[user]


def _mood(ratings: Events, genres: sparse.csr_array, disliked: np.ndarray) -> np.ndarray:
    """For each dislike, from -1 to 1, how the user feels about its least liked genre."""
    mood, size = np.full(disliked.sum(), WITHOUT_GENRES), genres.shape[0]
    stars = np.nan_to_num(ratings.stars, nan=WITHOUT_STARS)
    net = ratings.matrix(np.interp(stars, [0.2, 1], [-1, 1]), size) @ genres
    count = ratings.matrix(np.ones(len(ratings)), size) @ genres
    count.data = 1 / (count.data + BENEFIT_OF_DOUBT)
    own = genres[ratings.movie[disliked]]
    if own.nnz:
        user = np.repeat(ratings.user[disliked], np.diff(own.indptr))
        liking, has_genre = net.multiply(count).tocsr()[user, own.indices], np.diff(own.indptr) > 0
        mood[has_genre] = np.minimum.reduceat(liking, own.indptr[:-1][has_genre])
    return mood


def _ages(offsets: np.ndarray, time: np.ndarray) -> np.ndarray:
    """How many of the user's ratings are later. Those of one moment share the middle place."""
    age = np.empty(len(time))
    for start, stop in pairwise(offsets.tolist()):
        own = -time[start:stop]
        ordered = np.sort(own)
        age[start:stop] = ordered.searchsorted(own) + ordered.searchsorted(own, "right") - 1
    return age / 2
