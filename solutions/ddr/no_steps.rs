// Wrong: pays for a first step even when there is none.
const COST: [[u32; 5]; 5] = [[0, 2, 2, 2, 2], [0, 1, 3, 4, 3], [0, 3, 1, 3, 4], [0, 4, 3, 1, 3], [0, 3, 4, 3, 1]];

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let steps: Vec<usize> = input.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let mut best = [2, 1 << 30, 1 << 30, 1 << 30, 1 << 30];
    for pair in steps[..steps.len() - 1].windows(2) {
        let switch = (0..5).map(|other| best[other] + COST[other][pair[1]]).min().unwrap();
        best = best.map(|total| total + COST[pair[0]][pair[1]]);
        best[pair[0]] = best[pair[0]].min(switch);
    }
    println!("{}", best.iter().min().unwrap());
}
