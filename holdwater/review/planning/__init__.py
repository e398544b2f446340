"""Assess and confirm: decisions become a plan, which the user approves."""
