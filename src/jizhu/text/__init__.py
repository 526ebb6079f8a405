"""Pure text handling: no files, no clock."""
