"""Upkeep asks the reader about few lines, and goes on without it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from jizhu.errors import Unavailable
from jizhu.translation import tr
from jizhu.upkeep.rounds import Round

if TYPE_CHECKING:
    from jizhu.models.reader import Reading

_MOST_READ = 300


def read_lines(this: Round, texts: Sequence[str]) -> dict[str, "Reading"]:
    """Of the first few hundred texts, and of none if there is no reader."""
    from jizhu.models.reader import open_reader

    wanted = list(dict.fromkeys(texts))[:_MOST_READ]
    try:
        reader = open_reader(this.workspace) if wanted else None
        return dict(zip(wanted, reader.read_all(wanted), strict=True)) if reader else {}
    except Unavailable as error:
        this.warnings.append(tr("Lines were sorted without the reader. {error}", error=error))
        return {}
