"""`neorec serve`."""

import ipaddress
from typing import Annotated

import typer

from neorec.cli.connection import EnvFileOption, MapOption, open_graph
from neorec.cli.terminal import say
from neorec.web import key, server


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free one.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, max=256, help="How many processes.")] = 1,
    env_file: EnvFileOption = None,
    maps: MapOption = None,
) -> None:
    """Answer over HTTP, and show a page to try it. It only reads, and always wants a key."""
    key.current()  # Generate or check the key before any worker needs it.
    with server.listen(host, port) as listener:
        with open_graph(env_file, maps) as graph:
            address, mapping = graph.session.address, graph.session.configured
        bound, port = listener.getsockname()[:2]
        say(f"Serving at http://{f'[{bound}]' if ':' in bound else bound}:{port}/")
        say(f"The key is in {key.source()}")
        if not ipaddress.ip_address(bound).is_loopback:
            say("Other machines can reach this, and HTTP is not encrypted: use a TLS proxy.")
        server.run(listener, address, mapping, workers)
