"""A copy of the project in which commands cannot reach the user's files."""
