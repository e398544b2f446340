"""Fetch: brings a review in, and squares it with what was decided before."""
