"""Verifying a claim by trying to break it. Each folder is a stage, and imports only the stages before it."""
