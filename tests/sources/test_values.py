"""Numbers and dates."""

import pytest

import neorec
from neorec import NeorecError

DAY = 1_706_659_200  # 2024-01-31


@pytest.fixture
def column(write):
    def read(name, *cells, separator="\t", **options):
        lines = [("user", "movie", name), *(("a", str(i), cell) for i, cell in enumerate(cells))]
        path = write("r.txt", "".join(separator.join(line) + "\n" for line in lines))
        return neorec.read(path, **options).to_frame()[name].tolist()

    return read


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["4,5", "3"], [4.5, 3]),
        (["1,234", "4,5"], [1.234, 4.5]),
        (["1,234", "1,200.5"], [1234, 1200.5]),
        (["1.234", "1.200,5"], [1234, 1200.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1 234 567", "1'000"], [1234567, 1000]),
        (["1.234", "2e3"], [1.234, 2000]),
        (["\N{MINUS SIGN}1", "+2"], [-1, 2]),
    ],
)
def test_numbers(column, cells, expected):
    assert column("rating", *cells) == expected


@pytest.mark.parametrize(("cell", "other"), [("1,234", "."), ("1.234", ",")])
def test_a_number_with_two_readings_needs_the_decimal_mark(column, cell, other):
    with pytest.raises(NeorecError, match=f"line 2.*'{cell}'.*`decimal`"):
        column("rating", cell, separator=";")
    assert column("rating", cell, separator=";", decimal=other) == [1234]


@pytest.mark.parametrize(
    "cell",
    [
        *("1706659200", "1706659200000", "1,706,659,200", "20240131", "20240131000000", "45322"),
        *("2024-01-31", "2024/1/31", "2024-01-31T02:00:00+02:00", "31/01/2024", "1/31/24"),
        *("31.01.2024 00:00", "1/31/2024 12:00 AM", "31-Jan-24", "January 31, 2024"),
    ],
)
def test_dates(column, cell):
    assert column("timestamp", cell) == [DAY]


def test_one_date_settles_the_order_for_all(column):
    assert column("timestamp", "01/02/2024", "31/01/2024") == [DAY + 86_400, DAY]


def test_a_date_with_two_readings_needs_the_order(column):
    with pytest.raises(NeorecError, match=r"line 2.*'01/02/2024'.*day_first=True"):
        column("timestamp", "01/02/2024")
    with pytest.raises(NeorecError, match="could begin with the year"):
        column("timestamp", "24-01-31")
    assert column("timestamp", "01/02/2024", day_first=True) == [DAY + 86_400]
    assert column("timestamp", "01/02/2024", day_first=False) == [DAY - 29 * 86_400]


@pytest.mark.parametrize("cell", ["now", "2024-02-30", "01/31/2024", "13:05", "March 5"])
def test_what_is_no_date_is_refused(column, cell):
    with pytest.raises(NeorecError, match=f"line 3.*'{cell}' is not a date"):
        column("timestamp", "31/01/2024", cell)
