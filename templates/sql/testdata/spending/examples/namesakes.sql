CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE orders (customer INTEGER REFERENCES customers, amount INTEGER);
INSERT INTO customers VALUES (1, 'Di'), (2, 'Di');
INSERT INTO orders VALUES (1, 7), (2, 8);
