public class Account {
    private int cents;

    public void deposit(int amount) {
        cents += amount;
    }

    public boolean withdraw(int amount) {
        if (amount >= cents) {
            return false;
        }
        cents -= amount;
        return true;
    }

    public int balance() {
        return cents;
    }
}
