import unittest

from stack import Stack


class Secret(unittest.TestCase):
    def test_an_empty_stack_cannot_pop(self) -> None:
        with self.assertRaises(IndexError):
            Stack().pop()

    def test_items_come_back_reversed(self) -> None:
        stack = Stack()
        for item in range(5):
            stack.push(item)
        self.assertEqual([stack.pop() for _ in range(5)], [4, 3, 2, 1, 0])
