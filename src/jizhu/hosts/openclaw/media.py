"""What the sender said, in a message where OpenClaw has put text in place of the attachments."""

import json
import re

_CAPTIONLESS = "[User sent media without caption]"
_VOICE_NOTE = re.compile(
    r'\[Audio transcript \(machine-generated, untrusted\)\]: ("(?:[^"\\\n]|\\["\\bfnrt]|\\u[0-9a-f]{4})*+")'
)
_DOCUMENT = re.compile(r'^<file name="[^"\n]*"(?: mime="[^"\n]*")?>', re.MULTILINE)
_TITLE = re.compile(r"^\[(?:Audio|Image|Video)(?: \d+/\d+)?\]\n", re.MULTILINE)
_LABEL = re.compile(r"^(?:User text|Transcript):\n", re.MULTILINE)


def own_words(message: str) -> str:
    """A caption and a voice note are the sender's. What a document or a picture says is not."""
    text = message.replace(_CAPTIONLESS, "")
    if document := _DOCUMENT.search(text):
        _, closed, after = text[document.start() :].rpartition("</file>")
        text = text[: document.start()] + after if closed else text
    if _TITLE.search(text):
        sections = (section.partition("Description:\n")[0] for section in _TITLE.split(text))
        text = "\n".join(words for section in sections if (words := _LABEL.sub("", section).strip()))
    return _VOICE_NOTE.sub(lambda note: json.loads(note[1], strict=False), text).strip()
