"""Memory beyond one workspace: teams, the hub and backups."""
