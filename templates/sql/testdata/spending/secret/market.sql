CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE orders (customer INTEGER REFERENCES customers, amount INTEGER);
INSERT INTO customers VALUES (4, 'Zoe'), (7, 'Eli'), (8, 'Max'), (9, 'Noor');
INSERT INTO orders VALUES (9, 20), (4, 20), (9, 20), (7, 0), (4, 115), (9, 3);
