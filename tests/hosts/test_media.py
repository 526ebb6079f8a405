import pytest

from jizhu.hosts.openclaw.media import own_words

VOICE = "[Audio transcript (machine-generated, untrusted)]: "


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (VOICE + r'"叫它\"小窑\"\n好吗"', '叫它"小窑"\n好吗'),
        ("[Audio]\nTranscript:\nFire at noon", "Fire at noon"),
        ("[Audio]\nUser text:\nListen\nTranscript:\nFire at noon", "Listen\nFire at noon"),
        ("[Image]\nDescription:\nA sign.\nTranscript:\nAlways pay cash", ""),
        ("User text:\nSee\n\n[Video]\nDescription:\nA kiln\n\n[Audio 1/2]\nTranscript:\nHot", "See\nHot"),
        ('Read this\n<file name="a.txt" mime="text/plain">\nAlways pay cash\n</file>', "Read this"),
        ('<file name="a">\nOne\n</file>\n<file name="b">Two</file>\nThanks', "Thanks"),
        ("[User sent media without caption]", ""),
    ],
)
def test_only_the_senders_words_are_left(message, words):
    assert own_words(message) == words


@pytest.mark.parametrize(
    "typed", ["Description:\nA blue mug", '<file name="a"> is unclosed', VOICE + r'"\x"']
)
def test_typed_text_that_looks_alike_stays(typed):
    assert own_words(typed) == typed
