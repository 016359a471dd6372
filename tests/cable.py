import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Cable:
    """A way to the test's server that can be cut, or made to drop all that passes."""

    def __init__(self, uri):
        self.target = urlsplit(uri)
        self.ends, self.frozen = [], False
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.uri = f"bolt://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.listener.close()
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                far = socket.create_connection((self.target.hostname, self.target.port))
                self.ends += near, far
                for pair in (near, far), (far, near):
                    threading.Thread(target=self._pass_on, args=pair, daemon=True).start()

    def _pass_on(self, source, sink):
        with suppress(OSError), source:
            while chunk := source.recv(1 << 16):
                if not self.frozen:
                    sink.sendall(chunk)
            sink.shutdown(socket.SHUT_RDWR)

    def freeze(self):
        self.frozen = True

    def cut(self):
        self.frozen = False
        while self.ends:
            with suppress(OSError):
                self.ends.pop().shutdown(socket.SHUT_RDWR)
