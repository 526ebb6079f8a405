"""The lines that jizhu writes are read without the Markdown parser, and to the same blocks."""

import re
from unittest.mock import patch

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from jizhu.text import markdown

STARTS = ["", "- ", "- a", "- [", "- 1", "# ", "## 窑", "###### a", "<!-- ", "<!-- a -->"]
PIECES = [*" \t\u3000\r\0#-|:.)]>`1a窑", "-->", "<!--", "```"]
LINE = st.tuples(st.sampled_from(STARTS), st.lists(st.sampled_from(PIECES), max_size=4).map("".join))
PLAIN_LINE = LINE.map("".join).map(lambda line: line if markdown._PLAIN.fullmatch(line) else "")


@settings(max_examples=300)
@given(st.lists(PLAIN_LINE, max_size=10))
def test_plain_lines_give_the_parsers_blocks(lines):
    with patch.object(markdown, "_PLAIN", re.compile("(?!)")):
        parsed = markdown.parse_blocks(lines)
    assert msgspec.to_builtins(markdown.parse_blocks(lines)) == msgspec.to_builtins(parsed)
