"""The commands team and sync."""
