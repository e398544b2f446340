import unittest

from columns import sanitise


class Sanitise(unittest.TestCase):
    def test_plain_names_pass(self):
        for name in ("email", "user_id", "_rank2"):
            self.assertEqual(sanitise(name), name)

    def test_injections_are_refused(self):
        for name in ("id; DROP TABLE users", "id--", "' OR '1'='1", "1st", ""):
            with self.assertRaises(ValueError):
                sanitise(name)
