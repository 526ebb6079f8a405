"""Publishing a title once, across agents and machines."""
