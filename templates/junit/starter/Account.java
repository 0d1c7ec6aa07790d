public class Account {
    /** Adds the amount to the balance, which starts at 0. */
    public void deposit(int amount) {}

    /** Takes the amount out if the balance covers it, and says whether it did. */
    public boolean withdraw(int amount) {
        return false;
    }

    public int balance() {
        return 0;
    }
}
