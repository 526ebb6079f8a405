"""jizhu's encoder as an OpenAI-compatible endpoint on loopback, so that the peers use the same model.

It prints its address and serves until it is stopped.
"""

import base64
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from jizhu import models

ENCODER = models.local_encoder(models.DEFAULT_ENCODER, progress=True)


class Embeddings(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # or each answer could wait 40 ms, and the peers would look slow

    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        vectors = ENCODER.encode([asked["input"]] if isinstance(asked["input"], str) else asked["input"])
        packed = asked.get("encoding_format") == "base64"
        data = [
            {"index": index, "embedding": base64.b64encode(row).decode() if packed else row.tolist()}
            for index, row in enumerate(vectors)
        ]
        body = json.dumps({"object": "list", "model": asked["model"], "data": data}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    ENCODER.encode(["warm up"])
    with ThreadingHTTPServer(("127.0.0.1", 0), Embeddings) as server:
        print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
        server.serve_forever()
