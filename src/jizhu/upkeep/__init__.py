"""Keeping memory small, true and recoverable while nobody watches."""
