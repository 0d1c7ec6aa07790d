//! The calls that lead back to the function that makes them.

/// Which of `edges`, each a caller and a callee, lie on a cycle.
pub fn on_cycles(functions: usize, edges: &[(usize, usize)]) -> Vec<bool> {
    let (mut forward, mut backward) = (vec![Vec::new(); functions], vec![Vec::new(); functions]);
    for &(from, to) in edges {
        forward[from].push(to);
        backward[to].push(from);
    }
    // Kosaraju's two searches, without recursion of their own.
    let (mut finished, mut is_seen) = (Vec::new(), vec![false; functions]);
    for start in 0..functions {
        let mut path = Vec::from_iter((!std::mem::replace(&mut is_seen[start], true)).then_some(start));
        while let Some(&last) = path.last() {
            match forward[last].pop() {
                Some(next) => path.extend((!std::mem::replace(&mut is_seen[next], true)).then_some(next)),
                None => finished.extend(path.pop()),
            }
        }
    }
    let mut component = vec![None; functions];
    for root in finished.into_iter().rev() {
        let mut pending = vec![root];
        while let Some(next) = pending.pop() {
            if component[next].is_none() {
                component[next] = Some(root);
                pending.extend(&backward[next]);
            }
        }
    }
    edges.iter().map(|&(from, to)| component[from] == component[to]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_closure_on_every_graph_of_four_functions() {
        for bits in 0..1 << 16 {
            let edges =
                Vec::from_iter((0..16).filter(|bit| bits >> bit & 1 == 1).map(|bit| (bit / 4, bit % 4)));
            let mut reaches = [0u8; 4];
            for &(from, to) in edges.iter().cycle().take(edges.len() * 4) {
                reaches[from] |= 1 << to | reaches[to];
            }
            let expected = Vec::from_iter(edges.iter().map(|&(from, to)| reaches[to] >> from & 1 == 1));
            assert_eq!(on_cycles(4, &edges), expected, "{edges:?}");
        }
    }
}
