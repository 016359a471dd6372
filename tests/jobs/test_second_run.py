"""What a run takes over from the one before."""

import json

import numpy as np
import pytest

from neorec.errors import InvalidInput
from neorec.methods.blend.blend import Blend
from tests.datasets import planted_tastes

DATA = planted_tastes(users=380, movies=100, per_user=16)


def test_blend_keeps_its_heads_until_someone_leaves_or_an_import_breaks(graph):
    def keeps_heads():
        [run] = graph.score(Blend(future=0), top=3, similar=False)
        return "movedSince" in json.loads(run["notes"])["validation"]

    graph.load(DATA.where(np.random.default_rng(0).random(len(DATA.ratings)) < 0.98))
    assert not keeps_heads()
    graph.load(DATA)
    assert keeps_heads()
    graph.session.run("MATCH (user:User {userId: '7'}) DETACH DELETE user")
    assert not keeps_heads()

    frame = DATA.to_frame()
    frame["user"] = np.random.default_rng(0).permutation(frame["user"])
    graph.session.run("MATCH ()-[rated:RATED]->() DELETE rated")
    graph.load(frame, add=True)
    with pytest.raises(InvalidInput, match="looks like a broken import"):
        keeps_heads()
