"""One small reader for each kind of store, which reading.py lists. Stores are read, never changed."""
