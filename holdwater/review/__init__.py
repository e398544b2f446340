"""Resolving a pull request's review. Each folder is a stage, and imports only the stages before it."""
