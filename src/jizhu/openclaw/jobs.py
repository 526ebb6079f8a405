"""A cron job: `python -m jizhu.openclaw.jobs JOB PLUGIN WORKSPACE...`."""

import sys

from jizhu.hosts.openclaw.jobs import main

sys.exit(main(*sys.argv[1:]))
