"""The commands kb, snippet and project."""
