"""Transcripts in the forms that the pinned hosts write, cut down to the keys that matter."""

import json
from datetime import UTC, datetime, timedelta

START = datetime(2026, 1, 10, 9, tzinfo=UTC)


class Transcript:
    def __init__(self, path, session, folder, start):
        self.path, self.session, self.folder, self.now, self.turn = path, session, str(folder), start, None
        self.turns = 0
        path.parent.mkdir(parents=True, exist_ok=True)

    def row(self, **row):
        self.now += timedelta(seconds=20)
        with self.path.open("a") as file:
            file.write(json.dumps({"timestamp": self.now.isoformat().replace("+00:00", "Z"), **row}) + "\n")

    def begin(self):
        self.turns += 1
        self.turn = f"{self.session}-{self.turns}"

    def exchange(self, prompt, reply):
        self.begin()
        self.prompt(prompt)
        self.reply(reply)
        return self


class ClaudeTranscript(Transcript):
    host, turn_key = "claude-code", "prompt_id"

    def __init__(self, home, session, folder, start=START, scripted=False):
        super().__init__(home / f".claude/projects/-any/{session}.jsonl", session, folder, start)
        self._entrypoint = "sdk-cli" if scripted else "cli"
        self.row(type="permission-mode")

    def _message(self, role, content, **more):
        about = {"sessionId": self.session, "cwd": self.folder, "entrypoint": self._entrypoint}
        self.row(type=role, message={"role": role, "content": content}, promptId=self.turn, **about, **more)

    def prompt(self, text, **more):
        self._message("user", text, **more)
        self.row(type="attachment", attachment={"type": "hook_additional_context", "content": ["ours"]})

    def reply(self, text):
        self._message("assistant", [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}])

    def _tool(self, name, arguments):
        self._message("assistant", [{"type": "tool_use", "id": "t", "name": name, "input": arguments}])
        self._message("user", [{"type": "tool_result", "tool_use_id": "t", "content": "A tool's output"}])

    def shell(self, command):
        self._tool("Bash", {"command": command})

    def mcp(self, server):
        self._tool(f"mcp__{server}__look", {})

    def web(self):
        self._tool("WebSearch", {"query": "glaze"})


class CodexTranscript(Transcript):
    host, turn_key = "codex", "turn_id"

    def __init__(self, home, session, folder, start=START, scripted=False, **meta):
        super().__init__(home / f".codex/sessions/2026/01/10/rollout-{session}.jsonl", session, folder, start)
        self._trigger = "exec" if scripted else "user"
        about = {"id": session, "cwd": self.folder, "source": "exec" if scripted else "cli"}
        self.row(type="session_meta", payload=about | {"model_provider": "openai"} | meta)

    def begin(self):
        super().begin()
        began = {"turn_id": self.turn, "turn_attribution": {"turn_trigger": self._trigger}}
        self.row(type="event_msg", payload={"type": "task_started", **began})
        own = [{"type": "input_text", "text": "The host's own text"}]
        self.row(type="response_item", payload={"type": "message", "role": "user", "content": own})

    def _item(self, kind, **item):
        self.row(
            type="event_msg",
            payload={"type": "item_completed", "turn_id": self.turn, "item": {"type": kind, **item}},
        )

    def prompt(self, text):
        self._item("UserMessage", content=[{"type": "text", "text": text}])

    def reply(self, text):
        self._item("AgentMessage", content=[{"type": "Text", "text": text}])

    def shell(self, command):
        self._item("CommandExecution", command=["/bin/bash", "-lc", command])

    def mcp(self, server):
        self._item("McpToolCall", server=server, tool="look")

    def web(self):
        self._item("WebSearch", query="glaze")
