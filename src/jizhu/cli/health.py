"""The commands doctor."""
