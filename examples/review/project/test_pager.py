import unittest

import pager


class PagerTest(unittest.TestCase):
    def test_a_part_page_counts(self):
        self.assertEqual(pager.total_pages(21), 3)

    def test_pages_start_at_one(self):
        self.assertEqual(pager.page("abcde", 2, 2), "cd")
