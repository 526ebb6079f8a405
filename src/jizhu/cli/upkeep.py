"""The commands tidy, slim and reflect."""
