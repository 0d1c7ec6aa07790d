import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ExamplesTest {
    @Test
    void depositsAddUp() {
        Account account = new Account();
        account.deposit(30);
        account.deposit(12);
        assertEquals(42, account.balance());
    }

    @Test
    void everythingCanBeWithdrawn() {
        Account account = new Account();
        account.deposit(50);
        account.withdraw(50);
        assertEquals(0, account.balance());
    }
}
