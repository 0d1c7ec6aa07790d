//! Starting valgrind, and reading its log.

use std::path::Path;

use super::finding::{Breach, Finding};
use crate::text::units::Bytes;

pub const LOG: &str = ".memcheck";

/// How an error's first line starts or what it holds, and the same for a student. No size is passed on,
/// since it may come from a hidden case.
const ERRORS: [(&str, &str); 5] = [
    ("Invalid read", "it reads memory that is out of bounds or already freed"),
    ("Invalid write", "it writes to memory that is out of bounds or already freed"),
    ("Invalid free", "it frees memory twice, or memory that was never allocated"),
    (
        "Mismatched free",
        "it frees memory in the wrong way: pair new with delete, new[] with delete[], and malloc with free",
    ),
    ("are definitely lost", "memory that is allocated here is never freed"),
];

pub fn arguments(stack: Bytes) -> Vec<String> {
    let fixed = "--leak-check=full --show-leak-kinds=definite --undef-value-errors=no --child-silent-after-fork=yes --vgdb=no --num-callers=40";
    let own = [format!("--log-file={LOG}"), format!("--main-stacksize={}", stack.0.min(1 << 30))];
    fixed.split(' ').map(String::from).chain(own).collect()
}

/// `own` pairs the name under which each of the student's files was built with its real one.
pub fn finding(log: &str, own: &[(String, String)]) -> Finding {
    let lines = Vec::from_iter(log.lines().filter_map(|line| line.splitn(3, "==").nth(2)).map(str::trim));
    let place = |frame: &&str| {
        let (file, line) = frame.strip_suffix(')')?.rsplit_once('(')?.1.rsplit_once(':')?;
        let name = own.iter().find(|name| Path::new(&name.0).ends_with(file))?;
        Some((name.1.clone(), line.parse().ok()?))
    };
    for (index, line) in lines.iter().enumerate() {
        if let Some((_, message)) = ERRORS.iter().find(|error| line.contains(error.0)) {
            let mut frames = lines[index + 1..]
                .iter()
                .take_while(|frame| frame.starts_with("at ") || frame.starts_with("by "));
            return Finding::Broken(Breach { message: message.to_string(), place: frames.find_map(place) });
        }
    }
    match lines.iter().any(|line| line.starts_with("ERROR SUMMARY")) {
        true => Finding::Kept,
        false => Finding::Unknown("valgrind did not follow the program to its end".into()),
    }
}
