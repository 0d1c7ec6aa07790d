class Stack:
    def push(self, item: int) -> None:
        """Put an item on top."""

    def pop(self) -> int:
        """Remove the top item and return it. Raise IndexError if there is none."""
        return 0

    def size(self) -> int:
        """Return the number of items."""
        return 0
