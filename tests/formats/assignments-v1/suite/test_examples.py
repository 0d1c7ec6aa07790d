import unittest

from stack import Stack


class Examples(unittest.TestCase):
    def test_push_adds_an_item(self) -> None:
        stack = Stack()
        stack.push(7)
        self.assertEqual(stack.size(), 1)

    def test_pop_returns_the_newest_item(self) -> None:
        stack = Stack()
        stack.push(1)
        stack.push(2)
        self.assertEqual(stack.pop(), 2)
