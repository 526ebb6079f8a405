"""Memory beyond one workspace: teams and the hub."""
