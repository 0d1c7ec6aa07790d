import unittest

from leap import is_leap


class LeapYears(unittest.TestCase):
    def test_every_fourth_year(self) -> None:
        self.assertTrue(is_leap(2024))

    def test_most_centuries(self) -> None:
        self.assertFalse(is_leap(1900))
