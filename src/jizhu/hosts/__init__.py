"""The programs that an agent lives in, each with a thin adapter."""
