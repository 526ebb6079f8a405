"""`reflect`: the logs distilled, in their own words and with their sources."""
