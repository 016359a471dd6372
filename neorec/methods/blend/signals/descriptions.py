"""What movies are like, as sparse features: links, words and properties."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from neorec.data.dataset import Dataset
from neorec.linalg.matrices import reciprocal, scaled_columns, scaled_rows
from neorec.methods.bpr import features
from neorec.methods.shared import Shared

COMMONEST = 0.05  # a word of more than this share of the texts tells nothing about one
FEW_TEXTS = 10  # ...unless they are no more than this
FILLERS = ("", "has", "in", "is", "by", "of", "to")  # in the name of a relationship
NOUNS = {
    "acted": "actor",
    "authored": "author",
    "belongs": "group",
    "categories": "category",
    "directed": "director",
    "made": "maker",
    "part": "group",
    "produced": "producer",
    "supplied": "supplier",
    "supplies": "supplier",
    "written": "writer",
    "wrote": "writer",
}


class Description(NamedTuple):
    part: str
    phrase: str  # the evidence, with {} where the features that two movies share go
    names: pd.Index
    matrix: sparse.csr_array  # movies x names, by TF-IDF, with rows of length 1
    least: float = 0.0  # a smaller overlap is chance, and no evidence


def descriptions(data: Dataset, shared: Shared) -> Iterator[Description]:
    """One for each kind of link, for the genres by decade, the titles, prose and properties."""
    for kind, links in data.used_links.items():
        part = f"same {_noun(kind)}"
        phrase = part.replace("{}", "") + " ({}) as"
        yield Description(part, phrase, links.names.index, _tf_idf(links.matrix))
    yield from shared.once("descriptions", lambda: list(_of_table(data)))


def _noun(kind: str) -> str:
    """What is at the end of a column or a relationship: `actors` and `ACTED_IN` are "actor"."""
    words = re.split(r"[\W_]+", re.split("[<>]", kind.strip("<>"))[-1].lower())
    noun = " ".join(word for word in words if word not in FILLERS) or kind.lower()
    return NOUNS.get(noun, re.sub("(?<=[^aisu])(?<!ie)s$", "", noun))


def _of_table(data: Dataset) -> Iterator[Description]:
    """Those that no fold changes."""
    if "genre" in data.walk_links and not np.isnan(data.years).all():
        genres = data.links["genre"]
        movie, genre = genres.matrix.nonzero()
        decade = pd.Series(data.years[movie] // 10 * 10, movie).astype("Int64").astype("str")
        eras = (decade + "s " + genres.names.index[genre].to_numpy()).dropna()
        yield Description("same genre", "you like {}, such as", *_counted(eras, len(data.movies)))
    if "title" in data.movie_table:
        titles = data.movie_table["title"].astype("str").str.replace(r"\(\d{4}\)", "", regex=True)
        yield Description("similar title", "has “{}” in its title, like", *_words(titles), 0.6)
    if data.texts is not None:
        yield Description("similar description", "about {}, like", *_words(data.texts), 0.08)
    if vocabulary := features.vocabulary_of(data.movie_attributes):
        names = [
            f"{column} {value}" if isinstance(value, str) else f"{column} from {value:g}"
            for column, values in vocabulary.items()
            for value in values
        ]
        matrix = _tf_idf(features.of_table(data.movie_attributes, vocabulary)[:, 1:])
        yield Description("similar properties", "has {}, like", pd.Index(names), matrix)


def _words(texts: pd.Series) -> tuple[pd.Index, sparse.csr_array]:
    """The words of three letters or more that join some of the texts, but not too many."""
    spaced = texts.fillna("").str.lower().str.replace(r"[\W_]+", " ", regex=True, flags=re.UNICODE)
    words = spaced.reset_index(drop=True).str.split().explode().dropna().astype("str")
    holders = words.reset_index().drop_duplicates().iloc[:, 1].value_counts()
    useful = holders.between(2, max(COMMONEST * len(texts), FEW_TEXTS))
    return _counted(words[words.isin(holders.index[useful]) & (words.str.len() > 2)], len(texts))


def _counted(names: pd.Series, n_movies: int) -> tuple[pd.Index, sparse.csr_array]:
    """From names that are indexed by the positions of their movies."""
    column, distinct = pd.factorize(names, sort=True)
    cells = np.ones(len(names)), (names.index.to_numpy(int), column)
    counts = sparse.csr_array(cells, shape=(n_movies, len(distinct)))
    counts.data = 1 + np.log(counts.data)
    return pd.Index(distinct, dtype="str"), _tf_idf(counts)


def _tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    weighted = scaled_columns(counts, np.log1p(counts.shape[0] * reciprocal(holders)))
    return scaled_rows(weighted, reciprocal(np.sqrt(weighted.power(2).sum(axis=1))))
