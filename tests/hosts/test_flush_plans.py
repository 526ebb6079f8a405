"""The plugin's choice of a flush plan, run in Node. OpenClaw asks for one without saying for whom."""

import json
import subprocess

import pytest
from hosts import programs

from jizhu.hosts.openclaw import package

SCRIPT = """
import { expectFlush, flushedSession, flushPlan } from "./flush.js";
import { conversation } from "./state.js";

const seen = [];
function speaks(name, plan) {
  expectFlush(Object.assign(conversation(name), { plan }), "before");
  seen.push([flushPlan() ?? null, flushedSession([]) ?? null]);
}
speaks("owner", "home");
speaks("group", null);
conversation("owner").flushBy = 0;
speaks("group", null);
conversation("group").flushBy = 0;
speaks("colleague", "work");
console.log(JSON.stringify(seen));
"""


@pytest.mark.slow
def test_a_groups_message_cannot_cancel_the_owners_flush_nor_pass_for_it(tmp_path):
    package.write(tmp_path)
    (tmp_path / "try.js").write_text(SCRIPT)
    done = subprocess.run([programs.folder() / "node", tmp_path / "try.js"], capture_output=True, check=True)
    assert json.loads(done.stdout) == [["home", None], ["home", "group"], [None, "group"], ["work", None]]
