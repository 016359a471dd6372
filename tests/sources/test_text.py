"""Files as people save and type them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import neorec
from neorec import NeorecError, sources
from tests.sources.views import rows

CLEAN = "user,movie,rating\nann,Misérables,4.5\nann,007,3\nbob,007,1\n"
EXPECTED = [("ann", "007", 3), ("ann", "Misérables", 4.5), ("bob", "007", 1)]
SPELLINGS = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("4.5", '"4,5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "double colons": CLEAN.replace(",", "::"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": CLEAN.replace(",", "    ").replace("\n", " \n "),
    "padded": CLEAN.replace("007", '"007"').replace(",", " , "),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title": "Ratings, exported 2024\n\n" + CLEAN,
    "title of usual names": "User,Movie\n" + CLEAN,
    "title over spaces": "Our ratings 2024\n" + CLEAN.replace(",", " "),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "commented header": "# made by hand\n# " + CLEAN.replace(",", " "),
    "last separators": CLEAN.replace("\n", ",\n"),
    "header again": CLEAN + "user,movie,rating\n",
    "other names": CLEAN.replace("user,movie,rating", "Customer ID,PRODUCT_ID,Stars (1-5)"),
    "other order": "Rating,Item,User\n4.5,Misérables,ann\n3,007,ann\n1,007,bob\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_reads_like_the_clean_file(write, spelling):
    assert rows(neorec.read(write("r.txt", SPELLINGS[spelling]))) == EXPECTED


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_encodings(write, encoding):
    assert rows(neorec.read(write("r.csv", CLEAN, encoding))) == EXPECTED


def test_windows_punctuation(write):
    title = "Ocean\u2019s \u20ac11"
    assert rows(neorec.read(write("r.csv", f"user,movie\na,{title}", "cp1252"))) == [("a", title)]


cell = st.text("ab1 ,;|\t\"'é\n", min_size=1).map(str.strip).filter(bool)


@given(st.sets(st.tuples(cell, cell), min_size=1), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_wrote_comes_back(tmp_path_factory, pairs, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("user", "movie"), *sorted(pairs)])
    path = tmp_path_factory.mktemp("written") / "r.csv"
    path.write_bytes(text.getvalue().encode())
    assert rows(neorec.read(path)) == sorted(pairs)


def test_bare_quotes_between_tabs_are_text(write):
    path = write("r.tsv", 'user\titem\na\t"Weird Al" Yankovic\nb\t"open\nc\t12"\n')
    assert rows(neorec.read(path)) == [("a", '"Weird Al" Yankovic'), ("b", '"open'), ("c", '12"')]


def test_words_for_nothing_are_still_ids(write):
    assert rows(neorec.read(write("r.csv", "user,movie\nNA,null\n"))) == [("NA", "null")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,movie,rating\na,x,4\n\nb,y,good\n", r"line 4, column rating: 'good' is not a num"),
        ('Title\nuser,movie,rating\na,"x\ny",4\nb,y,inf\n', r"line 5, column rating: 'inf'"),
        ("user,movie\na,x\nb;y\n", "line 3, column movie: the empty cell"),
        ("user,movie\na,x\nb,Good, the Bad\n", "line 3: 'b,Good, the Bad' has 3 cells"),
        ('user,movie\na,"x\nb,y\nc,z\n', "line 2: .* quote that is not closed"),
        ("user,movie,rating\na,x,4\nb,y,3\nc,12", "line 4: 'c,12' ends early"),
        ("user,movie\na,1\nb,2\nTotal,3\n", "line 4, column user: 'Total' is a total"),
        pytest.param("1," * 30_000, "over 20,000 columns", id="one endless line"),
        ("user,movie\n", "holds no ratings"),
        ("", "is empty"),
        ("\n \n", "holds no table"),
        ("\0\1\2", "is not a table"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(write, text, message):
    with pytest.raises(NeorecError, match=r"r\.csv.*" + message):
        neorec.read(write("r.csv", text))


def test_the_summary_accounts_for_every_row(write):
    write("set/movies.csv", "movieId,title\nx,X\nx,X\n")
    path = write("set/ratings.csv", "user,movie,rating,timestamp\na,x,1,9\n\na,x,5,2\nb,y\n")
    reading = sources.inspect(path.parent)
    ratings, movies = reading.summary
    assert rows(reading.data) == [("a", "x", 1, 9), ("b", "y", None, None)]
    assert [ratings[what] for what in ("rows", "loaded", "merged", "empty")] == [4, 2, 1, 1]
    assert [movies[what] for what in ("rows", "loaded", "merged", "empty")] == [2, 1, 1, 0]
    assert "1 of movies that the movies table lacks" in ratings["note"]
    assert "1 without a rating" in ratings["note"]
