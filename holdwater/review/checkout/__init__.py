"""The user's clone: its files, commits, remotes and tools."""
