"""One reader for each review bot's layout."""
