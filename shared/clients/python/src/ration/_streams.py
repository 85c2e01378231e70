"""Single attempts at a request, on asyncio's streams, which are kept."""

import asyncio
import time

from ._http import FAILURES, IDLE_SECONDS, MOST_IDLE, READ_BYTES, Address, Conversation, Reply, Request
from ._values import Unavailable

# A burst of calls that share no request must not use up the process's files.
MOST_CONNECTIONS = 256

_Line = tuple[asyncio.StreamReader, asyncio.StreamWriter, Conversation]


class Streams:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._idle: list[tuple[_Line, float]] = []
        self._turns = asyncio.Semaphore(MOST_CONNECTIONS)

    async def send(self, request: Request) -> Reply | Unavailable:
        address = self._address
        line = None
        try:
            async with asyncio.timeout(request.seconds_left()), self._turns:
                # A signer may block while it renews its credentials.
                head = await asyncio.to_thread(address.head, request) if address.signer else address.head(request)
                reader, writer, conversation = line = self._kept() or await self._connect()
                writer.write(conversation.ask(head, request.body))
                reply = None
                while reply is None:
                    reply = conversation.hear(await reader.read(READ_BYTES))
                return reply
        except FAILURES as cause:
            return address.failed(cause, line is not None)
        finally:
            if line and line[2].can_go_on() and len(self._idle) < MOST_IDLE:
                self._idle.append((line, time.monotonic()))
            elif line:
                line[1].transport.abort()

    def close(self) -> None:
        while line := self._kept():
            line[1].transport.abort()

    def _kept(self) -> _Line | None:
        while self._idle:
            line, since = self._idle.pop()
            reader, writer, _ = line
            if time.monotonic() - since < IDLE_SECONDS and not reader.at_eof() and not writer.is_closing():
                return line
            writer.transport.abort()
        return None

    async def _connect(self) -> _Line:
        address = self._address
        reader, writer = await asyncio.open_connection(address.host, address.port, ssl=address.tls)
        return reader, writer, Conversation()
