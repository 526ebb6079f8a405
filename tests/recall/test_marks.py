"""What hidden comments and the journal's form tell the search."""

import json
from datetime import date

from jizhu.search.marks import without_marks
from jizhu.search.quoting import quote_hits

ALLERGY = "- Allergic to peanuts <!-- cues: restaurants, recipes, 订餐 --> <!-- about: Mira -->\n"
JOURNAL = """# 2026-03-03

- [09:00] Find me a dentist <!-- msg:a1 talk:one -->
- [09:01] ↳ Two clinics have room:
  - Harbour Dental
  - Elmwood Smiles
  Which shall I book? <!-- reply:a2 talk:one tainted -->
- [09:02] The staging port is 8443 <!-- msg:b1 talk:two -->
- [09:02] ↳ Noted, staging listens on 8443. <!-- reply:b2 talk:two -->
- [09:03] the second one <!-- msg:a3 talk:one -->
"""


def test_cues_and_the_subject_are_searched_and_never_shown(plain_space):
    plain_space.write("MEMORY.md", ALLERGY)
    for query in ("restaurant", "帮我订餐", "Mira"):
        assert [hit.text for hit in plain_space.memory.recall(query).hits] == ["- Allergic to peanuts"]
    assert plain_space.memory.recall("peanuts", entity="Mira").hits
    assert "recipes" not in plain_space.memory.boot().text


def test_a_long_notes_cues_are_in_none_of_its_pieces(plain_space):
    plain_space.write("MEMORY.md", "- " + "Peanuts are out. " * 200 + "<!-- cues: recipes -->\n")
    assert "<!--" not in quote_hits(plain_space.memory.recall("recipes").hits)
    assert plain_space.memory.recall("recipes").hits


def test_a_comment_in_code_is_shown(plain_space):
    plain_space.write("memory/page.md", "```html\n<div> <!-- until: 2020-01-01 -->\n```\n")
    [hit] = plain_space.memory.recall("div").hits
    assert (hit.status, "<!--" in hit.text) == ("current", True)


def test_a_note_ends_after_its_last_day(plain_space):
    plain_space.write(
        "MEMORY.md", "- Staying in Ghent <!-- until: 2026-03-04 -->\n- Tea <!-- until: soon -->\n"
    )
    memory = plain_space.memory
    assert "holds until 2026-03-04" in memory.turn("staying in Ghent?", write=False).context
    assert "Ghent" in memory.boot().text
    plain_space.at("2026-03-05T10:00:00Z")
    [hit] = memory.recall("Ghent").hits
    assert (hit.status, hit.until) == ("superseded", date(2026, 3, 4))
    assert memory.recall("Ghent", as_of="2026-03-04").hits[0].status == "current"
    assert memory.turn("staying in Ghent?", write=False).context == ""
    assert "Ghent" not in memory.boot().text
    assert "Tea" in memory.boot().text


def test_a_reply_is_the_agents_and_a_tainted_one_is_from_outside(plain_space):
    plain_space.write("memory/journal/2026-03-03.md", JOURNAL)
    said = {hit.start_line: hit for hit in plain_space.memory.recall("staging Harbour", limit=9).hits}
    assert [said[line].speaker for line in (5, 8, 9)] == ["outside", "owner", "agent"]
    assert "from outside" in quote_hits([said[5]])
    assert "said by the agent)" in quote_hits([said[8], said[9]])
    assert "<!--" not in quote_hits(list(said.values()))


def test_a_short_answer_is_found_and_given_with_its_question(plain_space):
    plain_space.write("memory/journal/2026-03-03.md", JOURNAL)
    [hit] = [hit for hit in plain_space.memory.recall("which clinic", limit=9).hits if hit.start_line == 10]
    assert hit.text == "- [09:03] the second one"
    assert "unchecked: Two clinics have room: Harbour Dental Elmwood Smiles" in quote_hits([hit])


def test_a_superseded_message_and_the_reply_to_it_are_not_related(plain_space):
    plain_space.write("memory/journal/2026-03-03.md", JOURNAL)
    memory = plain_space.memory
    assert "8443" in memory.turn("staging port?", write=False).context
    [old] = [hit for hit in memory.recall("staging port").hits if hit.speaker == "owner"]
    event = {"at": "2026-03-03T12:00:00Z", "action": "replaced", "id": old.id}
    plain_space.write("memory/versions.jsonl", json.dumps(event) + "\n")
    assert "8443" not in memory.turn("staging port?", write=False).context
    plain_space.write("memory/journal/2026-03-04.md", "- [08:00] The staging port is 8443\n")
    assert "8443" in memory.turn("staging port?", write=False).context


def test_exact_lines_keep_only_their_authors_comments():
    lines = ALLERGY + "<!-- draft -->\n- [09:01] ↳ Yes <!-- reply:a2 tainted -->"
    shown = "- Allergic to peanuts\n<!-- draft -->\n- [09:01] ↳ Yes (from outside sources, unchecked)"
    assert without_marks(lines) == shown
