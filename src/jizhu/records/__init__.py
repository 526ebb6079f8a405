"""The things that memory files hold, and how each is read and written."""
