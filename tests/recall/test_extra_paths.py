"""More folders of Markdown: searched for the owner, and never written."""

import pytest

from jizhu.errors import Forbidden, NotFound

QUESTION = "pager rota"
ROTA = "extra/team-docs/runbooks/2025-01-05.md"


def search_also(space, *paths):
    space.settings(f'public = ["*"]\nextra_paths = {list(paths)}\n[models]\nencoder = "none"\n')


def found(space, question=QUESTION, **how):
    return sorted({hit.path for hit in space.memory.recall(question, limit=20, **how).hits})


@pytest.fixture
def docs(plain_space, make_space):
    docs = make_space("team-docs")
    docs.write(
        "runbooks/2025-01-05.md",
        "## Retain\n- W: The pager rota changes on Mondays\n- Password: Xk29!vvq81\n",
    )
    docs.write("值班.md", "The pager rota is in the hall\n")
    for skipped in ("rota.txt", ".obsidian/rota.md", "node_modules/a/rota.md"):
        docs.write(skipped, "The pager rota\n")
    (docs.root / "link.md").symlink_to(make_space("private").write("rota.md", "The pager rota\n"))
    search_also(plain_space, "../team-docs")
    return docs


def test_they_are_searched_and_read_as_they_are_now(plain_space, docs):
    assert found(plain_space) == [ROTA, "extra/team-docs/值班.md"]
    assert "Xk29" not in plain_space.memory.get(ROTA).text
    hit = plain_space.memory.recall("pager rota Mondays").hits[0]
    assert "Mondays" in plain_space.memory.get(hit.id).text
    assert "Mondays" in plain_space.memory.turn("When does the pager rota change?", write=False).context
    (docs.root / "值班.md").unlink()
    assert found(plain_space) == [ROTA]
    search_also(plain_space)
    assert found(plain_space) == []


@pytest.mark.parametrize(
    "setting",
    ["../team-docs/runbooks/**/*.md", "../team-docs/*/2025*", "../team-docs/runbooks/2025-01-05.md"],
)
def test_a_pattern_or_a_file_narrows_them(plain_space, docs, setting):
    search_also(plain_space, setting)
    assert [path.rpartition("/")[2] for path in found(plain_space)] == ["2025-01-05.md"]
    with pytest.raises(Forbidden):
        plain_space.memory.get("extra/team-docs/值班.md")


@pytest.mark.parametrize("audience", ["subagent", "group"])
def test_only_the_owner_sees_them(plain_space, docs, audience):
    search_also(plain_space, "../team-docs", "../gone")
    result = plain_space.memory.recall(QUESTION, audience=audience)
    assert (result.hits, result.warnings) == ([], [])
    with pytest.raises(Forbidden):
        plain_space.memory.get(ROTA, audience=audience)


@pytest.mark.parametrize(
    "path", ["link.md", "../../../private/rota.md", ".obsidian/rota.md", "rota.txt", "no.md"]
)
def test_nothing_else_can_be_read_through_them(plain_space, docs, path):
    with pytest.raises((Forbidden, NotFound)):
        plain_space.memory.get(f"extra/team-docs/{path}")


def test_nothing_writes_moves_or_copies_them(plain_space, docs):
    memory, before = plain_space.memory, docs.files()
    for ref in (f"{ROTA}:2", memory.recall("pager rota Mondays").hits[0].id):
        with pytest.raises(Forbidden, match="only reads"):
            memory.forget(ref, erase=True)
    assert memory.remember("The pager rota is in the hall").created
    memory.tidy(), memory.slim(), memory.reflect()
    assert "team-docs" not in str(memory.doctor(fix=True))
    assert docs.files() == before
    assert not [path for path, data in plain_space.files().items() if b"Mondays" in data]


def test_a_missing_folder_is_named_and_two_of_one_name_stay_apart(plain_space, make_space):
    for parent in "ab":
        make_space(f"{parent}/notes").write("rota.md", f"The pager rota of site {parent}\n")
    plain_space.write("memory/rota.md", "The pager rota at home\n")
    search_also(plain_space, "../a/notes", "../gone", "../b/notes", ".")
    assert found(plain_space) == ["extra/notes-2/rota.md", "extra/notes/rota.md", "memory/rota.md"]
    assert "Cannot search ../gone" in plain_space.memory.recall(QUESTION).warnings[0]
