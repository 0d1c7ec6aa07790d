def running_max(numbers: list[int]) -> list[int]:
    result: list[int] = []
    for number in numbers:
        result.append(max(number, result[-1]) if result else number)
    return result
