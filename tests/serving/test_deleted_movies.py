"""A stored list that has lost a movie does not pass for all that the model has."""

import pytest

from tests.datasets import planted_tastes
from tests.jobs.scoring import stored


@pytest.mark.parametrize(("question", "kind"), [("recommend", "SCORE"), ("similar", "SIMILAR")])
def test_a_first_answer_is_as_long_as_asked_for(graph, question, kind):
    graph.load(planted_tastes(users=40, movies=60, per_user=20))
    graph.score("popular")
    listed = stored(graph, "popular", kind)["1"]
    assert len(listed) == 20
    graph.session.run("MATCH (m:Movie {movieId: $id}) DETACH DELETE m", {"id": listed[-1][0]})
    assert len(getattr(graph, question)("1", 20)) == 20
