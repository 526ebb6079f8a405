"""One memory across the three real hosts, as the checkout and the installed wheel must both give it."""

from hosts.desks import ClaudeCode, Codex
from hosts.gateway import OpenClaw
from hosts.mocks import eventually
from support import READER_ALONE

RULE = "Remember that we always write commit messages in Chinese."
FIX = "The thermocouple read low because its cold junction was not compensated. I set CJC_OFFSET to 21."


def one_memory_across_hosts(root, jizhu):
    """No model calls a tool in any of it."""
    claw = OpenClaw(root / "claw")
    claw.write("jizhu.toml", READER_ALONE)
    try:
        claw.program(*jizhu, "openclaw", "install")
        claw.start()
        claw.say(RULE)
        claw.say("The stranger's kiln is in the barn", sender=22)

        with ClaudeCode(root, claw.workspace, jizhu) as claude:
            claude.install()
            with claude.opened() as terminal:
                terminal.type("Tidy the imports")
                assert "commit messages in Chinese" in claude.model.turn("Tidy the imports")

        with Codex(root, claw.workspace, jizhu) as codex:
            codex.install()
            codex.model.script("oven controller", FIX)
            with codex.opened() as terminal:
                terminal.type("Find the fault in the oven controller")
                eventually(lambda: "CJC_OFFSET" in claw.journal(), "Codex's reply in the journal")

        claw.say("Why did the thermocouple read low?")
        assert "CJC_OFFSET" in claw.model.request("Why did the thermocouple").everything

        (fresh := root / "fresh").mkdir()
        claw.program(*jizhu, "-w", str(fresh), "import", "openclaw")
        imported = "".join(file.read_text() for file in fresh.glob("memory/journal/*.md"))
        assert [words in imported for words in (RULE, "↳ Noted.", "stranger", "CJC_OFFSET")] == [1, 1, 0, 0]
    finally:
        claw.close()
