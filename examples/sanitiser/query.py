"""Selects the given column from a real table, and prints what came of it."""

import sqlite3
import sys

import columns

database = sqlite3.connect(":memory:")
database.executescript("CREATE TABLE users (email); INSERT INTO users VALUES ('ada@example.com')")
try:
    print(database.execute(columns.select(sys.argv[1])).fetchall())
except ValueError:
    print("refused")
except sqlite3.Error as error:
    print(f"reached the database: {error}")
