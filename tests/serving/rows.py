"""Comparing answers."""

import time

import pytest


def movies(rows):
    return [row["movie"] for row in rows]


def approximately(rows):
    """Equal to these rows but for rounding: a score's last digits depend on the batch."""
    return [x | {"score": x["score"] and pytest.approx(x["score"], 1e-4, 1e-5)} for x in rows]


def eventually(holds, seconds=60):
    """Wait for what happens in the background."""
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
