"""Hosts of a test's own: network namespaces on one bridge, or else this machine's loopback."""

import os
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from typing import NamedTuple

LOOPBACK = "127.0.0.1"


class Host(NamedTuple):
    """`prefix` goes before a command that is to run there."""

    address: str
    prefix: tuple[str, ...] = ()


def ip(*words):
    subprocess.run(["ip", *" ".join(words).split()], check=True, capture_output=True)


@contextmanager
def hosts(count):
    """This process's host, and `count` others. Only this process's has a way out."""
    name, network = f"neorec{os.getpid()}", f"198.18.{os.getpid() % 256}"  # reserved for tests
    with ExitStack() as made:
        try:
            found = _namespaces(name, network, count, made)
        except (OSError, subprocess.CalledProcessError):
            made.close()
            found = [Host(LOOPBACK)] * (count + 1)
        yield found


def _namespaces(name, network, count, made):
    spaces = [f"{name}-{number}" for number in range(count + 1)]
    for space in spaces:
        ip("netns add", space)
        made.callback(ip, "netns delete", space)
    switch, found = spaces[0], []  # The first has only the bridge, to which every cable leads.
    ip("-n", switch, "link add switch up type bridge")
    for number, space in enumerate(spaces):
        there, address = f"-n {space}" if number else "", f"{network}.{number + 1}"
        ip(there, f"link add {name} type veth peer name port{number} netns {switch}")
        made.callback(ip, there, "link delete", name)
        ip("-n", switch, f"link set port{number} master switch up")
        ip(there, f"address add {address}/28 dev {name}")
        ip(there, "link set", name, "up")
        ip("-n", space, "link set lo up")
        found.append(Host(address, ("ip", "netns", "exec", space) if number else ()))
    return found


@contextmanager
def relay(address, target):
    """Let other hosts reach a port on loopback. Yields the port, and the addresses that came."""
    callers = set()

    def pump(source, sink):
        with suppress(OSError):
            while chunk := source.recv(1 << 16):
                sink.sendall(chunk)
            sink.shutdown(socket.SHUT_WR)

    class Handler(BaseRequestHandler):
        def handle(self):
            callers.add(self.client_address[0])
            with socket.create_connection(target) as server:
                for end in server, self.request:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=pump, args=(self.request, server), daemon=True).start()
                pump(server, self.request)

    with ThreadingTCPServer((address, 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address[1], callers
        finally:
            server.shutdown()
