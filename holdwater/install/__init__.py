"""Installing the skill into an agent's skills folder."""
