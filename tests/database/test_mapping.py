import re

import pytest

from neorec import NeorecError
from neorec.database import statements, tour
from neorec.database.mapping import Mapping
from neorec.database.tour import rewrite
from neorec.resources import CYPHER

SHOP = Mapping(
    user="Customer",
    user_key="id",
    movie="Product",
    movie_key="sku",
    title="name",
    rated="BOUGHT",
    rating="stars",
    genre="Category",
    genre_key="label",
    in_genre="IN",
)


@pytest.mark.parametrize(
    ("written", "rewritten"),
    [
        (
            "MATCH (u:User {userId: $userId})-[r:RATED {rating: 5}]->(m:Movie)",
            "MATCH (u:Customer {id: $userId})-[r:BOUGHT {stars: 5}]->(m:Product)",
        ),
        ("RETURN m.title AS title", "RETURN m.name AS title"),
        ("MATCH (n:Movie|User) WHERE n:Movie", "MATCH (n:Product|Customer) WHERE n:Product"),
        ("MERGE (:Movie {movieId: a.movieId, title: 1})", "MERGE (:Product {sku: a.sku, name: 1})"),
        (
            "MATCH (g:Genre {name: $name}) RETURN g.name",
            "MATCH (g:Category {label: $name}) RETURN g.label",
        ),
        ("RETURN {title: nodes(p)[0].title}", "RETURN {title: nodes(p)[0].name}"),
        (
            "RETURN actor.name, 'a :User', 1.5 // m.title",
            "RETURN actor.name, 'a :User', 1.5 // m.title",
        ),
        ("MATCH (:UserGroup)-[:RATED_BY]->(m) RETURN m.titles",) * 2,
    ],
)
def test_only_the_schemas_names_are_rewritten(written, rewritten):
    assert rewrite(written, SHOP) == rewritten


def test_names_may_trade_places():
    swapped = Mapping(user="Movie", movie="User")
    assert rewrite("(:User)-->(:Movie)", swapped) == "(:Movie)-->(:User)"


def test_the_default_mapping_leaves_every_file_as_it_is():
    files = list(CYPHER.glob("*.cypher"))
    for file in files:
        assert tour.find(file.stem).pasteable == file.read_text("utf-8")


def test_the_packages_own_statements_name_the_schema_by_placeholders_only():
    for file in CYPHER.glob("internal/*/*.cypher"):
        cypher = statements.text(f"{file.parent.name}/{file.stem}", SHOP)
        assert not re.search(r"<\w+>|:(User|Movie|Genre|RATED)\b|userId|movieId", cypher), file


def test_an_unknown_query_lists_the_tour():
    with pytest.raises(NeorecError, match=tour.names()[0]):
        tour.find("../pyproject")


def test_options_override_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "neorec.toml").write_text('[graph]\nuser = "Customer"\nmovie = "Product"\n')
    mapping = Mapping.configured({"movie": "Book", "movie-key": "isbn", "links": "WROTE, EDITED"})
    assert mapping == Mapping("Customer", movie="Book", movie_key="isbn", links=("WROTE", "EDITED"))


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"usr": "Customer"}, "no entry 'usr'. It takes: user, user_key"),
        ({"user": ""}, "user must be a name"),
        ({"user": ["A", "B"]}, "user must be a name"),
        ({"links": [1]}, "links must be a name"),
        ({"user": "Movie"}, "three different labels"),
        ({"links": "RATED"}, "RATED already has a role"),
        ({"rated": "SCORE"}, "SCORE already has a role"),
    ],
)
def test_a_bad_mapping_is_refused(entries, message):
    with pytest.raises(NeorecError, match=message):
        Mapping.configured(entries)
