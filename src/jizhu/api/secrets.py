"""Passwords and keys, encrypted in `memory/shared/accounts.md`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jizhu.api.base import Base

if TYPE_CHECKING:
    from jizhu.secrets.store import AddedKeys, Secret, SecretName, Secrets, StoredSecret


class SecretsApi(Base):
    def secret_set(self, name: str, value: str) -> StoredSecret:
        """Store a value, exactly as given, under a readable name. The first one makes the key."""
        from jizhu.secrets.store import set_secret

        return set_secret(self._workspace, name, value)

    def secret_get(self, name: str) -> Secret:
        """The value in the clear. Nothing else returns one."""
        from jizhu.secrets.store import get_secret

        return get_secret(self._workspace, name)

    def secret_list(self) -> Secrets:
        """The names. Needs no key."""
        from jizhu.secrets.store import list_secrets

        return list_secrets(self._workspace)

    def secret_rm(self, name: str) -> SecretName:
        """Remove a secret. Backups keep it, encrypted."""
        from jizhu.secrets.store import remove_secret

        return remove_secret(self._workspace, name)

    def secret_import(self, *paths: str, dry_run: bool = False) -> Secrets:
        """Encrypt the secrets that these files, or else all `accounts.md` files, hold in plain text."""
        from jizhu.secrets.importing import import_secrets

        return import_secrets(self._workspace, paths, dry_run)

    def secret_add_key(self, key: str) -> AddedKeys:
        """Let this machine read the secrets. `key` is the text of another machine's key file."""
        from jizhu.secrets.store import add_key

        return add_key(self._workspace, key)
