"""Reads a note's text: its outline, labels, dates and sentences."""
