"""Training a head on examples, by Adam on a softmax over each history's movies."""

from dataclasses import replace

import numpy as np

from neorec.methods.blend.examples import Examples
from neorec.methods.blend.head import Head

HIDDEN = 32
BATCH, EPOCHS, FEWEST_STEPS, MOST_STEPS = 48, 6, 100, 3000
LEARNING_RATE = 0.02  # at first; it shrinks to zero
PENALTY = 3.0  # on the squared weights, against the summed loss of all examples
LUCK = 0.2  # the variance of a movie's own bias
COMPARED_ON = 4000  # examples
TIE_BREAK = 0.01  # the weight of the untrained head beside a single signal


def best_head(
    untrained: Head, examples: Examples, names: list[str], rng: np.random.Generator
) -> tuple[Head, str]:
    """A trained head, unless one signal alone does better on the examples; and which it is."""
    sample = examples[rng.permutation(len(examples))[:COMPARED_ON]]
    base = TIE_BREAK * untrained.of_squashed(sample.z)
    singles = [sample.ndcg(base + column) for column in np.moveaxis(sample.z, 2, 0).copy()]
    column, head = int(np.argmax(singles)), trained(untrained, examples, rng)
    if sample.ndcg(head.of_squashed(sample.z)) >= singles[column]:
        return head, "trained"
    alone = TIE_BREAK * untrained.linear + (np.arange(len(names)) == column)
    return replace(untrained, linear=alone.astype(np.float32)), names[column]


def trained(untrained: Head, examples: Examples, rng: np.random.Generator) -> Head:
    """It starts as the untrained head, and the penalty draws it back there.

    Each movie also gets a bias in each fold, which is dropped afterwards. It takes up what luck a
    movie had there, which the head would otherwise learn by heart and expect of the next like it.
    """
    some = examples.z[:: -(-len(examples) // COMPARED_ON)].reshape(-1, len(untrained.scale))
    mean = some.mean(axis=0, dtype=np.float64).astype(np.float32)
    spread = (some - mean).std(axis=0) + np.float32(0.05)
    inner = rng.standard_normal((HIDDEN, len(mean)), np.float32) / np.float32(len(mean) ** 0.5)
    start = untrained.linear * spread  # Adam works on the weights of standardised columns.
    adam = _Adam([start.copy(), inner, *np.zeros((2, HIDDEN), np.float32)])
    offsets, targets = _offsets_and_targets(examples)
    luck = np.zeros(examples.movie.max() + 1, np.float32)
    curvature = np.bincount(examples.movie.ravel(), targets.ravel()) + 1 / LUCK + 3

    def head() -> Head:
        linear, inner, bias, outer = adam.weights
        inner, bias = inner / spread, bias - inner @ (mean / spread)
        return replace(untrained, linear=linear / spread, inner=inner, bias=bias, outer=outer)

    steps = int(np.clip(EPOCHS * len(examples) // BATCH, FEWEST_STEPS, MOST_STEPS))
    for rate in np.linspace(LEARNING_RATE, 0, steps, endpoint=False).tolist():
        batch = rng.integers(len(examples), size=BATCH)
        movies = examples.movie[batch]
        found = gradients(head(), examples.z[batch], offsets[batch] + luck[movies], targets[batch])
        by_score, linear, inner, bias, outer = found
        slopes = [linear / spread, (inner - np.outer(bias, mean)) / spread, bias, outer]
        for slope, weights, rest in zip(slopes, adam.weights, (start, 0, 0, 0), strict=True):
            slope += PENALTY / len(examples) * (weights - rest)
        adam.step(slopes, rate)
        by_luck = len(examples) * np.bincount(movies.ravel(), by_score, len(luck)) + luck / LUCK
        luck -= rate * by_luck / curvature
    return head()


class _Adam:
    def __init__(self, weights: list[np.ndarray]) -> None:
        self.weights, self.steps = weights, 0
        self.means = [np.zeros_like(x) for x in weights]
        self.squares = [np.zeros_like(x) for x in weights]

    def step(self, slopes: list[np.ndarray], rate: float) -> None:
        self.steps += 1
        states = zip(self.weights, slopes, self.means, self.squares, strict=True)
        for weights, slope, mean, square in states:
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            size = np.sqrt(square / (1 - 0.99**self.steps)) + 1e-8
            weights -= rate * mean / (1 - 0.9**self.steps) / size


def gradients(
    head: Head, z: np.ndarray, offsets: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Of the mean of -targets . log softmax(scores + offsets): by the scores, then by the head's
    linear, inner, bias and outer."""
    flat = z.reshape(-1, z.shape[2])
    hidden = flat @ head.inner.T
    hidden += head.bias
    np.maximum(hidden, 0, out=hidden)
    scores = (flat @ head.linear + hidden @ head.outer).reshape(offsets.shape) + offsets
    chances = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -40))
    chances *= targets.sum(axis=1, keepdims=True) / chances.sum(axis=1, keepdims=True)
    error = (chances - targets).ravel() / len(z)
    through = (hidden > 0) * error[:, None]
    bias = np.ones_like(error) @ through * head.outer
    return error, error @ flat, through.T @ flat * head.outer[:, None], bias, error @ hidden


def _offsets_and_targets(examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """An example weighs the square root of its gains, so that heavy users do not decide."""
    offsets = np.where(examples.count > 0, np.log(np.maximum(examples.count, 1)), -1e9)
    targets = examples.gain / np.sqrt(examples.gain.sum(axis=1, keepdims=True))
    return offsets.astype(np.float32), targets / targets.sum(axis=1).mean()
