"""The stored formats that several features read: logs, the journal, the state file and the ledgers."""
