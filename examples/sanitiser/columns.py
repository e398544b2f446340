import re

NAME = re.compile(r"^[^\W\d]\w*$")


def sanitise(column):
    """The column name, if it is safe to put into SQL."""
    if not NAME.match(column):
        raise ValueError(f"unsafe column name: {column!r}")
    return column


def select(column):
    return f"SELECT {sanitise(column)} FROM users"
