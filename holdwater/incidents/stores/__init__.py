"""One small reader for each kind of store. Stores are read, never changed.

A markdown store has `claims(note)` and `entries(note, warn)`; a JSON store has `claims(record)` and
`reshape(record)`, which puts a record in the plain diary's terms. reading.py lists them, and discovery.py knows
where they are kept.
"""
