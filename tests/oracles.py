"""Slow, obvious, dense versions of the methods. Nodes are movies, then users, then links."""

import numpy as np
from scipy.sparse import csgraph


def adjacency(data):
    edges = data.biadjacency.toarray()
    others, movies = edges.shape
    return np.block([[np.zeros((movies, movies)), edges.T], [edges, np.zeros((others, others))]])


def pinv(A):
    return np.linalg.pinv(np.diag(A.sum(1)) - A, hermitian=True, rtol=1e-11)


def connected(A):
    component = csgraph.connected_components(A)[1]
    return component[:, None] == component


def first_passage(A):
    """H[i, k] from its definition: solve the one-step recurrence for each target."""
    H, same = np.full(A.shape, np.inf), connected(A)
    P = A / np.maximum(A.sum(1, keepdims=True), 1e-300)
    for k in range(len(A)):
        rest = np.flatnonzero(same[k] & (np.arange(len(A)) != k))
        H[rest, k] = np.linalg.solve(np.eye(len(rest)) - P[np.ix_(rest, rest)], np.ones(len(rest)))
        H[k, k] = 0
    return H


def on_graph(formula):
    """Turn a node x node formula into users x movies scores, unreachable across components."""

    def scores(data, **parameters):
        A, movies = adjacency(data), len(data.movies)
        with np.errstate(all="ignore"):
            whole = np.where(connected(A), formula(A, **parameters), -np.inf)
        return whole[movies : movies + len(data.users), :movies]

    return scores


def cos_lplus(A):
    length = np.sqrt(np.diag(pinv(A)))
    return pinv(A) / np.outer(length, length)


def pca_commute(A, axes):
    out = np.zeros(A.shape)
    for members in np.unique(connected(A), axis=0):
        block = np.ix_(members, members)
        values, vectors = np.linalg.eigh(pinv(A[block]))
        points = vectors[:, -axes:] * np.sqrt(np.abs(values[-axes:]))
        out[block] = -A[block].sum() * ((points[:, None] - points) ** 2).sum(2)
    return out


def katz(A, attenuation):
    alpha = attenuation / np.linalg.eigvalsh(A)[-1]
    return np.linalg.inv(np.eye(len(A)) - alpha * A) - np.eye(len(A))


def dijkstra(A):
    return -csgraph.floyd_warshall(np.where(A > 0, 1 / A, 0))


def vote(similarity):
    def scores(data, neighbours):
        X = data.edges.toarray()
        out = np.zeros(X.shape)
        for u, own in enumerate(X):
            alike = np.array([similarity(own, x) if own @ x else 0.0 for x in X])
            alike[u] = 0
            nearest = np.argsort(-alike.round(12), kind="stable")[:neighbours]
            out[u] = alike[nearest] @ X[nearest] / (alike[nearest].sum() or 1)
        return np.where(out > 0, out, -np.inf)

    return scores


def ease(data, regularization, dropout, damping):
    """Each movie is a ridge regression on all the others."""
    edges = data.edges.toarray()
    count = np.maximum((edges > 0).sum(1), 1)
    weight = count**-damping * (edges > 0).sum() / (count**-damping @ (edges > 0).sum(1))
    X = edges * np.sqrt(weight)[:, None]
    penalty = regularization + dropout / (1 - dropout) * (X**2).sum(0)
    W = np.zeros((X.shape[1],) * 2)
    for m in range(len(W)):
        rest = np.arange(len(W)) != m
        A = X[:, rest]
        W[rest, m] = np.linalg.solve(A.T @ A + np.diag(penalty[rest]), A.T @ X[:, m])
    return edges @ W


def rp3beta(data, beta, neighbours):
    X = data.edges.toarray()
    user_degree, movie_degree = np.maximum(X.sum(1), 1e-30), np.maximum(X.sum(0), 1e-30)
    W = (X.T / movie_degree[:, None]) @ (X / user_degree[:, None]) / movie_degree**beta
    np.fill_diagonal(W, 0)
    for row in W:
        row[np.argsort(-row.round(12), kind="stable")[neighbours:]] = 0
    out = X / user_degree[:, None] @ W
    return np.where(out > 0, out, -np.inf)


# name: (oracle, the parameters to compare at)
ORACLES = {
    "lplus": (on_graph(pinv), {}),
    "cos-lplus": (on_graph(cos_lplus), {}),
    "commute": (on_graph(lambda A: -first_passage(A) - first_passage(A).T), {}),
    "one-way": (on_graph(lambda A: -first_passage(A)), {}),
    "return": (on_graph(lambda A: -first_passage(A).T), {}),
    "pca-commute": (on_graph(pca_commute), {"axes": 100}),
    "katz": (on_graph(katz), {"attenuation": 0.6}),
    "dijkstra": (on_graph(dijkstra), {}),
    "knn": (vote(lambda a, b: a @ b / (a @ a + b @ b - a @ b)), {"neighbours": 3}),
    "cosine": (vote(lambda a, b: a @ b / np.sqrt((a @ a) * (b @ b))), {"neighbours": 100}),
    "ease": (ease, {"regularization": 2.0, "dropout": 0.25, "damping": 0.5}),
    "rp3beta": (rp3beta, {"beta": 0.5, "neighbours": 100}),
    "popular": (lambda data: np.tile((data.edges > 0).sum(0), (len(data.users), 1)), {}),
}
