"""Kinds of event, repeats, friends and content."""

import logging

import numpy as np
import pandas as pd
import pytest

import neorec
from neorec import sources
from neorec.errors import InvalidInput, NotFound
from tests.sources.views import linked, rows


def log(text):
    """`log("a:x:view:1")`: user:movie:event:timestamp."""
    frame = pd.DataFrame([row.split(":") for row in text.split()])
    return frame.set_axis(["user", "item", "event", "timestamp"][: frame.shape[1]], axis=1)


SHOP = log("a:x:view:1 a:x:View:2 a:x:transaction:3 a:x:transaction:4 a:y:add-to-cart:5 b:y:view:6")


def test_the_purchase_is_the_goal_and_that_is_said(caplog):
    with caplog.at_level(logging.INFO, "neorec"):
        reading = sources.inspect(SHOP)
    data = reading.data
    assert data.events.kinds == ("transaction", "add_to_cart", "view")
    assert "Predicting 'transaction'" in caplog.text
    assert "2 transaction (the goal), 1 add_to_cart, 3 view" in reading.summary[0]["note"]
    assert (len(data.events), len(data.ratings), len(data.to_frame())) == (6, 1, 5)
    assert rows(neorec.read(data.to_frame())) == rows(data)


def test_a_goal_can_be_named_and_must_be_where_none_is_obvious():
    assert len(neorec.read(SHOP, goal="VIEW").ratings) == 2
    with pytest.raises(NotFound, match="add_to_cart, transaction, view"):
        neorec.read(SHOP, goal="like")
    with pytest.raises(InvalidInput, match=r"Which kind.*click, share.*`goal="):
        neorec.read(log("a:x:click a:y:share"))
    with pytest.raises(InvalidInput, match="needs a column of kinds"):
        neorec.read(SHOP, goal="view", columns={"event": ""})


def test_a_column_with_an_id_for_each_event_holds_no_kinds():
    frame = pd.DataFrame({"user": "a", "item": range(30), "event": range(30)})
    assert neorec.read(frame).events.kinds == ()


def test_only_the_goal_is_seen_and_with_repeats_nothing_is():
    frame = log("a:x:buy a:y:view b:x:buy b:y:buy")
    for repeats, expected in (False, {"y"}), (True, {"x", "y"}):
        model = neorec.fit("popular", neorec.read(frame, repeats=repeats))
        assert set(model.recommend("a")["movie"]) == expected


def test_data_full_of_repeats_is_remarked_on(caplog):
    frame = pd.DataFrame({"user": "a", "item": ["milk", "tea"] * 20, "timestamp": range(40)})
    assert len(neorec.read(frame, repeats=True).to_frame()) == 40
    assert not caplog.text
    neorec.read(frame)
    assert "95% of the events repeat" in caplog.text and "`repeats=True`" in caplog.text


def test_friends_count_both_ways_and_need_no_rating(write):
    friends = write("f.tsv", "userID\tfriendID\na\tb\nb\ta\nnew\ta\na\ta\n")
    data = neorec.read(SHOP, friends=friends)
    assert list(data.users.index) == ["a", "b", "new"]
    assert data.histories.friends.toarray().tolist() == [[0, 1, 1], [1, 0, 0], [1, 0, 0]]


def test_late_users_bring_their_kinds_and_friends():
    data = neorec.read(SHOP)
    friends = pd.DataFrame({"user": ["z", "z"], "friend": ["b", "stranger"]})
    late = data.adopt(
        neorec.read(log("z:y:view z:x:share z:gone:view"), goal="view", friends=friends)
    )
    assert rows(late) == [("z", "y", "view")]
    assert len(late.ratings) == 0
    assert late.histories[late.users.positions(["z"])].friends.toarray().tolist() == [[0, 1]]


MOVIES = pd.DataFrame(
    {
        "movie": ["x", "y"],
        "plot": ["A whale.", None],
        "blurb": ["Wet", "Dry"],
        "actors": ["Al, Bo", "Bo, Cy, Jr."],
        "crew": ["Di|Ed", "Di"],
        "price": [3.5, 4],
        "plotEmbedding": [None, [0.5, -1e-3]],
    }
)


def test_content_by_its_usual_names():
    data = neorec.read(SHOP, movies=MOVIES)
    assert data.texts.tolist() == ["A whale.", ""]
    assert linked(data, "actors") == [("x", "Al"), ("x", "Bo"), ("y", "Bo"), ("y", "Cy, Jr.")]
    assert list(data.movie_attributes) == ["blurb", "crew", "price"]
    np.testing.assert_allclose(data.vectors["plotEmbedding"], [[0, 0], [0.5, -1e-3]])


def test_content_by_choice():
    data = neorec.read(SHOP, movies=MOVIES, columns={"text": ["blurb", "plot"], "links": "crew"})
    assert (data.texts.tolist(), list(data.links)) == (["Wet A whale.", "Dry"], ["crew"])
    with pytest.raises(InvalidInput, match=r"has no column 'cast'. Its columns are: movie, plot"):
        neorec.read(SHOP, movies=MOVIES, columns={"links": "cast"})


def test_a_short_vector_is_named(write):
    movies = write("m.csv", 'id,embedding\nx,"[1, 2]"\ny,"[3, 4]"\nz,[5]\n')
    with pytest.raises(InvalidInput, match="line 4, column embedding"):
        neorec.read(SHOP, movies=movies)


def test_a_goal_is_found_however_it_is_spelled(write):
    data = neorec.read(write("r.csv", "user,item,event\na,x,buy\na,y,Add to cart\n"))
    assert data.with_goal("Add to cart").events.kinds == ("add_to_cart", "buy")
