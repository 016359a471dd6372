"""What columns mean: names, questions, movies, genres and users."""

import pandas as pd
import pytest

import neorec
from neorec import NeorecError, sources
from tests.sources.views import linked, rows

RATINGS = pd.DataFrame({"user": ["a"], "movie": ["1"]})
GENRES = [("1", "Action"), ("1", "Comedy"), ("2", "Comedy")]


@pytest.mark.parametrize("text", ["1,2,3\n4,5,1\n", "ann,Alien\nbob,Heat\n", "1 2\n3 4\n"])
def test_a_file_with_no_header_gets_a_question(write, text):
    with pytest.raises(NeorecError, match=r"Which column is the user.*'user': 1"):
        neorec.read(write("r.csv", text))


def test_numbers_answer_it(write):
    path = write("r.csv", "Export\nx,a\ny,b,5\nz,b,4\n")
    data = neorec.read(path, columns={"user": 2, "item": "1", "rating": "3"})
    assert rows(data) == [("a", "x", None), ("b", "y", 5), ("b", "z", 4)]


def test_unusual_names_are_listed_and_can_be_chosen(write):
    path = write("r.csv", "Who,What,Note\na,x,4\n")
    with pytest.raises(NeorecError, match=r"Who, What, Note.*'user': 'NAME'"):
        neorec.read(path)
    reading = sources.inspect(path, columns={"user": "who", "movie": "What"})
    assert [row["read as"] for row in reading.columns] == ["user", "movie", "(not read)"]
    assert "not read: Note" in reading.summary[0]["note"]


def test_two_columns_for_one_role_get_a_question(write):
    with pytest.raises(NeorecError, match="user and customer could each be the user"):
        neorec.read(write("r.csv", "user,customer,movie\na,b,x\n"))


def test_an_id_wins_over_a_name_and_a_role_can_be_switched_off(write):
    path = write("r.csv", "user,user_id,movie,time\nAnn,7,x,soon\n")
    assert rows(neorec.read(path, columns={"timestamp": ""})) == [("7", "x")]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"person": "user"}, "person is not a role"),
        ({"rating": "stars"}, "no column 'stars'. Its columns are: user, movie"),
        ({"title": "name"}, "No table has a column 'name'"),
        ({"user": "movie", "movie": "movie"}, "two roles"),
    ],
)
def test_a_wrong_choice_is_refused(columns, message):
    with pytest.raises(NeorecError, match=message):
        neorec.read(RATINGS, columns=columns)


def test_held_out_ratings_ignore_the_choices_for_other_tables(write):
    columns = {"user": "who", "title": "name", "movies.movie": "code"}
    assert rows(sources.read_test(write("t.csv", "who,item\na,x\n"), columns)) == [("a", "x")]


def test_movies(write):
    movies = write(
        "m.csv",
        "movieId,title,genres\n"
        '1,"Good, the ""Bad"" (1966)",Western\n'
        "0104257,Twin (1992),(no genres listed)\n"
        "104257,Twin (1992),unknown\n"
        "5,No year,\n",
    )
    data = neorec.read(RATINGS, movies=movies)
    assert list(data.movies.index) == ["0104257", "1", "104257", "5"]
    assert data.movie_table.loc["1"].to_dict() == {"title": 'Good, the "Bad" (1966)', "year": 1966}
    assert data.movie_table.loc["5", "year"] is pd.NA
    assert linked(data) == [("1", "Western")]


@pytest.mark.parametrize(
    ("option", "text"),
    [
        ("movies", "id,genres\n1,Action|Comedy\n2,comedy\n3,\n"),
        ("movies", 'id,Genre\n1,"Action, Comedy"\n2,Comedy\n'),
        ("movies", "id\tgenres\n1\t['Action', 'Comedy']\n2\t['Comedy']\n3\t[]\n"),
        ("movies", "id\tgenres\n1\t[{'id': 2, 'name': 'Action'}, {'name': 'Comedy'}]\n2\tComedy\n"),
        ("movies", "id,Action,Comedy,unknown,awards\n1,1,1,0,0\n2,0,1,0,1\n3,0,0,1,2\n"),
        ("movies", "id,genre_Action,genre_Comedy\n1,x,TRUE\n2,,yes\n"),
        ("genres", "movie,genre\n1,Action\n1,Comedy\n2,Comedy\n2,Comedy\n"),
    ],
)
def test_genres_in_every_form(write, option, text):
    assert linked(neorec.read(RATINGS, **{option: write("g.csv", text)})) == GENRES


def test_a_slip_among_flags_is_named(write):
    movies = write("m.csv", "id,Action,War\n1,1,0\n2,0,1\n3,maybe,1\n")
    with pytest.raises(NeorecError, match="line 4, column Action: 'maybe'"):
        neorec.read(RATINGS, movies=movies)


def test_not_every_flag_is_a_genre(write):
    data = neorec.read(RATINGS, movies=write("m.csv", "id,in_stock,on_sale\n1,1,0\n"))
    assert not data.links
    assert data.movie_table.loc["1"].to_dict() == {"in_stock": 1, "on_sale": 0}


def test_one_wide_table(write):
    text = "user,item,title,year,genres\na,1,,,\nb,1,Hot Fuzz,2007,Action|Comedy\nb,2,Big,,Comedy\n"
    data = neorec.read(write("r.csv", text))
    assert linked(data) == GENRES
    assert data.movie_table.loc["1"].to_dict() == {"title": "Hot Fuzz", "year": 2007}


def test_titles_serve_as_ids_and_years_keep_namesakes_apart(write):
    data = neorec.read(write("r.csv", "user,title,year\na,Dune,1984\na,Dune,2021\na,Heat,1995\n"))
    assert list(data.movies.index) == ["Dune (1984)", "Dune (2021)", "Heat"]


def test_users_keep_their_attributes(write):
    users = write("u.csv", "ID,Age,Sex,Zip Code,phone,visits\na,24,F,05711,0123,3\nb,,M,,,\n")
    table = neorec.read(RATINGS, users=users).user_table
    expected = {"age": 24, "gender": "F", "zip": "05711", "phone": "0123", "visits": 3}
    assert table.loc["a"].to_dict() == expected
    assert table.loc["b"].dropna().to_dict() == {"gender": "M"}


def test_tables_that_share_no_id_are_remarked_on(write, caplog):
    neorec.read(RATINGS, movies=write("m.csv", "id,title\n01,Alien\n"))
    assert "look like '1', and its like '01'" in caplog.text
