import msgspec
import pytest

from jizhu import JizhuError

PRIVATE = ["MEMORY.md", "USER.md", "SESSION-STATE.md", "memory/2026-03-04.md", "memory/archive/2026-01-01.md"]


@pytest.fixture
def home(plain_space):
    for number, path in enumerate([*PRIVATE, "memory/projects/other.md", "bank/decisions.md"]):
        plain_space.write(path, f"- heron-731 secret{number}\n")
    plain_space.write("shared-knowledge/standards/a.md", "- heron standard\n")
    plain_space.write("shared-knowledge/faq.md", "- heron public\n")
    plain_space.write("memory/projects/kiln.md", "- heron project\n")
    plain_space.settings('public = ["shared-knowledge/faq.md", "MEMORY.md"]\n[models]\nencoder = "none"\n')
    return plain_space


@pytest.mark.parametrize("audience", ["group", "subagent", "whoever", ""])
def test_nothing_private_reaches_others(home, audience):
    memory = home.memory
    private = memory.recall("secret0").hits[0]
    results = [memory.recall("heron", audience=audience), memory.boot(audience=audience)]
    assert b"secret" not in msgspec.json.encode([*results, memory.entity("heron", audience=audience)])
    assert memory.recall("secret0", audience=audience).missing == ["secret0"]
    for ref in (*PRIVATE, private.id):
        for read in (memory.get, memory.history):
            with pytest.raises(JizhuError):
                read(ref, audience=audience)


def test_each_audience_gets_its_own(home):
    def words(**options):
        return {hit.text.split()[-1] for hit in home.memory.recall("heron", limit=20, **options).hits}

    assert words(audience="group") == {"public"}
    assert words(audience="subagent") == {"public", "standard"}
    assert words(audience="subagent", project="kiln") == {"project"}
    assert len(words()) == 10


@pytest.mark.parametrize(
    "ref",
    [
        "../outside.md",
        "memory/../../outside.md",
        "{outside}",
        "jizhu.toml",
        ".jizhu/.gitignore",
        "memory/link.md",
        "a\0.md",
    ],
)
def test_a_ref_stays_inside_the_memory_files(home, tmp_path, ref):
    outside = tmp_path / "outside.md"
    outside.write_text("theirs")
    (home.root / "memory/link.md").symlink_to(outside)
    with pytest.raises(JizhuError) as refusal:
        home.memory.get(ref.format(outside=outside))
    assert refusal.value.code == "forbidden"


def test_get_gives_exact_lines(plain_space):
    plain_space.write("MEMORY.md", "a\r\nb\r\nc")
    assert plain_space.json("get", "MEMORY.md:2-9") == {
        "path": "MEMORY.md",
        "start_line": 2,
        "end_line": 3,
        "text": "b\nc",
    }
    assert "3 lines" in plain_space.json("get", "MEMORY.md:4", status=1)["error"]["message"]
