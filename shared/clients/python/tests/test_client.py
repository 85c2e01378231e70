import asyncio
import hashlib
import hmac
import os
import re
import socket
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import reduce
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import pytest
from botocore.credentials import Credentials

from ration import AsyncRation, Ration, RationError
from ration.aws import aws_signer

DEMAND = ("user:ana", "storage", 5)


def paths(stub):
    return [path for path, _, _ in stub.requests]


def run(stub, work, **options):
    async def main():
        async with AsyncRation(stub.url, "a-key", **options) as ration:
            return await work(ration)

    return asyncio.run(main())


def test_a_block_releases_its_hold_when_the_work_raises(stub):
    ration = Ration(stub.url, "a-key")
    with ration, pytest.raises(ZeroDivisionError), ration.reserve(*DEMAND, id="a", ttl=timedelta(minutes=1)):
        raise ZeroDivisionError
    assert paths(stub) == ["/quota/reserve", "/quota/reservations/a/release"]
    assert stub.requests[0][1]["ttl"] == 60


@pytest.mark.parametrize("while_reserving", [True, False])
def test_a_task_that_is_cancelled_releases_its_hold(stub, while_reserving):
    async def work(ration):
        inside = asyncio.Event()

        async def upload():
            async with ration.reserve(*DEMAND, id="a"):
                inside.set()
                await asyncio.Event().wait()

        task = asyncio.create_task(upload())
        await (asyncio.sleep(0) if while_reserving else inside.wait())
        task.cancel()
        await asyncio.wait([task])

    run(stub, work)
    assert paths(stub) == ["/quota/reserve", "/quota/reservations/a/release"]


def test_a_caller_who_is_cancelled_fails_no_other_in_its_request(stub):
    async def work(ration):
        first, second = (asyncio.create_task(ration.check(*DEMAND)) for _ in range(2))
        await asyncio.sleep(0)
        first.cancel()
        return await second

    assert run(stub, work).allowed
    assert [len(body) for _, body, _ in stub.requests] == [2]


def test_a_call_beyond_the_bound_is_unavailable_at_once_and_there_is_room_again_afterwards(stub):
    async def work(ration):
        return [*await asyncio.gather(*(ration.check(*DEMAND) for _ in range(3))), await ration.check(*DEMAND)]

    assert [each.outcome for each in run(stub, work, max_calls=2)] == ["allowed", "allowed", "unavailable", "allowed"]


def test_calls_that_queue_behind_requests_which_hang_all_end(stub):
    stub.answer = lambda _: None
    results = run(stub, lambda ration: asyncio.gather(*(ration.rate_limit("ana") for _ in range(2000))), timeout=0.05)
    with Ration(stub.url, "a-key", timeout=0.05) as ration, ThreadPoolExecutor(20) as threads:
        results += threads.map(ration.rate_limit, ["ana"] * 20)
    assert {each.outcome for each in results} == {"unavailable"}
    assert not any(results)


def test_a_call_whose_deadline_has_passed_by_its_turn_is_not_sent(stub, monkeypatch):
    async def work(ration):
        await ration.check(*DEMAND)
        monkeypatch.setattr("ration._queues.time", SimpleNamespace(monotonic=lambda: time.monotonic() - 60))
        return await ration.consume(*DEMAND)

    with Ration(stub.url, "a-key", timeout=60) as ration:
        ration.check(*DEMAND)
        results = [run(stub, work, timeout=60), ration.consume(*DEMAND)]
    assert [(each.outcome, each.may_have_arrived) for each in results] == [("unavailable", False)] * 2
    assert set(paths(stub)) == {"/quota/check"}


def test_a_burst_of_calls_that_share_no_request_takes_a_bounded_number_of_connections(stub, monkeypatch):
    monkeypatch.setattr("ration._streams.MOST_CONNECTIONS", 2)
    assert all(run(stub, lambda ration: asyncio.gather(*(ration.free(*DEMAND) for _ in range(10))), timeout=60))
    assert len({address for _, _, address in stub.requests}) == 2


