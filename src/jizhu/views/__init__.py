"""What the dashboard shows and no command prints: figures, rendered files and lists to browse."""
