"""Blend's scores, split exactly into parts, and within a part into the user's movies."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neorec import parallel
from neorec.data.histories import Histories
from neorec.methods.blend.head import Head
from neorec.methods.blend.signals import Signals
from neorec.methods.blend.signals.audiences import Cosine
from neorec.methods.blend.signals.content import Alike, Embedding
from neorec.methods.blend.signals.facts import BASELINE
from neorec.methods.blend.signals.signal import Pairs, Terms
from neorec.ranking import reasons
from neorec.ranking.reasons import Entry, Explained
from neorec.ranking.top_k import Lists

AGAINST = "counts against it"
UNALIKE = 0.25  # how convincing a movie is that shares no content; a whole genre adds about 1
NAMED = 5  # movies for each part of an account
FAINT = 0.1  # a movie with less than this share of the part's largest amount goes unnamed
TERMS_AT_ONCE = 1 << 20  # A term takes some 200 bytes.


@dataclass(frozen=True, eq=False)
class BlendExplanations:
    signals: Signals
    head: Head
    histories: Histories

    def of_lists(self, lists: Lists, worded: bool = False) -> Explained:
        users = lists.owner

        def explain(block: np.ndarray) -> tuple[Lists, np.ndarray, list[Entry]]:
            own = slice(*users.searchsorted([block[0], block[-1] + 1]))
            split = self._split(block, users[own] - block[0], lists.movie[own])
            return split.reasons, split.shares, split.leads() if worded else []

        found = list(parallel.each(explain, self.blocks(lists)))
        shares = np.vstack([np.empty((0, len(self.signals.parts))), *(x[1] for x in found)])
        shares[:, -1] = lists.value - shares.sum(axis=1)
        leads = [lead for x in found for lead in x[2]] if worded else None
        return Explained(Lists.joined([x[0] for x in found]), shares, leads)

    def account(self, user: np.ndarray, movie: np.ndarray, score: float) -> list[Entry]:
        """Part by part, the largest first, and last the baseline."""
        split = self._split(user, np.zeros(1, int), movie)
        [shares], parts = split.shares, self.signals.parts
        largest_first = np.argsort(-shares[:-1], kind="stable")
        entries = [entry for i in largest_first for entry in split.entries(parts[i])]
        rest = score - sum(entry.amount for entry in entries)
        return [*entries, Entry(BASELINE, "constant", None, rest, "the score of an ordinary movie")]

    def blocks(self, lists: Lists) -> list[np.ndarray]:
        """The signals' blocks of users, cut further where lists x histories are many terms."""
        chunk = (lists.counts * self.histories.events.counts).cumsum() // TERMS_AT_ONCE
        if not chunk.any():
            return self.signals.blocks(self.histories)
        return [
            part
            for users in self.signals.blocks(self.histories)
            for part in np.split(users, np.flatnonzero(np.diff(chunk[users])) + 1)
        ]

    def _split(self, block: np.ndarray, users: np.ndarray, movies: np.ndarray) -> "_Split":
        past = self.signals.past(self.histories[block], self.head.within_visit)
        return _Split(self.signals, self.head, Pairs(past, users, movies))


