"""Finding notes: passages, their index, and ranking."""
