"""Brings the Chinese catalogue in step with the source, and compiles it: python tests/release/catalogue.py"""

import ast
import sys
from io import BytesIO
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

SOURCE = Path(__file__).parents[2] / "src/jizhu"
PO = SOURCE / "locale/zh/LC_MESSAGES/jizhu.po"
MO = PO.with_suffix(".mo")

# How many of each function's first arguments are the message.
_FORMS = {"tr": 1, "later": 1, "trn": 2, "later_plural": 2}


def calls():
    """Each file, message and call. Babel's own extractor loses a message inside another's arguments."""
    for path in sorted(SOURCE.rglob("*.py")):
        if "jizhu.translation" not in (text := path.read_text("utf-8")):
            continue
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Call) and (count := _FORMS.get(getattr(node.func, "id", ""))):
                forms = node.args[:count]
                assert not isinstance(forms[0], ast.JoinedStr), f"{path}:{node.lineno} translates an f-string"
                if all(isinstance(form, ast.Constant) for form in forms):
                    message = tuple(form.value for form in forms) if count > 1 else forms[0].value
                    yield path.relative_to(SOURCE).as_posix(), message, node


def read():
    return read_po(BytesIO(PO.read_bytes()), abort_invalid=True)


def compiled(catalogue):
    write_mo(data := BytesIO(), catalogue)
    return data.getvalue()


def update():
    """A reworded message keeps its old translation, marked fuzzy. Gives those that need a translator."""
    catalogue = read()
    template = Catalog(creation_date=catalogue.creation_date)
    for path, message, _ in calls():
        template.add(message, locations=[(path, None)])
    catalogue.update(template)
    for message in catalogue:
        message.flags &= {"fuzzy"}  # Babel takes a date's %d for a printf field
    with PO.open("wb") as file:
        write_po(file, catalogue, width=0, ignore_obsolete=True, sort_by_file=True)
    MO.write_bytes(compiled(catalogue := read()))
    return [m.id for m in catalogue if m.id and (m.fuzzy or not all(forms_of(m.string)))]


def forms_of(text):
    return [text] if isinstance(text, str) else list(text)


if __name__ == "__main__":
    if waiting := update():
        sys.exit("\n".join([f"Translate these in {PO}, and run this again:", *map(repr, waiting)]))