class _Split:
    """The signals of some pairs, and their shares of the scores."""

    def __init__(self, signals: Signals, head: Head, pairs: Pairs) -> None:
        self.signals, self.pairs = signals, pairs
        self.found = [signal.at(pairs) for signal in signals.each]
        columns = [x.totals(pairs) if isinstance(x, Terms) else x for x in self.found]
        self.values = np.concatenate(columns, dtype=np.float32)
        reference = np.empty((len(self.values), len(pairs.past)), np.float32)
        for signal, own in zip(signals.each, signals.columns, strict=True):
            reference[own] = signal.reference(pairs.past)
        self.by_column = head.shares(self.values, reference[:, pairs.users])

    @cached_property
    def shares(self) -> np.ndarray:
        """Pairs x parts. The baseline's column is left at 0."""
        return self.by_column.T @ self.signals.part_of

    @cached_property
    def reasons(self) -> Lists:
        """Liked movies that add much to the score, and that are related to the movie."""
        pairs, amounts = self.pairs, self._amounts.sum(axis=0, dtype=np.float64)
        citable = pairs.past.liked[pairs.event] & (pairs.source != pairs.target)
        return reasons.convincing(pairs.offsets, pairs.source, amounts, self._relatedness * citable)

    def leads(self) -> list[Entry]:
        """For each pair, the one piece of evidence to tell first.

        That is the strongest direct one, such as a full cart or a friend, if it outweighs the best
        reason; or else that reason, in the words of the signal that makes the most of it.
        """
        signals, pairs, because = self.signals, self.pairs, self.reasons
        by_signal = np.add.reduceat(self.by_column, [x.start for x in signals.columns])
        first = np.append(because.movie, -1)[np.where(because.counts, because.offsets[:-1], -1)]
        terms = np.flatnonzero(pairs.source == first[pairs.pair])
        by_signal[signals.citing] = 0
        np.add.at(
            by_signal,
            (np.array(signals.citing)[:, None], pairs.pair[terms]),
            self._amounts[:, terms],
        )
        largest_first = np.argsort(-by_signal * signals.telling[:, None], axis=0, kind="stable")
        leads = []
        for pair, (user, movie) in enumerate(zip(pairs.users, pairs.movies, strict=True)):
            lead = Entry(BASELINE, "constant", None, 0.0)
            for i in largest_first[:, pair].tolist():
                signal, amount = signals.each[i], float(by_signal[i, pair])
                cited = int(first[pair]) if signal.cites else None
                if amount > 0 and (words := signal.words(pairs.past, user, movie, cited)):
                    kind = "contribution" if signal.cites else "share"
                    lead = Entry(signal.part, kind, cited, amount, words)
                    break
            leads.append(lead)
        return leads

    def entries(self, part: str) -> list[Entry]:
        """Of the one pair: the movies that speak for it most, then the rest of the part."""
        signals, past, movie = self.signals, self.pairs.past, int(self.pairs.movies[0])
        members = [i for i, signal in enumerate(signals.each) if signal.part == part]
        citing = [i for i in members if i in signals.citing]
        entries = self._by_movie(part, citing) if citing else []
        plain: dict[str, float] = {}
        for i in (i for i in members if i not in citing):
            amount = float(self.by_column[signals.columns[i]].sum())
            words = signals.each[i].words(past, 0, movie, None) if amount > 0 else AGAINST
            plain[words] = plain.get(words, 0) + amount
        largest_first = sorted(plain.items(), key=lambda item: -item[1])
        entries += [Entry(part, "share", None, amount, words) for words, amount in largest_first]
        return [entry for entry in entries if entry.amount]

    def _by_movie(self, part: str, members: list[int]) -> list[Entry]:
        past, movie = self.pairs.past, int(self.pairs.movies[0])
        each = self._amounts[[self.signals.citing.index(i) for i in members]].astype(np.float64)
        sources, first, source = np.unique(self.pairs.source, True, True)
        liked = np.array([np.bincount(source, row * past.liked, len(sources)) for row in each])
        amounts, entries = liked.sum(axis=0) * (sources != movie), []
        weights = amounts * self._relatedness[first]
        for j in np.argsort(-weights, kind="stable")[:NAMED]:
            signal, cited = self.signals.each[members[liked[:, j].argmax()]], int(sources[j])
            if weights[j] > max(FAINT * weights.max(), 0) and (
                words := signal.words(past, 0, movie, cited)
            ):
                entries.append(Entry(part, "contribution", cited, float(amounts[j]), words))
        entries.sort(key=lambda entry: -entry.amount)
        dislikes = float(each[:, past.disliked].sum())
        rest = float(each.sum()) - dislikes - sum(entry.amount for entry in entries)
        return [
            *entries,
            Entry(
                part, "rest", None, rest, "the rest of your history" if entries else "your history"
            ),
            Entry(part, "dislikes", None, dislikes, "what you disliked"),
        ]

    @cached_property
    def _relatedness(self) -> np.ndarray:
        """For each term, whether its two movies go together: by their audiences, and by content.

        A recent rating adds to the scores of many movies, and is no reason for most of them.
        """
        cosine, alike = np.zeros((2, len(self.pairs.pair)), np.float32)
        for signal, terms in zip(self.signals.each, self.found, strict=True):
            if isinstance(terms, Terms) and isinstance(signal, Cosine):
                cosine = terms.cells
            elif isinstance(terms, Terms) and isinstance(signal, Alike | Embedding):
                alike += np.maximum(terms.cells, 0)
        return np.square(np.square(np.square((1 + cosine) / 2))) * (UNALIKE + alike)

    @cached_property
    def _amounts(self) -> np.ndarray:
        """Citing signals x terms: what each term adds to its pair's score."""
        amounts = np.zeros((len(self.signals.citing), len(self.pairs.pair)), np.float32)
        slopes = self.by_column / np.where(self.values == 0, np.inf, self.values)
        for row, i in zip(amounts, self.signals.citing, strict=True):
            terms = self.found[i]
            assert isinstance(terms, Terms)
            terms.add_amounts(self.pairs, slopes[self.signals.columns[i]], row)
        return amounts
