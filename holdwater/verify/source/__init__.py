"""Reads source code and tests, without running them."""
