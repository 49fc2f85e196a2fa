"""A local HTTP/1.1 server that records what is posted to it."""

import json
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.harness.service import TIMEOUT_S

LOOPBACK = ["127.0.0.1/32"]  # for settings.ALLOWED_NETWORKS


@dataclass
class Request:
    path: str
    headers: dict  # names in lower case
    body: bytes
    arrived_at: float  # time.time()
    client_port: int

    def json(self):
        return json.loads(self.body)


class Receiver:
    """Use it in `with`. Set `status`, `headers`, `body` or `hang` at any time, or override
    `answer`. After `stop`, `start` listens on the same port again."""

    def __init__(self, status=204, *, hang=False, tls=None):
        self.status, self.headers, self.body, self.hang = status, {}, b"", hang
        self.drip_s = 0  # the pause after each byte of the answer
        self.requests = []
        self.port = 0
        self._tls, self._server = tls, None
        self._arrival = threading.Condition()

    @property
    def url(self):
        return f"{'https' if self._tls else 'http'}://127.0.0.1:{self.port}/hook"

    def answer(self, request):
        return self.status, self.headers, self.body

    def start(self):
        server = self._server = _Server(("127.0.0.1", self.port), _Handler)
        server.receiver, server.clients, server.stopped = self, set(), threading.Event()
        if self._tls:
            server.socket = self._tls.wrap_socket(server.socket, server_side=True)
        self.port = server.server_address[1]
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def stop(self):
        """Cuts open connections too, as the death of a process does."""
        if server := self._server:
            self._server = None
            server.shutdown()
            server.server_close()
            server.stopped.set()
            for client in list(server.clients):
                with suppress(OSError):
                    client.shutdown(socket.SHUT_RDWR)

    def wait_for(self, count, timeout_s=TIMEOUT_S):
        with self._arrival:
            arrived = self._arrival.wait_for(lambda: len(self.requests) >= count, timeout_s)
        assert arrived, f"{len(self.requests)} of {count} requests arrived"
        return self.requests

    def record(self, request):
        with self._arrival:
            self.requests.append(request)
            self._arrival.notify_all()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def process_request(self, request, client_address):
        self.clients.add(request)
        super().process_request(request, client_address)

    def close_request(self, request):
        self.clients.discard(request)
        super().close_request(request)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):  # either side may hang up
            super().handle()

    def do_POST(self):
        receiver, stopped = self.server.receiver, self.server.stopped
        length = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:
            raise ConnectionAbortedError
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, body, time.time(), self.client_address[1])
        receiver.record(request)
        while receiver.hang:
            if stopped.wait(0.05):
                raise ConnectionAbortedError
        status, headers, body = receiver.answer(request)
        lines = [f"{name}: {value}\r\n" for name, value in headers.items()]
        head = f"HTTP/1.1 {status} Answer\r\nContent-Length: {len(body)}\r\n{''.join(lines)}\r\n"
        answer = head.encode() + body
        if not receiver.drip_s:
            self.wfile.write(answer)
            return
        for byte in answer:
            self.wfile.write(bytes([byte]))
            time.sleep(receiver.drip_s)
