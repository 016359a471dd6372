"""Files as shops, spreadsheets and other recommenders export them."""

import json

import pytest

import neorec
from neorec import sources
from neorec.data import titles
from neorec.errors import InvalidInput
from tests.sources.views import linked, rows

MOMENT = 1_400_000_000
INVOICES = (
    "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID\n"
    "1,A1,RED CUP,6,2011-01-01,2.5,17.0\n"
    "2,A1,damaged,-9,2011-01-02,0,\n"
    "3,B2,TIN £5,1,2011-01-03,5,NULL\n"
    "4,B2,TIN £5,2,2011-01-03,5,18.0\n"
)


@pytest.mark.parametrize(
    "header", ["reviewerID,asin,overall,unixReviewTime", "User-ID,ISBN,Book-Rating,timestamp"]
)
def test_well_known_columns(write, header):
    data = neorec.read(write("r.csv", f"{header}\nu,b,1,{MOMENT}\nu,c,5,{MOMENT}\n"))
    assert rows(data) == [("u", "b", 1, MOMENT), ("u", "c", 5, MOMENT)]
    assert data.ratings.disliked.tolist() == [True, False]


def test_invoice_lines_need_no_option_and_guests_are_counted(write):
    reading = sources.inspect(write("r.csv", INVOICES, "cp1252"))
    assert [row[:3] for row in rows(reading.data)] == [("17", "A1", 6), ("18", "B2", 2)]
    assert reading.data.titles.tolist() == ["RED CUP", "TIN £5"]
    [summary] = reading.summary
    assert (summary["rows"], summary["loaded"], summary["encoding"]) == (4, 2, "windows-1252")
    assert "2 with no user are left out" in summary["note"]


def test_ids_that_pandas_made_floats_of_are_the_whole_numbers(write):
    write("set/users.csv", "user_id,age\n501,30\n")
    write("set/movies.csv", "item_id,genres\n10.0,Drama\n")
    data = neorec.read(write("set/ratings.csv", "user_id,item_id\n501.0,10\n501,11.0\n").parent)
    assert rows(data) == [("501", "10"), ("501", "11")]
    assert (data.user_table["age"].to_dict(), linked(data)) == ({"501": 30}, [("10", "Drama")])


def test_two_unicode_spellings_of_an_id_are_one_user(write):
    data = neorec.read(write("r.csv", "user,item\nZo\u00eb,x\nZoe\u0308,y\nJose\u0301,x\n"))
    assert list(data.users.index) == ["Jose\u0301", "Zo\u00eb"]


def test_version_numbers_stay_as_written(write):
    assert rows(neorec.read(write("r.csv", "user,item\na,1.0\na,1.5\n")))[0] == ("a", "1.0")


@pytest.mark.parametrize("rounded", ["9,78207E+12", "9.78207E+12"])
def test_ids_that_a_spreadsheet_rounded_are_refused(write, rounded):
    with pytest.raises(InvalidInput, match=r"line 3, column ISBN.*spreadsheet"):
        neorec.read(write("r.csv", f"user;ISBN\n1;010000002X\n2;{rounded}\n"))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234,5", "9,99"], [1234.5, 9.99]),
        (["$1,234.50", "$9"], [1234.5, 9]),
        (["1.2e+03", "3"], [1200, 3]),
        (["TRUE", "false"], [True, False]),
        (["1,234", "5"], None),
        (["$4", "€4"], None),
        (["31.01.2024", "01.02.2024"], None),
    ],
)
def test_prices_and_flags_are_values_unless_that_is_a_guess(write, cells, expected):
    movies = write("m.csv", "id;price\n1;{}\n2;{}\n".format(*cells))
    data = neorec.read(write("r.csv", "user,movie\na,1\n"), movies=movies)
    assert data.movie_table["price"].tolist() == (expected or cells)


def test_titles_from_web_pages(write):
    movies = write("m.csv", "movie,title\n1,Fox&#039;s Road\n2,Salt &amp; Stone\n3,R&reg\n")
    data = neorec.read(write("r.csv", "user,movie\na,1\n"), movies=movies)
    assert data.titles.tolist() == ["Fox's Road", "Salt & Stone", "R&reg"]
    assert titles.matching("Fox's Road", [(1, "Fox&#039;s Road", None)]) == [1]


@pytest.mark.parametrize(("name", "encoding"), [("Брат", "cp1251"), ("東京物語", "shift_jis")])
def test_another_alphabet_needs_its_encoding(write, name, encoding):
    path = write("r.csv", f"user,movie\na,x\nb,{name}\n", encoding)
    with pytest.raises(InvalidInput, match=r"r\.csv, line 3.*`encoding="):
        neorec.read(path)
    assert rows(neorec.read(path, encoding=encoding))[1] == ("b", name)


def test_one_stray_byte_does_not_garble_the_rest(write):
    path = write("r.csv", "user,movie\nJosé,x\n".encode() + "Zoë,y\n".encode("latin-1"))
    with pytest.raises(InvalidInput, match=r"line 3, is not valid utf-8.*`encoding="):
        neorec.read(path)
    with pytest.raises(InvalidInput, match="no text encoding 'klingon'"):
        neorec.read(path, encoding="klingon")


def test_quotes_behind_backslashes(write):
    path = write("r.csv", '"user";"movie"\n"a";"The \\"Red\\" Sea"\n"b";"C:\\\\"\n')
    assert rows(neorec.read(path)) == [("a", 'The "Red" Sea'), ("b", "C:\\")]


def test_json_lines(write):
    records = [{"user": 2**60 + 1, "asin": "007", "overall": 4, "text": 'a, "b"'}, {"asin": "x"}]
    path = write("r.jsonl", "".join(json.dumps(record) + "\r\n" for record in records))
    assert rows(neorec.read(path)) == [(str(2**60 + 1), "007", 4)]
    with pytest.raises(InvalidInput, match="line 2, is not a JSON object"):
        neorec.read(write("r.jsonl", '{"user": 1, "item": 2}\n{"user": 1,'))


def test_a_list_for_each_user_is_refused_by_that_name(write):
    with pytest.raises(InvalidInput, match="a list of movies for each user"):
        neorec.read(write("r.txt", "0 10 11 12\n1 10\n2 11 12 13 15\n3 10 14\n"))


def test_numbered_parts_are_one_table(write):
    write("set/ratings_0.csv", "user,item\na,x\n")
    write("set/notes.csv", "text\nhello\n")
    reading = sources.inspect(write("set/ratings_1.csv", "user,item\nb,y\n").parent)
    assert rows(reading.data) == [("a", "x"), ("b", "y")]
    assert reading.summary[0]["rows"] == 2


def test_recboles_three_files(write):
    write(
        "s/s.item", "item_id:token\tmovie_title:token_seq\tclass:token_seq\n1\tBig Sea\tWar Noir\n"
    )
    write("s/s.user", "user_id:token\tage:token\n7\t24\n")
    path = write("s/s.inter", "user_id:token\titem_id:token\trating:float\n7\t1\t4\n")
    data = neorec.read(path.parent)
    assert (rows(data), data.titles.tolist()) == ([("7", "1", 4)], ["Big Sea"])
    assert (linked(data), data.user_table["age"].item()) == ([("1", "Noir"), ("1", "War")], 24)