def test_only_the_entries_that_met_an_outage_are_sent_again_with_their_keys(stub):
    answers = iter([[{"allowed": True}, {"allowed": False, "status": 503}], [{"allowed": True}]])
    stub.answer = lambda _: next(answers)
    assert all(run(stub, lambda ration: asyncio.gather(ration.consume(*DEMAND), ration.consume(*DEMAND))))
    first, second = (body for _, body, _ in stub.requests)
    assert second == [first[1]]
    assert first[0]["idempotencyKey"] != first[1]["idempotencyKey"]


def test_a_kept_connection_that_the_server_closed_loses_no_rate_call(stub):
    requests = []
    stub.answer = lambda request: requests.append(request) or [{"allowed": True}]
    with Ration(stub.url, "a-key") as ration:
        assert ration.rate_limit("ana")
        requests[0].connection.shutdown(socket.SHUT_RDWR)
        assert ration.rate_limit("ana")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_child_of_a_fork_makes_connections_of_its_own(stub):
    with Ration(stub.url, "a-key") as ration:
        ration.check(*DEMAND)
        if (child := os.fork()) == 0:
            try:
                ration.check(*DEMAND)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        ration.check(*DEMAND)
    before, forked, after = (address for _, _, address in stub.requests)
    assert before == after != forked


def test_a_signer_that_hangs_does_not_hold_a_task_past_its_deadline(stub):
    ended = Event()

    async def main():
        result = await AsyncRation(stub.url, signer=lambda *_: ended.wait() and {}, timeout=0.05).check(*DEMAND)
        ended.set()
        return result

    assert asyncio.run(main()).outcome == "unavailable"


def test_what_json_cannot_carry_is_not_sent(stub):
    for amount in float("nan"), object():
        with pytest.raises(RationError, match="cannot be written as JSON"):
            Ration(stub.url, "a-key").consume("user:ana", "storage", amount)
    assert stub.requests == []


def test_an_answer_that_is_not_rations_is_a_mistake_and_never_a_yes(stub):
    stub.answer = lambda _: {"hello": "world"}
    with Ration(stub.url, "a-key") as ration:
        for call in ration.check, ration.reserve:
            with pytest.raises(RationError, match="not-ration"):
                call(*DEMAND)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("url", "localhost:8080"),
        ("url", "http://ana:secret@127.0.0.1"),
        ("key", ""),
        ("timeout", 0),
        ("max_calls", 0),
        ("signer", print),
    ],
)
def test_an_option_that_cannot_work_is_named(name, value):
    with pytest.raises(RationError, match=name):
        Ration(**{"url": "http://127.0.0.1", "key": "a-key", name: value})


def test_a_signed_request_carries_the_signature_of_what_arrived(stub):
    def verify(request):
        pattern = "id/(.*), SignedHeaders=(.*), Signature=(.*)"
        scope, names, given = re.search(pattern, request.headers["authorization"]).groups()
        path, _, query = request.path.partition("?")
        signed = "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";"))
        parts = [request.command, path.replace("%", "%25"), query, signed, names, sha(request.body)]
        summary = "\n".join(["AWS4-HMAC-SHA256", request.headers["x-amz-date"], scope, sha("\n".join(parts).encode())])
        texts = [*scope.split("/"), summary]
        expected = reduce(lambda key, text: hmac.digest(key, text.encode(), "sha256"), texts, b"AWS4secret").hex()
        return {"allowed": given == expected and "/eu-west-1/execute-api/" in scope and "token" in names}

    def sha(data):
        return hashlib.sha256(data).hexdigest()

    stub.answer = verify
    with Ration(f"{stub.url}/stage/", signer=aws_signer("eu-west-1", Credentials("id", "secret", "t"))) as ration:
        assert ration.free(*DEMAND)
        assert ration.void_credit("user:ä b+c", "pay:1")


def test_the_package_has_the_servers_version():
    folders = Path(__file__).parents
    server = re.search("<version>(.*)</version>", (folders[4] / "pom.xml").read_text())[1]
    assert tomllib.loads((folders[1] / "pyproject.toml").read_text())["project"]["version"] == server
