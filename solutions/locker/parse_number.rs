// Crashes: reads each lock as a number and keeps a distance for every setting.
use std::collections::VecDeque;

fn main() {
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let (from, to) = line.split_once(' ').unwrap();
        let wheels = from.len() as u32;
        let (from, to): (usize, usize) = (from.parse().unwrap(), to.parse().unwrap());
        let mut distance = vec![u8::MAX; 1_000_000];
        distance[from] = 0;
        let mut queue = VecDeque::from([from]);
        while distance[to] == u8::MAX {
            let setting = queue.pop_front().unwrap();
            for (first, step) in (0..wheels).flat_map(|first| [(first, 1), (first, 9)]) {
                let mut next = setting;
                for place in (first..wheels.min(first + 3)).map(|wheel| 10usize.pow(wheel)) {
                    let digit = next / place % 10;
                    next = next - digit * place + (digit + step) % 10 * place;
                    if distance[next] == u8::MAX {
                        distance[next] = distance[setting] + 1;
                        queue.push_back(next);
                    }
                }
            }
        }
        println!("{}", distance[to]);
    }
}
