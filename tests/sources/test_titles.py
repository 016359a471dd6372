import pytest

from neorec.data import titles

MOVIES = [
    ("matrix", "Matrix, The (1999)", 1999),
    ("reloaded", "Matrix Reloaded, The (2003)", 2003),
    ("seven", "Seven (a.k.a. Se7en) (1995)", 1995),
    ("city", "City of Lost Children, The (Cité des enfants perdus, La) (1995)", 1995),
    ("mis95", "Misérables, Les (1995)", None),
    ("mis98", "Les Misérables", 1998.0),
    ("alien", "Alien (1979)", 1979),
    ("aliens", "Aliens (1986)", 1986),
    ("runner", "Blade Runner (1982)", 1982),
    ("2049", "Blade Runner 2049 (2017)", 2017),
    ("500", "(500) Days of Summer (2009)", 2009),
    ("pride", "Pride & Prejudice (2005)", 2005),
    ("wall", "WALL·E (2008)", 2008),
    ("avventura", "Avventura, L' (1960)", 1960),
    ("samurai", "七人の侍", 1954),
    ("untitled", None, None),
]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("The Matrix", "matrix"),
        ("matrix, the", "matrix"),
        ("MATRIX (1999)", "matrix"),
        ("reloaded", "reloaded"),
        ("Se7en", "seven"),
        ("seven", "seven"),
        ("La cite des enfants perdus", "city"),
        ("The City of Lost Children", "city"),
        ("les miserables", "mis95 mis98"),
        ("Les Misérables (1998)", "mis98"),
        ("Les Misérables 1995", "mis95"),
        ("Alien", "alien"),
        ("Alien (1980)", "alien"),
        ("Alien (1992)", ""),
        ("Blade Runner 2049", "2049"),
        ("blade", "runner 2049"),
        ("500 days of summer", "500"),
        ("Pride and Prejudice", "pride"),
        ("Wall-E", "wall"),
        ("L\u2019Avventura", "avventura"),
        ("七人の侍", "samurai"),
        ("lien", ""),
        ("?", ""),
        ("", ""),
    ],
)
def test_matching(query, expected):
    assert titles.matching(query, MOVIES) == expected.split()
