"""`neorec init`: a mapping for the connected graph."""

import tomlkit

from neorec import config
from neorec.cli.connection import EnvFileOption, MapOption, open_graph
from neorec.cli.terminal import YesOption, assignments, confirm, say
from neorec.errors import InvalidInput
from neorec.jobs.init.propose import Entry, propose


def init(yes: YesOption = False, env_file: EnvFileOption = None, maps: MapOption = None) -> None:
    """Look at the connected graph, and write a commented neorec.toml for it.

    It only reads the graph. `--map user=LABEL` and `--map movie=LABEL` settle who gets what.
    """
    with open_graph(env_file, maps) as graph:
        entries = {entry.key: entry for entry in propose(graph.session)}
    for key, value in assignments(maps, "--map").items():
        name = key.replace("-", "_")
        if name not in ("user", "movie"):
            entries[name] = Entry(name, value, "As you gave it.")
    text = _table(list(entries.values()))
    print(text, end="")
    earlier = config.FILE.read_text("utf-8-sig") if config.FILE.exists() else ""
    if "graph" in tomlkit.parse(earlier):
        raise InvalidInput(
            f"{config.FILE} has a [graph] already, which stays as it is. Copy what you want from "
            "the proposal, or delete that table and run this again."
        )
    confirm(f"Write this to {config.FILE}?", yes)
    with config.FILE.open("a", encoding="utf-8") as file:
        file.write(f"\n{text}" if earlier else text)
    say(f"Wrote {config.FILE}. Next: `neorec score`.")


def _table(entries: list[Entry]) -> str:
    lines = [
        f"{'' if entry.active else '# '}{entry.key} = {tomlkit.item(entry.value).as_string()}"
        for entry in entries
    ]
    width = min(max(map(len, lines)), 36)
    rows = [f"{line:{width}}  # {x.comment}" for line, x in zip(lines, entries, strict=True)]
    return "\n".join(["[graph]", *rows, ""])
