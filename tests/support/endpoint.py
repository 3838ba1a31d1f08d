"""A scripted HTTP endpoint on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    json: object


@dataclass
class Endpoint:
    host: str
    requests: list = field(default_factory=list)

    @property
    def url(self):
        return f"http://{self.host}"


def completion(text, finish_reason="stop"):
    message = {"role": "assistant", "content": text}
    return 200, {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": None}


@contextmanager
def endpoint(answer):
    """Serve `answer(received) -> (status, body[, headers])`.

    The body is JSON, bytes, or a generator of bytes that is sent piece by piece.
    """

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            received = Received(
                self.command, self.path, dict(self.headers), json.loads(sent or "0")
            )
            served.requests.append(received)
            status, body, *headers = answer(received)
            if isinstance(body, dict | list):
                body = json.dumps(body).encode()
            # A client that gave up has closed the connection.
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in dict(*headers).items():
                    self.send_header(name, value)
                self.end_headers()
                for piece in [body] if isinstance(body, bytes) else body:
                    self.wfile.write(piece)

        do_GET = do_POST = handle_any

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        served = Endpoint(f"127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield served
        finally:
            server.shutdown()
