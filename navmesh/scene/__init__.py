"""A map over time: as built, as edited, and as each kind of agent sees it."""
