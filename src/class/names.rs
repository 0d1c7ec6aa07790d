//! Comparing the names of people, files and problems as people write them.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub use crate::text::{listed, words};

/// Whether a name mentions a problem in whole words, so that `address` does not mention `ddr`.
pub fn mentions(name: &str, problem: &str) -> bool {
    let wanted = words(problem);
    squeezed(name) == squeezed(problem)
        || (!wanted.is_empty() && words(name).windows(wanted.len()).any(|found| found == wanted))
}

/// Only the letters and digits, in lower case and without accents.
pub fn squeezed(name: &str) -> String {
    name.nfd()
        .filter(|&c| c.is_alphanumeric() && !is_combining_mark(c))
        .flat_map(char::to_lowercase)
        .collect()
}

/// A person's name squeezed, with each of its parts first in turn: `janedoe` and `doejane`.
pub fn spellings(name: &str) -> Vec<String> {
    let parts: Vec<String> = name
        .split([' ', ',', '_', '.', '\u{a0}'])
        .map(squeezed)
        .filter(|part| !part.is_empty())
        .take(12)
        .collect();
    (0..parts.len()).map(|first| parts[first..].concat() + &parts[..first].concat()).collect()
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// An id as it survives a spreadsheet, which drops leading zeros.
pub fn plain_id(id: &str) -> String {
    let id = id.trim();
    if is_number(id) {
        id[..id.len() - 1].trim_start_matches('0').to_owned() + &id[id.len() - 1..]
    } else {
        id.to_lowercase().nfc().collect()
    }
}

/// Whether two texts are one person's name, whichever part comes first.
pub fn is_same_name(squeezed_or_not: &str, name: &str) -> bool {
    spellings(name).contains(&squeezed(squeezed_or_not))
}

/// Safe as a file name, and as a word in a command.
pub fn slug(text: &str) -> String {
    let parts =
        text.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c)).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("_").chars().take(28).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_problem_is_mentioned_by_whole_words() {
        for name in ["ddr", "DDR", "DDRSolver", "myDdr", "hw1_ddr (2)", "ddr2"] {
            assert!(mentions(name, "ddr"), "{name}");
        }
        assert!(mentions("TwoSum", "two-sum") && mentions("twosum", "two_sum"));
        assert!(!mentions("address", "ddr") && !mentions("p10", "p1"));
    }
}
