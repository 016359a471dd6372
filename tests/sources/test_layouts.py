"""MovieLens folders, the real data sets and the demo sample."""

import hashlib
import shutil

import pytest

import neorec
from neorec import NeorecError, sources
from tests.sources.views import linked, rows

TITLE = "Misérables: Two (1986)"
LAYOUTS = {
    "100k": {
        "u.data": "7\t1\t4\t881250949\n",
        "u.item": f"1|{TITLE}|01-Jan-1986||http://x|1|1{'|0' * 17}\n",
        "u.user": "7|25|F|writer|05711\n",
        "u.genre": "unknown|0\n",
    },
    "1m": {
        "ratings.dat": "7::1::4::881250949\n",
        "movies.dat": f"1::{TITLE}::Action\n",
        "users.dat": "7::F::25::20::05711\n",
    },
    "csv": {
        "ratings.csv": "userId,movieId,rating,timestamp\r\n7,1,4.0,881250949\r\n",
        "movies.csv": f"movieId,title,genres\r\n1,{TITLE},Action\r\n",
        "users.csv": "userId,age,gender,occupation,zip\r\n7,25,F,writer,05711\r\n",
    },
}


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_three_layouts_agree(write, tmp_path, layout, zipped):
    for name, text in LAYOUTS[layout].items():
        source = write(f"in/ml/{name}", text, "latin-1").parent
    data = neorec.read(
        shutil.make_archive(tmp_path / "ml", "zip", source.parent) if zipped else source
    )
    assert rows(data) == [("7", "1", 4, 881250949)]
    assert data.movie_table.loc["1", ["title", "year"]].tolist() == [TITLE, 1986]
    user = {"age": 25, "gender": "F", "occupation": "writer", "zip": "05711"}
    assert data.user_table.loc["7"].to_dict() == user
    assert linked(data) == [("1", "Action")]


@pytest.mark.parametrize("name", ["u.data", "ua.base", "ua.test", "u1.test", "ratings.dat"])
def test_known_files_need_no_header(write, name):
    assert rows(neorec.read(write(name, "7\t1\t4\n"))) == [("7", "1", 4)]


def test_links_and_tags(write):
    write("ml/ratings.csv", "userId,movieId\n7,1\n")
    write("ml/links.csv", "movieId,imdbId,tmdbId\n1,0114709,\n")
    tags = write("ml/tags.csv", "userId,movieId,tag\n7,1,fun\n8,1,Fun\n8,2,fun\n9,1,\n")
    reading = sources.inspect(tags.parent)
    assert reading.data.movie_table.loc["1"].to_dict() == {"imdbId": "0114709"}
    assert linked(reading.data, "tag") == [("1", "fun"), ("2", "fun")]
    assert [reading.summary[-1][what] for what in ("loaded", "merged", "empty")] == [2, 1, 1]


def test_a_list_of_tags_that_names_no_movie_is_left_out(write, caplog):
    write("set/ratings.csv", "user,item\na,x\n")
    assert not neorec.read(write("set/tags.dat", "tagID\ttagValue\n1\tmetal\n").parent).links
    assert "tags.dat is left out" in caplog.text


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a.csv", "b.csv"], "Which file holds the ratings"),
        (["ratings.csv", "ratings.tsv"], "could each hold the ratings"),
    ],
)
def test_a_folder_with_two_candidates_gets_a_question(write, tmp_path, names, message):
    for name in names:
        write(name, "user,movie\na,x\n")
    with pytest.raises(NeorecError, match=message):
        neorec.read(tmp_path)


def test_an_unknown_source_lists_the_known_names():
    with pytest.raises(NeorecError, match=r"no file or folder 'ml-2m'.*ml-100k"):
        neorec.read("ml-2m")


@pytest.mark.parametrize(
    ("name", "counts", "movie", "title"),
    [
        ("ml-100k", (943, 1682, 100_000), "543", "Misérables, Les (1995)"),
        ("ml-latest-small", (610, 9742, 100_836), "73", "Misérables, Les (1995)"),
        ("ml-1m", (6040, 3883, 1_000_209), "73", "Misérables, Les (1995)"),
        ("movietweetings-100k", (16_554, 10_506, 100_000), "0004936", "The Bank (1915)"),
        ("lastfm-2k", (1892, 17_632, 92_834), "1686", '"Weird Al" Yankovic'),
        ("gowalla", (29_858, 40_981, 1_027_370), "0", "0"),
    ],
)
def test_real_data(real_data, name, counts, movie, title):
    data = neorec.read(real_data(name))
    assert (len(data.users), len(data.movies), len(data.ratings)) == counts
    assert data.titles[data.movies.positions([movie])] == [title]


def test_the_demo_is_the_same_everywhere():
    text = neorec.read("demo").to_frame().to_csv(lineterminator="\n")
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "03d3153612fd2e10"


def test_the_demo_has_the_viewer_and_film_of_the_examples():
    data = neorec.read("demo")
    seen = {data.movie_table.title[movie] for user, movie, *_ in rows(data) if user == "42"}
    assert data.movie_table.title["50"] == "Star Wars (1977)"
    assert {"Alien (1979)", "The Empire Strikes Back (1980)"} <= seen
    assert "Star Wars (1977)" not in seen
    assert data.user_table["name"].str.startswith("Generated").all()
