"""An OpenAI-compatible chat endpoint on the loopback interface."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockChat:
    """`reply` turns the instructions and the material into what the model says: text, or data for JSON."""

    def __init__(self):
        self.reply = lambda instructions, material: {"lines": [], "pairs": []}
        self.status, self.body, self.stalled = 200, None, False
        self.requests, self.authorization = [], None

    def __enter__(self):
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server.mock
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mock.requests.append(request)
        mock.authorization = self.headers["Authorization"]
        if mock.stalled:
            mock.closing.wait()
            return
        said = mock.reply(*(message["content"] for message in request["messages"]))
        message = {"role": "assistant", "content": said if isinstance(said, str) else json.dumps(said)}
        completion = {"object": "chat.completion", "choices": [{"index": 0, "message": message}]}
        body = json.dumps(completion).encode() if mock.body is None else mock.body
        self.send_response(mock.status if self.path == "/v1/chat/completions" else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
