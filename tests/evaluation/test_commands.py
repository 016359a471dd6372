import csv
import json
import tomllib
from pathlib import Path

import pytest

import neorec
from neorec import machine
from neorec.methods import METHODS
from tests.datasets import planted_tastes
from tests.graph import snapshot

DATA = planted_tastes(per_user=24)
PROMISED = {"method", "agreement", "map", "ndcg@10", "recall@10", "precision@10", "coverage"}


@pytest.fixture
def ratings(cli):
    DATA.to_frame().to_csv("ratings.csv", index=False)
    return "ratings.csv"


def rows(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_json_and_csv_hold_the_same_flat_rows(cli, ratings):
    command = "evaluate", ratings, "-m", "popular,lplus", "--format"
    found = rows(cli(*command, "json"))
    assert found[0].keys() >= {*PROMISED, "fit_seconds"}
    assert [row["method"] for row in found] == ["popular", "lplus"]
    written = csv.DictReader(cli(*command, "csv").stdout.splitlines())
    assert [float(row["map"]) for row in written] == [row["map"] for row in found]


def test_the_table_fits_100_columns_and_the_report_is_written(cli, ratings):
    options = "-m", "pca-commute,popular", "-k", 100, "-k", 5, "--variety", 0.25
    result = cli("evaluate", ratings, *options, "--report", "out.html")
    assert max(map(len, result.stdout.splitlines())) <= 100
    assert "precision@100" in result.stdout and "ndcg@5" in result.stdout
    assert "Evaluation on ratings.csv" in Path("out.html").read_text("utf-8")


def test_a_test_file_inside_the_source_is_not_learned_from(cli, ratings):
    test = DATA.to_frame().groupby("user").sample(2, random_state=0)
    test.to_csv("test.csv", index=False)
    DATA.to_frame().drop(test.index).to_csv("train.csv", index=False)
    whole, apart = (
        rows(cli("evaluate", source, "--test", "test.csv", "-m", "knn", "--format", "json"))[0]
        for source in (ratings, "train.csv")
    )
    assert [whole[name] for name in PROMISED] == [apart[name] for name in PROMISED]


def test_all_goes_on_when_memory_is_short(cli, ratings, monkeypatch):
    monkeypatch.setattr(machine, "available_memory", lambda: 1000)
    result = cli("evaluate", ratings, "-m", "all", "--format", "json")
    left_out = METHODS.keys() - {row["method"] for row in rows(result)}
    assert left_out and "popular" not in left_out
    assert all(f"{name} is left out." in result.stderr for name in left_out)


def test_the_database_is_evaluated_and_left_as_it_was(cli, graph):
    graph.load(DATA)
    before = snapshot(graph)
    [row] = rows(cli("evaluate", "-m", "lplus", "--split", "latest:3", "--format", "json"))
    assert row["map"] == pytest.approx(neorec.evaluate(DATA, "lplus", split="latest:3")["map"][0])
    assert snapshot(graph) == before


def test_tune_saves_what_evaluate_then_uses(cli, ratings):
    Path("neorec.toml").write_text("# ours\n[methods.bpr]\nfactors = 8\n")
    [row] = rows(cli("tune", ratings, "-m", "knn", "--trials", 8, "--format", "json"))
    text = Path("neorec.toml").read_text()
    saved = tomllib.loads(text)["methods"]
    assert text.startswith("# ours") and saved["bpr"] == {"factors": 8}
    assert row["trials"] == 8 and row["best"] >= row["default"]
    [used] = rows(cli("evaluate", ratings, "-m", "knn", "--format", "json"))
    tuned = neorec.methods.create("knn", **saved["knn"])
    assert row["parameters"] == [f"{name}={value}" for name, value in saved["knn"].items()]
    assert used["map"] == neorec.evaluate(DATA, tuned)["map"][0]


def test_tune_holds_what_is_set_and_need_not_save(cli, ratings):
    options = "-m", "bpr", "--set", "bpr.factors=3", "--trials", 4, "--no-save"
    [row] = rows(cli("tune", ratings, *options, "--format", "json"))
    assert "factors=3" in row["parameters"]
    assert not Path("neorec.toml").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate ratings.csv --test ratings.csv --split time", "Give only one"),
        ("evaluate ratings.csv --test ratings.csv", "both sides"),
        ("evaluate ratings.csv --report ratings.csv", "takes an .html file"),
        ("evaluate ratings.csv --report nowhere/out.html", "folder that exists"),
        ("evaluate ratings.csv --variety 2", "from 0 to 1"),
        ("evaluate ratings.csv --min-rating 6", "Lower it"),
        ("evaluate --movies ratings.csv", "need a SOURCE"),
        ("tune ratings.csv -m bpr -m dijkstra", "no parameter left"),
    ],
)
def test_a_mistake_gets_one_plain_message(cli, ratings, arguments, message):
    result = cli(*arguments.split())
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
