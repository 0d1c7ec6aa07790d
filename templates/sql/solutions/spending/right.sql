SELECT name, sum(amount)
FROM customers JOIN orders ON customer = id
GROUP BY id;
