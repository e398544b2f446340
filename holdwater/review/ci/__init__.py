"""Failing checks and their logs, and all that stands between a pull request and its merge."""
