import unittest

from pager import total_pages


class TotalPages(unittest.TestCase):
    def test_a_partial_page_counts(self):
        self.assertEqual(total_pages(25, 10), 3)

    def test_a_page_must_hold_something(self):
        with self.assertRaises(ValueError):
            total_pages(25, 0)
