"""Runs attempts, searches and the tests in scratch copies."""
