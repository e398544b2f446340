"""The agent's hooks. They look with the standard library alone, and ask the scripts once there is reason to."""
