import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest


class Stub(ThreadingHTTPServer):
    """Stands in for Ration, for what a real one cannot be made to do at will. Where `answer` gives None, it hangs."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.ended = Event()

    def answer(self, request):
        return [{"allowed": True}] * len(request.json) if isinstance(request.json, list) else {"id": "a"}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        self.body = self.rfile.read(int(self.headers["content-length"]))
        self.json = json.loads(self.body or "null")
        self.server.requests.append((self.path, self.json, self.client_address))
        answer = self.server.answer(self)
        if answer is None:
            self.server.ended.wait()
            self.close_connection = True
            return
        body = json.dumps(answer).encode()
        self.send_response_only(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_DELETE = serve


@pytest.fixture
def stub():
    with Stub() as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.ended.set()
        server.shutdown()
