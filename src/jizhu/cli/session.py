"""The commands init, boot, turn and flush."""
