"""Health checks. Each finding cites its lines and gives the command that mends it."""
