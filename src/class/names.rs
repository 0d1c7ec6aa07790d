//! Comparing the names of people, files and problems as people write them.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// In lower case, split at punctuation, at digits and at the humps of camel case.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.nfc().collect();
    let mut words: Vec<String> = Vec::new();
    for (index, &letter) in letters.iter().enumerate().filter(|(_, letter)| letter.is_alphanumeric()) {
        let before = index.checked_sub(1).map_or(' ', |before| letters[before]);
        let lower_follows = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        let is_hump = letter.is_uppercase() && (before.is_lowercase() || lower_follows);
        match words.last_mut() {
            Some(word)
                if before.is_alphanumeric() && before.is_numeric() == letter.is_numeric() && !is_hump =>
            {
                word.extend(letter.to_lowercase());
            }
            _ => words.push(letter.to_lowercase().collect()),
        }
    }
    words
}

/// By whole words, so that `address` does not mention `ddr`.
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

/// A few names, for a message.
pub fn listed(names: impl Iterator<Item = impl AsRef<str>>) -> String {
    let names = Vec::from_iter(names);
    let more = if names.len() > 5 { format!(" and {} more", names.len() - 5) } else { String::new() };
    Vec::from_iter(names.iter().take(5).map(AsRef::as_ref)).join(", ") + &more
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
