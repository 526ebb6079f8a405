"""Merging two versions of a file, given the one that both came from. Only content is compared."""

from jizhu.sync.merge.files import merge_file
from jizhu.sync.merge.outcome import DELETED, Disagreement, Merged
from jizhu.sync.merge.text import merge_lines

__all__ = ["DELETED", "Disagreement", "Merged", "merge_file", "merge_lines"]
