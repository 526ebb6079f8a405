"""Keeping, replacing, forgetting, erasing and sharing a note."""
