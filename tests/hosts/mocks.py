"""The two remote services that a gateway talks to, on loopback: a chat model and Telegram."""

import itertools
import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE = 180
"""Seconds. Only a failing test waits this long."""

_OURS = re.compile(r"<jizhu-memory>\n.*?</jizhu-memory>", re.DOTALL)


def eventually(look, what="it", seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.05)
    return found


class Service:
    def __init__(self):
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
                status, kind, answer = service.answer(self.path, json.loads(body or "{}"))
                with suppress(ConnectionError):
                    self.send_response(status)
                    self.send_header("Content-Type", kind)
                    self.end_headers()
                    self.wfile.write(answer.encode())

            do_GET = do_POST  # noqa: N815

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def _text(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


class Request:
    """What the model was sent."""

    def __init__(self, body):
        self.body = body
        self.everything = json.dumps(body, ensure_ascii=False)
        self.tools = [tool["function"]["name"] for tool in body.get("tools", [])]
        messages = body["messages"]
        self.results = [_text(message) for message in messages if message["role"] == "tool"]
        spoken = [_text(message) for message in messages if message["role"] == "user"]
        self.prompt = [text for text in spoken if not text.startswith("<<<BEGIN_OPENCLAW_INTERNAL")][-1]
        self.system = "\n".join(_text(m) for m in messages if m["role"] in ("system", "developer"))
        self.standing = "\n".join(_OURS.findall(self.system))
        self.with_turn = "\n".join(_OURS.findall(self.prompt))
        self.injected = self.standing + self.with_turn
        self.said = _OURS.sub("", self.prompt)


class Model(Service):
    """Answers "Noted." and calls no tool, unless it has a script for the message."""

    def __init__(self):
        super().__init__()
        self.requests = []
        self.edits = lambda request: []
        """What it proposes when it is asked to learn."""
        self._scripts = {}
        self._calls = itertools.count()

    def script(self, words, *steps):
        """Each step is a text, a `(tool, arguments)`, an HTTP status, or a function that gives one."""
        self._scripts = {words: list(steps)} | {w: s for w, s in self._scripts.items() if w != words}

    def asked(self, words):
        return [request for request in self.requests if request.tools and words in request.said]

    def request(self, words):
        return eventually(lambda: self.asked(words), f"a model request with {words!r}")[0]

    def _step(self, request):
        if "## New conversation" in request.prompt and not request.tools:
            return json.dumps({"edits": self.edits(request)})
        if not request.tools:
            return "The conversation so far held nothing of note."  # a compaction's summary
        steps = next((s for words, s in self._scripts.items() if s and words in request.said), ["Noted."])
        step = steps.pop(0)
        return step() if callable(step) else step

    def answer(self, path, body):
        if path.endswith("/models"):
            return 200, "application/json", '{"data": [{"id": "m"}]}'
        request = Request(body)
        self.requests.append(request)
        step = self._step(request)
        if isinstance(step, int):
            error = "context_length_exceeded" if step == 400 else "overloaded"
            return step, "application/json", json.dumps({"error": {"code": error, "message": error}})
        if isinstance(step, str):
            delta, finish = {"content": step}, "stop"
        else:
            function = {"name": step[0], "arguments": json.dumps(step[1])}
            call = {"index": 0, "id": f"call{next(self._calls)}", "type": "function", "function": function}
            delta, finish = {"tool_calls": [call]}, "tool_calls"
        usage = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 105}
        chunks = [
            {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
        ]
        lines = [*map(json.dumps, chunks), "[DONE]"]
        return 200, "text/event-stream", "".join(f"data: {line}\n\n" for line in lines)


class Telegram(Service):
    def __init__(self):
        super().__init__()
        self.sent = []
        self.polled = False
        self._updates = []
        self._files = {}
        self._ids = itertools.count(1)

    def deliver(self, text, sender, chat, *, attached=None):
        """With `attached`, "voice" or "document", the text comes in a file of that kind."""
        number = next(self._ids)
        message = {
            "message_id": number,
            "date": int(time.time()),
            "from": {"id": sender, "is_bot": False, "first_name": f"user{sender}"},
            "chat": self._chat(chat),
            "text": text,
        }
        if attached:
            name, kind = (
                (f"{number}.ogg", "audio/ogg") if attached == "voice" else (f"{number}.txt", "text/plain")
            )
            self._files[name] = kind, message.pop("text").ljust(2000)  # a tiny recording is skipped
            message[attached] = {
                "file_id": name,
                "file_unique_id": name,
                "file_name": name,
                "mime_type": kind,
            }
        self._updates.append({"update_id": number, "message": message})

    def replies(self, chat):
        return [text for to, text in self.sent if to == chat]

    @staticmethod
    def _chat(chat):
        return {"id": chat, "type": "private"} if chat > 0 else {"id": chat, "type": "group", "title": "team"}

    def _result(self, method, body):
        if method == "getUpdates":
            self.polled = True
            time.sleep(0.2)
            return [update for update in self._updates if update["update_id"] >= body.get("offset", 0)]
        if method in ("sendMessage", "editMessageText"):
            chat = int(body["chat_id"])
            self.sent.append((chat, body["text"]))
            return {"message_id": next(self._ids), "date": 0, "chat": self._chat(chat), "text": body["text"]}
        if method == "getFile":
            return {"file_id": body["file_id"], "file_path": f"files/{body['file_id']}"}
        if method == "getChat":
            return self._chat(int(body["chat_id"]))
        bot = {"id": 1, "is_bot": True, "first_name": "bot", "username": "mock_bot"}
        return {"getMe": bot, "getWebhookInfo": {"url": ""}}.get(method, True)

    def answer(self, path, body):
        name = path.partition("?")[0].rpartition("/")[2]
        if name in self._files:
            return 200, *self._files[name]
        return 200, "application/json", json.dumps({"ok": True, "result": self._result(name, body)})
