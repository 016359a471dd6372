"""`neorec explain` on the demo graph."""

import pytest

from neorec import NeorecError


def total(rows):
    return sum(row["contribution"] for row in rows if row["kind"] != "evidence")


@pytest.mark.parametrize("method", ["blend", "lplus", "commute"])
@pytest.mark.parametrize("rank", [1, 60])
def test_contributions_add_up_to_the_score_of_any_movie(demo, rows, method, rank):
    offer = demo.recommend("42", rank, method)[-1]
    found = rows("explain", "42", offer["title"], "-m", method)
    assert total(found) == pytest.approx(offer["score"], rel=1e-4)
    assert found[0]["score"] == pytest.approx(offer["score"], rel=1e-4)


def test_lplus_has_a_row_for_every_rated_movie(demo, sample):
    found = demo.explain("42", "1", "lplus")
    rated = sample.to_frame().query("user == '42'")["movie"]
    assert {row["movie"] for row in found if row["kind"] == "contribution"} == set(rated)
    assert found.caveat is None


def test_blend_gives_each_parts_share_and_the_movies_behind_it(demo, cli):
    movie = demo.recommend("42")[0]["movie"]
    found = demo.explain("42", movie)
    assert {row["part"] for row in found if row["movie"]} >= {
        "goes with your history",
        "same genre",
    }
    *table, summary = cli("explain", "42", movie).stdout.splitlines()
    assert any("often goes with" in line for line in table)
    for stored in demo.query("why"):
        if stored["kind"] == "share" and stored["contribution"]:
            share = total(row for row in found if row["part"] == stored["part"])
            assert share == pytest.approx(stored["contribution"], rel=1e-4)
            assert f"{stored['part']} {share:.4g}" in summary


def test_a_long_table_ends_in_one_row_for_the_rest(demo, cli):
    found = demo.explain("42", "50", "lplus")
    lines = cli("explain", "42", "50", "-m", "lplus").stdout.splitlines()[3:]
    assert len(lines) == 10 < len(found)
    assert f"{len(found) - 9} other movies" in lines[-2]
    shown = sum(float(line.split()[-1]) for line in lines)
    assert shown == pytest.approx(found[0]["score"], rel=5e-3)
    as_csv = cli("explain", "42", "50", "-m", "lplus", "--format", "csv").stdout
    assert len(as_csv.splitlines()) == 1 + len(found)


def test_evidence_is_called_so(demo, cli):
    assert "supporting evidence" in cli("explain", "42", "50", "-m", "bpr").stdout


def test_a_late_user_is_explained_from_their_ratings(demo, rate):
    rate("late", ["1", "2"])
    offer = demo.recommend("late", method="lplus")[0]
    found = demo.explain("late", offer["movie"], "lplus")
    assert {row["movie"] for row in found} == {"1", "2", None}
    assert total(found) == pytest.approx(offer["score"])


def test_a_user_with_no_history_has_nothing_to_explain(demo, rate):
    rate("silent")
    with pytest.raises(NeorecError, match="no ratings"):
        demo.explain("silent", "1")


def test_without_a_saved_model_the_stored_reasons_serve(demo, no_model, cli):
    offer = demo.recommend("42", method="lplus")[0]
    found = demo.explain("42", offer["movie"], "lplus")
    assert [row["movie"] for row in found] == [*offer["because"], None]
    assert total(found) == pytest.approx(offer["score"])
    assert "no saved model" in cli("explain", "42", offer["movie"]).stderr
    with pytest.raises(NeorecError, match="neorec score -m lplus"):
        demo.explain("42", "Unforgiven", "lplus")
