"""The verdict, the report, and what a run leaves for later ones."""
