"""The commands publish."""
