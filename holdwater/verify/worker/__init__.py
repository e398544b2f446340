"""The search itself. It runs in the project's interpreter, so it imports nothing else of Holdwater's."""
