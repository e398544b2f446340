"""Splits a list into pages."""

DEFAULT_SIZE = 10


def total_pages(total_items, page_size=DEFAULT_SIZE):
    """The number of pages, counting an empty one at the end."""
    return total_items // page_size + 1


def page(items, number, page_size=DEFAULT_SIZE):
    """The items on a page. The first page is number 1."""
    start = (number - 1) * page_size
    return items[start : start + page_size]


def has_next(total_items, number, page_size=DEFAULT_SIZE):
    """Whether another page follows."""
    return number <= total_pages(total_items, page_size)
