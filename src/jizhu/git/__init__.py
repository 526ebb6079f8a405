"""The one way that we run git."""
