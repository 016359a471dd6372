"""MovieLens 100K's `ua` split, against figures from independent dense implementations."""

import pytest

import neorec
from neorec.methods import create
from neorec.sources import read_test

# Method, parameters, and the degree of agreement without and with genres.
REFERENCE = [
    ("lplus", {}, 0.9088, 0.9105),
    ("cos-lplus", {}, 0.9038, 0.9029),
    ("commute", {}, 0.8567, 0.8566),
    ("one-way", {}, 0.8565, 0.8565),
    ("return", {}, 0.8032, 0.8315),
    ("pca-commute", {"axes": 60}, 0.8706, 0.8656),
    ("dijkstra", {}, 0.5016, 0.5002),
    ("katz", {"attenuation": 0.85}, 0.8512, None),
    ("katz", {"attenuation": 0.05}, 0.8787, 0.8791),
    ("knn", {"neighbours": 10}, 0.8732, None),
    ("knn", {"neighbours": 100}, 0.9249, None),
    ("cosine", {"neighbours": 50}, 0.9257, None),
]
CASES = [
    pytest.param(name, parameters, genres, figure, id=f"{name} {parameters} {genres=}")
    for name, parameters, *figures in REFERENCE
    for genres, figure in zip((False, True), figures, strict=True)
    if figure is not None
]


@pytest.fixture(scope="module")
def ua(real_data):
    folder = real_data("ml-100k")
    return {"data": neorec.read(folder), "test": read_test(folder / "ua.test")}


@pytest.mark.parametrize(("name", "parameters", "genres", "figure"), CASES)
def test_agreement_matches_the_reference(ua, name, parameters, genres, figure):
    results = neorec.evaluate(methods=create(name, **parameters), genres=genres, **ua)
    assert results["agreement"].item() == pytest.approx(figure, abs=0.002)
