"""Recommenders in `neorec.toml`, as `fit`, `evaluate` and `tune` take them."""

import json
import tomllib
from pathlib import Path

import pytest

import neorec
from neorec.errors import InvalidInput, NotFound
from neorec.methods import create
from neorec.recommenders import named
from tests.datasets import planted_tastes

DATA = planted_tastes(users=40, movies=40, per_user=8)
FILE = Path("neorec.toml")
SETTINGS = """
# mine
[methods.rp3beta]
beta = 0.2

[recommenders.Short_Walk]
method = "rp3beta"
parameters = { neighbours = 3 }
"""


@pytest.fixture(autouse=True)
def _settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FILE.write_text(SETTINGS)


def test_python_takes_the_tuned_parameters_and_the_names():
    assert neorec.fit("rp3beta", DATA).method == create("rp3beta", beta=0.2)
    assert neorec.fit("rp3beta", DATA, beta=0.9).method.beta == 0.9
    assert neorec.fit(create("rp3beta"), DATA).method.beta == 0.5
    model = neorec.fit("short-walk", DATA)
    assert model.method == create("rp3beta", beta=0.2, neighbours=3)
    assert set(model.recommend()["method"]) == {"short-walk"}
    neorec.save_model(model, "saved")
    assert neorec.load_model("saved").name == "short-walk"


def test_two_settings_of_one_method_are_evaluated_side_by_side(cli):
    chosen = "-m", "rp3beta,short-walk", "--set", "short_walk.beta=0.3"
    rows = json.loads(cli("evaluate", "demo", *chosen, "--format", "json").stdout)
    expected = [create("rp3beta", beta=0.2), create("rp3beta", beta=0.3, neighbours=3)]
    assert [row["method"] for row in rows] == ["rp3beta", "short-walk"]
    assert [row["map"] for row in rows] == list(
        neorec.evaluate(neorec.read("demo"), expected)["map"]
    )


def test_tuning_saves_under_the_recommenders_name(cli):
    ended = cli("tune", "demo", "-m", "short-walk", "--trials", 3)
    assert "Saved [recommenders.Short_Walk]" in ended.stderr
    saved = tomllib.loads(FILE.read_text())
    assert saved["methods"] == {"rp3beta": {"beta": 0.2}}
    assert saved["recommenders"]["Short_Walk"]["parameters"].keys() == {"beta", "neighbours"}
    assert "# mine" in FILE.read_text()


def test_each_recommender_is_evaluated_on_its_own_mapping(graph, cli):
    graph.load(DATA)
    graph.session.run(
        "MATCH (u:User)-[:RATED]->(m) WHERE toInteger(u.userId) < 12 CREATE (u)-[:VIEWED]->(m)"
    )
    FILE.write_text('[recommenders.browsing]\nmethod = "popular"\ngraph = { rated = "VIEWED" }')
    rows = json.loads(cli("evaluate", "-m", "popular,browsing", "--format", "json").stdout)
    assert {row["method"]: row["users"] for row in rows} == {"popular": 40, "browsing": 12}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[recommenders.bpr]\nmethod = "ease"', "a name that is taken"),
        ('[recommenders.all]\nmethod = "ease"', "cannot be named 'all'"),
        ('[recommenders."../x"]\nmethod = "ease"', "cannot be named"),
        ("[recommenders.x]\ngraph = {}", 'takes method = "NAME"'),
        ('[recommenders.x]\nmethod = "bpr"\nfactors = 3', "parameters = "),
        ('[recommenders]\nmethod = "bpr"', r"under \[recommenders.method\]"),
    ],
)
def test_a_wrong_entry_is_refused(text, message):
    FILE.write_text(text)
    with pytest.raises(InvalidInput, match=message):
        named.every()


def test_an_unknown_name_lists_the_known():
    with pytest.raises(NotFound, match="popular, short-walk"):
        neorec.fit("long-walk", DATA)
