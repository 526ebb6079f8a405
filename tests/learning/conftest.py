import re

import pytest
from mock_chat import MockChat


@pytest.fixture
def chat():
    with MockChat() as mock:
        mock.reply = lambda instructions, material: {"edits": [], "lines": [], "pairs": []}
        yield mock


class Owner:
    """Talks to an agent that never calls a tool, with a chat model that answers as it is told to."""

    def __init__(self, space, chat):
        self.space, self.chat, self.memory, self._count = space, chat, space.memory, 0
        self.set_up()

    def set_up(self, learning="enabled = true", more=""):
        endpoint = f'[models.chat]\nurl = "{self.chat.url}"\nmodel = "mock"\n{more}'
        self.space.settings(f'[models]\nencoder = "none"\n{endpoint}\n[learning]\n{learning}\n')

    def say(self, text, reply="Noted.", *, session="s", tainted=False, **where):
        self._count += 1
        self.memory.turn(text, session=session, message_id=str(self._count), recall=False, **where)
        exchange = [
            {"role": "user", "content": text},
            {"role": "assistant", "content": reply, "tainted": tainted},
        ]
        self.memory.flush(exchange, session=session, **where)

    def answers(self, *edits):
        """An id such as "~port" stands for the first thing shown with that word."""

        def reply(instructions, material):
            def named(value):
                if isinstance(value, list):
                    return list(map(named, value))
                is_sought = isinstance(value, str) and value.startswith("~")
                return re.search(rf"^([mntl]\d+) .*{value[1:]}", material, re.M)[1] if is_sought else value

            if '"edits"' not in instructions:
                return {"lines": [], "pairs": []}
            return {"edits": [{name: named(value) for name, value in edit.items()} for edit in edits]}

        self.chat.reply = reply

    def learns(self, *edits):
        self.answers(*edits)
        return self.memory.learn()

    @property
    def shown(self):
        return self.chat.requests[-1]["messages"][1]["content"]

    def given(self, question):
        return f"{self.memory.boot().text}\n{self.memory.turn(question, write=False).context}"

    def tasks(self):
        return [(task.title, task.status) for task in self.memory.task_list(all=True).tasks]


@pytest.fixture
def owner(plain_space, chat):
    return Owner(plain_space, chat)
