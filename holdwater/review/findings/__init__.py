"""Reads the findings out of a comment, whoever wrote it."""
