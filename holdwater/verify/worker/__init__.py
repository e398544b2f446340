"""What runs in the project's own interpreter, and so imports nothing else of Holdwater's."""
