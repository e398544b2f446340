"""What is remembered about a review between commands."""
