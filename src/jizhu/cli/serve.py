"""The commands serve."""
