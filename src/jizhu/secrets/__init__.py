"""Passwords and keys, encrypted in `accounts.md`."""
