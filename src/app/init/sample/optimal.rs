// One foot is always on the last step, so only the other foot's pad is state.
fn cost(from: usize, to: usize) -> u32 {
    match from.abs_diff(to) {
        0 => 1,
        _ if from == 0 => 2,
        2 => 4,
        _ => 3,
    }
}

fn main() {
    const FAR: u32 = u32::MAX / 2;
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let steps = input.split_whitespace().map(|word| word.parse::<usize>().unwrap());
    let (mut best, mut last) = ([0, FAR, FAR, FAR, FAR], 0);
    for step in steps.take_while(|&step| step != 0) {
        let mut next = [FAR; 5];
        for other in 0..5 {
            for (moved, stays) in [(last, other), (other, last)] {
                if stays != step {
                    next[stays] = next[stays].min(best[other] + cost(moved, step));
                }
            }
        }
        (best, last) = (next, step);
    }
    println!("{}", best.iter().min().unwrap());
}
