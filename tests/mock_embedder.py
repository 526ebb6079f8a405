"""An OpenAI-compatible embeddings endpoint on the loopback interface.

with MockEmbedder(width=32) as server:
    encoder = remote_encoder(server.url, server.model, None)
    server.status = 503  # every attribute can be changed while it runs
"""

import json
import threading
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def count_tokens(text):
    """A token for each Chinese character, and one for every four ASCII characters."""
    return sum(0.25 if character.isascii() else 1 for character in text)


@dataclass
class MockEmbedder:
    width: int = 64
    model: str = "mock-embedder"
    status: int = 200
    token_limit: int | None = None
    batch_limit: int | None = None
    api_key: str | None = None  # demanded, if set
    body: bytes | None = None  # sent in place of the real answer
    failures: list[int] = field(default_factory=list)  # statuses for the next requests, one each
    stalled: bool = False  # takes requests and never answers
    texts: list[str] = field(default_factory=list)  # every text that it embedded
    requests: int = 0

    def __enter__(self):
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def vector(self, text):
        """A bag of characters, not normalised: texts that share characters come out close."""
        counts = [0.0] * self.width
        for character in "".join(text.lower().split()) or " ":
            counts[zlib.crc32(character.encode()) % self.width] += 1
        return counts

    def _refusal(self, path, authorization, model, texts):
        if (status := self.failures.pop(0) if self.failures else self.status) != 200:
            return status, "the mock was told to fail"
        if path.partition("?")[0] != "/v1/embeddings":
            return 404, "no such route"
        if self.api_key and authorization != f"Bearer {self.api_key}":
            return 401, f"incorrect API key: {authorization}"
        if model != self.model:
            return 404, f"the model {model} does not exist"
        if not texts or "" in texts:
            return 400, "input cannot be empty"
        if self.batch_limit and len(texts) > self.batch_limit:
            return 400, f"at most {self.batch_limit} inputs are allowed"
        if self.token_limit and max(map(count_tokens, texts)) > self.token_limit:
            return 400, f"the maximum context length is {self.token_limit} tokens"
        return None

    def _answer(self, path, authorization, request):
        texts = [request["input"]] if isinstance(request["input"], str) else request["input"]
        if refusal := self._refusal(path, authorization, request["model"], texts):
            return refusal[0], {"error": {"message": refusal[1]}}
        self.texts += texts
        data = [{"object": "embedding", "index": n, "embedding": self.vector(t)} for n, t in enumerate(texts)]
        # Last first: a client has to go by `index`.
        return 200, {"object": "list", "model": self.model, "data": data[::-1]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server.mock
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mock.requests += 1
        if mock.stalled:
            mock._closing.wait()
            return
        status, answer = mock._answer(self.path, self.headers["Authorization"], request)
        body = json.dumps(answer).encode() if mock.body is None else mock.body
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
