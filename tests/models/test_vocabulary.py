"""Gemma's kind of vocabulary, on one small enough to read."""

import pytest

from jizhu.models.vocabulary import CHARACTER_PAIRS, CharacterPairs, load_vocabulary

MERGES = [["b", "c"], ["a", "b"], ["▁", "a"], ["▁", "▁"], [">", "▁"]]
TOKENS = ["<eos>", "<bos>", *"abc▁>", "ab", "bc", "▁a", "▁▁", ">▁", "\n", "\n\n"]
TOKENS += [f"<0x{byte:02X}>" for byte in range(256)]


@pytest.fixture
def words(tmp_path):
    ids = {token: number for number, token in enumerate(TOKENS)}
    literals = {token: ids[token] for token in ("\n", "\n\n")}
    CharacterPairs.save(tmp_path / CHARACTER_PAIRS, ids, MERGES, literals, [1, 0])
    return load_vocabulary(tmp_path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("abc", ["a", "bc"]),  # by the order of the merges, not of the ids
        ("c a  c", ["c", "▁a", "▁▁", "c"]),
        ("> c", [">▁", "c"]),
        ("a\n\n\nb", ["a", "\n\n", "\n", "b"]),
        ("é", ["<0xC3>", "<0xA9>"]),
        ("", []),
    ],
)
def test_text_is_split(words, text, expected):
    assert [TOKENS[token] for token in words.ids(text, 10)] == expected


def test_a_sequence_is_cut_and_has_no_closing_token(words):
    assert [TOKENS[token] for token in words.sequence("c" * 1_000_000, 3)] == ["<bos>", "c", "c"]
