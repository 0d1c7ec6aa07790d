// The left-to-right sweep, with running minima in place of its two inner loops.
const words = require("fs").readFileSync(0, "utf8").trim().split(/\s+/);
const far = (length) => new Array(length).fill(1 << 20);

for (let pair = 0; pair < words.length; pair += 2) {
  let best = far(100);
  best[0] = 0;
  for (let i = 0; i < words[pair].length; i++) {
    const gap = 100 + Number(words[pair + 1][i]) - Number(words[pair][i]), next = far(100);
    for (const step of [1, 9]) {
      const atLeast = far(10), reached = far(10);
      for (let k = 9; k >= 0; k--) {
        for (let carry = 0; carry < 10; carry++) {
          atLeast[carry] = Math.min(atLeast[carry], best[((gap - k * step) % 10) * 10 + carry] + k);
          const turned = (carry + k * step) % 10, state = turned * 10 + ((k * step) % 10);
          reached[turned] = Math.min(reached[turned], atLeast[carry]);
          next[state] = Math.min(next[state], reached[turned]);
        }
      }
    }
    best = next;
  }
  console.log(best[0]);
}
