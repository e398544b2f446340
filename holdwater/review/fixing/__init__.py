"""Fix, regenerate, verify and commit."""
