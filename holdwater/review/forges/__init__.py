"""Where a review comes from and where its replies go: GitHub, or saved files."""
