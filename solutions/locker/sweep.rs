// Left to right, keeping the turn already applied to the next two wheels.
fn solve(from: &[u8], to: &[u8]) -> u32 {
    const FAR: u32 = u32::MAX / 2;
    let mut best = [[FAR; 10]; 10];
    best[0][0] = 0;
    for (&have, &want) in from.iter().zip(to) {
        let mut next = [[FAR; 10]; 10];
        for (turned, carry) in (0..100).map(|state| (state / 10, state % 10)) {
            let up = (20 + want as usize - have as usize - turned) % 10;
            for (moves, step) in [(up, 1), ((10 - up) % 10, 9)] {
                let total = best[turned][carry] + moves as u32;
                for a in 0..=moves {
                    let row = &mut next[(carry + a * step) % 10];
                    for b in 0..=a {
                        row[b * step % 10] = row[b * step % 10].min(total);
                    }
                }
            }
        }
        best = next;
    }
    best[0][0]
}

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let words: Vec<&str> = input.split_whitespace().collect();
    for pair in words.chunks(2) {
        println!("{}", solve(pair[0].as_bytes(), pair[1].as_bytes()));
    }
}
