"""What Neo4j Browser is told to do at each login, so that a graph reads well with no set-up."""

import json
import re

from neorec.resources import CYPHER

SETTINGS = {
    # "Connect result nodes" would add each SIMILAR and SCORE between the nodes of an answer.
    "autoComplete": False,
    # What a double-click adds. A user has a hundred ratings and scores.
    "maxNeighbours": 15,
}


def login_commands() -> str:
    """The value of the server's `browser.post_connect_cmd`."""
    # With braces, `config` would also reset the settings that are not named.
    return f"style {json.dumps(_style())}; config {json.dumps(SETTINGS).strip('{}')}"


def _style() -> dict[str, dict[str, str]]:
    """neorec.grass, in the form that has no semicolons: Browser splits its commands at those."""
    sheet = (CYPHER / "neorec.grass").read_text("utf-8")
    return {
        selector: dict(re.findall(r"([\w-]+): '?(.*?)'?;", body))
        for selector, body in re.findall(r"^(\S+) \{$(.*?)^\}", sheet, re.MULTILINE | re.DOTALL)
    }
