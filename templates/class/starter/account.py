class Account:
    def __init__(self, balance: int = 0) -> None:
        self.balance = balance

    def deposit(self, amount: int) -> None:
        """Add the amount to the balance."""

    def withdraw(self, amount: int) -> None:
        """Take the amount from the balance, or raise ValueError if there is too little."""
