"""Publish claims."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jizhu.api.base import Base

if TYPE_CHECKING:
    from jizhu.publishing.locks import Claim, Claims, Decision


class PublishingApi(Base):
    def publish_claim(self, channel: str, title: str) -> Decision:
        """Ask for the sole right to publish a title on a channel. Publish only if it is `granted`."""
        from jizhu.publishing.claims import claim

        return claim(self._workspace, channel, title)

    def publish_done(self, id: str, *, url: str | None = None) -> Claim:
        """Record that a claimed title was published."""
        from jizhu.publishing.claims import done

        return done(self._workspace, id, url)

    def publish_release(self, id: str, *, force: bool = False) -> Claim:
        """Give up a claim whose title was not published. With `force`, even if it was."""
        from jizhu.publishing.claims import release

        return release(self._workspace, id, force)

    def publish_list(self) -> Claims:
        """Every claim that this workspace knows of, newest first."""
        from jizhu.publishing.locks import Claims, list_claims

        return Claims(list_claims(self._workspace))

    def publish_resume(self) -> Claims:
        """After the hub lost its claims, stop waiting for the nodes that have not put theirs back."""
        from jizhu.publishing.claims import resume

        resume(self._workspace)
        return self.publish_list()
