// From the last step to the first: the cost of finishing from each pair of pads.
const steps = require("fs").readFileSync("/dev/stdin", "utf8").trim().split(/\s+/).map(Number);
const cost = (from, to) => (from === to ? 1 : from === 0 ? 2 : (from + to) % 2 ? 3 : 4);

let rest = new Array(25).fill(0);
for (const to of steps.slice(0, -1).reverse()) {
  rest = rest.map((_, feet) => {
    const left = Math.floor(feet / 5), right = feet % 5;
    return Math.min(
      right === to ? Infinity : cost(left, to) + rest[to * 5 + right],
      left === to ? Infinity : cost(right, to) + rest[left * 5 + to],
    );
  });
}
console.log(rest[0]);
