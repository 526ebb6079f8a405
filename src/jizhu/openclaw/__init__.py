"""The programs that OpenClaw starts. Installed plugins and cron jobs hold these names, so they stay."""
