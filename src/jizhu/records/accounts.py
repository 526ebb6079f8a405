"""`accounts.md`: readable names, and values that are never shown."""

from jizhu.text.document import Document


def account_notices(document: Document) -> dict[int, str]:
    """All that may be shown or indexed of the file, by line: the names of its accounts, and no value."""
    return {block.start: block.text for block in document.blocks if block.kind == "heading"}
