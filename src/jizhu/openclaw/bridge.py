"""The plugin's child process."""

from jizhu.hosts.openclaw.bridge import main

main()
