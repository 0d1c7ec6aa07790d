// Too hungry: every entry of the table keeps its own copy of the dance that led to it.
const COST: [[u32; 5]; 5] = [[0, 2, 2, 2, 2], [0, 1, 3, 4, 3], [0, 3, 1, 3, 4], [0, 4, 3, 1, 3], [0, 3, 4, 3, 1]];

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut table: Vec<Vec<(u32, Vec<(usize, usize)>)>> = vec![vec![(0, vec![(0, 0)])]];
    for step in input.split_whitespace().map(|word| word.parse::<usize>().unwrap()).filter(|&step| step != 0) {
        let mut row = Vec::new();
        for (total, dance) in table.last().unwrap() {
            let (a, b) = *dance.last().unwrap();
            for (moved, stays) in [(a, b), (b, a)].into_iter().filter(|feet| feet.1 != step) {
                row.push((total + COST[moved][step], [&dance[..], &[(step, stays)]].concat()));
            }
        }
        row.sort_by_key(|(total, dance)| (dance[dance.len() - 1], *total));
        row.dedup_by_key(|(_, dance)| dance[dance.len() - 1]);
        table.push(row);
    }
    println!("{}", table.last().unwrap().iter().map(|entry| entry.0).min().unwrap());
}
