def running_max(numbers: list[int]) -> list[int]:
    """Return, for each place in the list, the largest number up to that place."""
    return []
