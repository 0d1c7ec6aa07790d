/* number FROM TO copies FROM to TO, with its number and a space before each line, from 1.
 * It then prints "N lines". If it cannot open both files, it exits with an error code. */

int main(void) {
    return 0;
}
