"""A memory file as we may show it, and as passages."""

from jizhu.records.json_fields import masked_by_name
from jizhu.records.ledger import Event
from jizhu.records.statement import Statement
from jizhu.search.json_passages import json_passages, ledger_passages
from jizhu.search.markdown_passages import markdown_passages
from jizhu.search.passage import Passage
from jizhu.secrets.accounts import account_notices
from jizhu.text.document import Document
from jizhu.text.jsonlines import skipped_lines
from jizhu.text.masking import mask
from jizhu.workspace import layout


def shown_lines(path: str, document: Document) -> list[str]:
    """The file's lines, numbered as on disk, with no secret's value in them."""
    if layout.is_accounts_file(path):
        notices = account_notices(document)
        return [notices.get(number, "") for number in range(1, len(document.lines) + 1)]
    text = "\n".join(document.lines)
    return (
        mask(masked_by_name(text) if path.endswith(".json") else text).split("\n") if document.lines else []
    )


def problem_in(path: str, document: Document) -> str | None:
    """What was misread or left out, in a file that could be read."""
    return document.flaw(path) or (skipped_lines(path, document, Event) if path.endswith(".jsonl") else None)


def passages_of(path: str, document: Document) -> list[Passage]:
    if layout.is_accounts_file(path):
        notices = account_notices(document).items()
        return [Passage(Statement(text).id, path, n, n, text, text, kind="account") for n, text in notices]
    if path.endswith(".json"):
        return json_passages(path, document)
    if path.endswith(".jsonl"):
        return ledger_passages(path, document)
    return markdown_passages(path, document.lines, document.blocks)
