"""The commands secret."""
