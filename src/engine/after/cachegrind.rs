//! Starting cachegrind, and reading its count.

use std::io::Read;

use crate::sandbox::Scratch;
use crate::text::units::Bytes;

/// Each process writes a log of its own, whose name ends in its id.
const LOG: &str = ".cachegrind.";

pub fn arguments(stack: Bytes) -> Vec<String> {
    let fixed = "--tool=cachegrind --cache-sim=no --branch-sim=no --vgdb=no --cachegrind-out-file=/dev/null";
    let own = [format!("--log-file={LOG}%p"), format!("--main-stacksize={}", stack.0.min(1 << 30))];
    fixed.split(' ').map(String::from).chain(own).collect()
}

/// Of the run that left this folder. The error says why there is none.
pub fn count(scratch: &Scratch) -> Result<u64, String> {
    let logs = Vec::from_iter(scratch.files("").into_iter().filter(|file| file.0.starts_with(LOG)));
    // A forked process starts with its parent's count, and `exec` loses it, so no sum would be true.
    if logs.len() > 1 {
        return Err("cachegrind cannot count a program that starts other processes".into());
    }
    let mut log = Vec::new();
    if let Some(Ok(Ok(file))) = logs.first().map(|log| scratch.open(&log.0)) {
        file.take(1 << 20).read_to_end(&mut log).map_err(|cause| cause.to_string())?;
    }
    let total = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "I", "refs:", number] => number.replace(',', "").parse().ok().filter(|&count| count > 0),
        _ => None,
    };
    let total = String::from_utf8_lossy(&log).lines().rev().find_map(total);
    total.ok_or_else(|| "cachegrind did not follow the program to its end".into())
}
