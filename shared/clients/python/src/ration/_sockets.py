"""Single attempts at a request, on blocking sockets that are kept."""

import socket
import ssl
import time
from collections import deque
from contextlib import suppress

from ._http import FAILURES, IDLE_SECONDS, MOST_IDLE, READ_BYTES, Address, Conversation, Reply, Request
from ._values import Unavailable


class Sockets:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._idle: deque[tuple[socket.socket, Conversation, float]] = deque()

    def send(self, request: Request) -> Reply | Unavailable:
        head = self._address.head(request)
        try:
            request.seconds_left()
            line, conversation = self._kept() or (self._connect(request), Conversation())
        except FAILURES as cause:
            return self._address.failed(cause, False)
        try:
            line.settimeout(request.seconds_left())
            line.sendall(conversation.ask(head, request.body))
            reply = None
            while reply is None:
                line.settimeout(request.seconds_left())
                reply = conversation.hear(line.recv(READ_BYTES))
            return reply
        except FAILURES as cause:
            return self._address.failed(cause, True)
        finally:
            if conversation.can_go_on() and len(self._idle) < MOST_IDLE:
                self._idle.append((line, conversation, time.monotonic()))
            else:
                line.close()

    def close(self) -> None:
        """Reads nothing, since in the child of a fork that could take a byte of the parent's answer."""
        with suppress(IndexError):
            while True:
                self._idle.pop()[0].close()

    def _kept(self) -> tuple[socket.socket, Conversation] | None:
        while True:
            try:
                line, conversation, since = self._idle.pop()
            except IndexError:
                return None
            if time.monotonic() - since < IDLE_SECONDS and _is_quiet(line):
                return line, conversation
            line.close()

    def _connect(self, request: Request) -> socket.socket:
        address = self._address
        line = socket.create_connection((address.host, address.port), request.seconds_left())
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if not address.tls:
            return line
        with line:
            line.settimeout(request.seconds_left())
            return address.tls.wrap_socket(line, server_hostname=address.host)


def _is_quiet(line: socket.socket) -> bool:
    """An idle connection that has something to read was closed by the other end."""
    line.setblocking(False)
    try:
        line.recv(1)
    except OSError as cause:
        return isinstance(cause, BlockingIOError | ssl.SSLWantReadError)
    return False
