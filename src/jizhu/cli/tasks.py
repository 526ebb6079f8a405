"""The commands task."""
