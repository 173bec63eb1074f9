"""Packets over a socket."""

import contextlib
import socket
import time
from typing import Any, TypeVar

from ._errors import LinkError
from ._packet import Packet

_Self = TypeVar("_Self", bound="Link")


class Link:
    """A connection to `posetape simulate`, `emit` or `monitor`, packet by packet.

    `address` is HOST:PORT, or a port of this machine. It keeps trying to connect for `patience_s`,
    so that the two sides can be started in either order.
    """

    def __init__(self, address: str | int, *, patience_s: float = 10.0) -> None:
        host, _, port = str(address).rpartition(":")
        if not port.isdecimal():
            raise ValueError(f"{address!r} is not an address: expected HOST:PORT or a port")
        deadline = time.monotonic() + patience_s
        while True:
            try:
                self._socket = socket.create_connection(
                    (host.strip("[]") or "127.0.0.1", int(port)), patience_s or None
                )
                break
            except OSError as error:
                if not isinstance(error, ConnectionRefusedError) or time.monotonic() >= deadline:
                    raise LinkError(f"cannot reach {address}: {error}; is posetape running with --listen?") from None
                time.sleep(0.05)
        # In lockstep a reply waits for the other robots, for as long as the simulator allows them.
        self._socket.settimeout(None)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._lines = self._socket.makefile("rb")

    def send(self, name: str, /, **values: Any) -> None:
        """Sends one packet; each value's Python type gives its type on the link."""
        try:
            self._socket.sendall(f"{Packet(name, values)}\n".encode())
        except OSError as error:
            raise LinkError(f"posetape has closed the connection: {error}") from None

    def receive(self) -> Packet:
        """Waits for the next packet."""
        with contextlib.suppress(ConnectionError):
            line = self._lines.readline()
            if line.endswith(b"\n"):
                return Packet.parse(line.decode())
        raise LinkError("posetape has closed the connection")

    def close(self) -> None:
        """Hangs up, as leaving a `with` block does."""
        self._lines.close()
        self._socket.close()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
