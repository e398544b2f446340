"""Push and reply."""
