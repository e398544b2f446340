def total_pages(total_items, page_size):
    """How many pages it takes to show all the items."""
    if page_size <= 0:
        raise ValueError("page_size must be positive")
    return (total_items + page_size - 1) // page_size
