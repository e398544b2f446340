"""What is claimed, and which change it is about."""
