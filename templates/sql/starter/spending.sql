-- List each customer who has ordered something, with the total that they spent.
SELECT name FROM customers;
