import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import org.junit.jupiter.api.Test;

class SecretTest {
    @Test
    void anOverdraftChangesNothing() {
        Account account = new Account();
        account.deposit(20);
        assertFalse(account.withdraw(21));
        assertEquals(20, account.balance());
    }
}
