-- Merges customers who share a name.
SELECT name, sum(amount)
FROM customers JOIN orders ON customer = id
GROUP BY name;
