"""Any mix of writes, hand edits, deletions, offline spells and syncs ends with nodes that agree."""

import json
import re
import shutil
import tempfile
from collections import Counter
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from jizhu import JizhuError, Memory

RULES = "shared-knowledge/standards/rules.md"
KB = "memory/shared/knowledge-base.json"
NODES = st.integers(0, 2)
CHOICE = st.integers(0, 50)
MARK = re.compile(r"mark\d+")


class Nodes(RuleBasedStateMachine):
    """Nodes 0 and 1 are a team on one machine. Each write holds a mark of its own."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.hub = self.folder / "hub.git"
        self.nodes = [Memory(self.folder / f"node{number}") for number in range(3)]
        for node in self.nodes:
            node.path.mkdir()
            (node.path / "jizhu.toml").write_text('[models]\nencoder = "none"\n')
            node.sync_setup(self.hub)
        for member in self.nodes[:2]:
            member.team_join(self.folder / "team")
        self.numbers, self.written, self.deleted, self.offline = count(), set(), set(), set()

    def mark(self):
        self.written.add(mark := f"mark{next(self.numbers)}")
        return mark

    def lines(self, node):
        return (self.nodes[node].path / RULES).read_text().splitlines()

    def save(self, node, lines, newline="\n"):
        (self.nodes[node].path / RULES).write_bytes(newline.join(lines).encode())

    def marked_line(self, node, choice):
        marked = [number for number, line in enumerate(self.lines(node)) if MARK.search(line)]
        return marked[choice % len(marked)] if marked else None

    def entry(self, node, choice):
        entries = self.nodes[node].kb_list().entries
        return entries[choice % len(entries)] if entries else None

    @initialize()
    def start_alike(self):
        for _ in range(2):
            self.write(2, False)
        for node in (2, 0, 1):
            self.nodes[node].sync()

    @rule(node=NODES, then_sync=st.booleans())
    def write(self, node, then_sync):
        self.nodes[node].remember(f"Rule {self.mark()}", kind="rule", shared=True)
        self.nodes[node].kb_add(title="Entry", content=self.mark())
        if then_sync:
            self.sync(node)

    @rule(node=NODES, choice=CHOICE, heading=st.booleans(), newline=st.sampled_from(["\n", "\r\n"]))
    def type_a_line(self, node, choice, heading, newline):
        lines = self.lines(node)
        at = 1 + choice % len(lines)
        lines[at:at] = ["", "## 手写"] * heading + [f"- 手写 {self.mark()}"]
        self.save(node, lines, newline)

    @rule(node=NODES, choice=CHOICE, reword=st.booleans())
    def delete_or_reword_a_line(self, node, choice, reword):
        if (at := self.marked_line(node, choice)) is not None:
            lines = self.lines(node)
            self.deleted.update(MARK.findall(lines[at]))
            lines[at : at + 1] = [MARK.sub(self.mark(), lines[at])] if reword else []
            self.save(node, lines)

    @rule(node=NODES)
    def type_an_entry_with_an_id_that_others_use(self, node):
        file = self.nodes[node].path / KB
        entries = json.loads(file.read_text())["entries"]
        if all(entry["id"] != "kb-900" for entry in entries):
            created = str(next(self.numbers))
            entries.append({"id": "kb-900", "title": "Typed", "content": self.mark(), "created": created})
            file.write_text(json.dumps({"entries": entries}))

    @rule(node=NODES, choice=CHOICE, edit=st.booleans())
    def delete_or_edit_an_entry(self, node, choice, edit):
        if entry := self.entry(node, choice):
            self.deleted.add(entry.content)
            self.nodes[node].kb_edit(entry.id, content=self.mark()) if edit else self.nodes[node].kb_rm(
                entry.id
            )

    @rule(node=NODES)
    def go_offline_or_come_back(self, node):
        self.offline ^= {node}

    @rule(node=NODES)
    def sync(self, node):
        if node not in self.offline:
            assert self.nodes[node].sync().held == []
            return
        away = self.hub.rename(self.folder / "away")
        with pytest.raises(JizhuError, match="no hub"):
            self.nodes[node].sync()
        away.rename(self.hub)

    def teardown(self):
        try:
            if self.written:
                self.check_that_all_agree()
        finally:
            for node in self.nodes:
                node.close()
            shutil.rmtree(self.folder)

    def check_that_all_agree(self):
        for node in (0, 1, 2, 0, 1):
            assert self.nodes[node].sync().held == []
        [files] = {tuple((node.path / path).read_bytes() for path in (RULES, KB)) for node in self.nodes}
        found = Counter(MARK.findall(b"".join(files).decode()))
        assert max(found.values(), default=1) == 1
        assert not found.keys() & self.deleted
        # Of a field that two nodes changed, the second value waits in the clash.
        waiting = {clash.second for clash in self.nodes[2].sync_status().clashes if clash.path == KB}
        assert self.written - self.deleted <= found.keys() | waiting
        ids = [entry.id for entry in self.nodes[0].kb_list().entries]
        assert len(ids) == len(set(ids))


TestNodes = pytest.mark.slow(Nodes.TestCase)
TestNodes.settings = settings(
    max_examples=10, stateful_step_count=30, suppress_health_check=list(HealthCheck)
)
