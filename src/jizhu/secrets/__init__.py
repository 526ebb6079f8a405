"""Passwords and keys: those kept by name in `accounts.md`, and those that were masked out of a text."""

from jizhu.secrets.masked_values import forget_masked, keep_masked, masked

__all__ = ["forget_masked", "keep_masked", "masked"]
