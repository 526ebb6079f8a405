"""The one step of upkeep that destroys: removing expired archives that a backup holds."""

from collections.abc import Iterable

from jizhu.upkeep.steps import Round
from jizhu.workspace import Workspace


def purge_archives(workspace: Workspace, this: Round, paths: Iterable[str]) -> None:
    pass
