//! Which files mention a name, without a search through all of them for each name.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::loaded_file::{LoadedFile, is_in_word};

pub struct Mentions<'a> {
    files: Vec<&'a LoadedFile>,
    by_word: OnceCell<HashMap<&'a str, Vec<usize>>>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty())
}

impl<'a> Mentions<'a> {
    pub fn new(files: impl Iterator<Item = &'a LoadedFile>) -> Self {
        Self { files: files.collect(), by_word: OnceCell::new() }
    }

    pub fn of(&self, name: &str) -> impl Iterator<Item = &'a LoadedFile> {
        let by_word = self.by_word.get_or_init(|| {
            let mut by_word = HashMap::<_, Vec<_>>::new();
            for (at, file) in self.files.iter().enumerate() {
                for word in HashSet::<&str>::from_iter(words(&file.text)) {
                    by_word.entry(word).or_default().push(at);
                }
            }
            by_word
        });
        let holders = words(name).map(|word| by_word.get(word).map_or(&[][..], Vec::as_slice));
        let fewest = holders.min_by_key(|files| files.len()).unwrap_or_default();
        fewest.iter().map(|&at| self.files[at]).filter(move |file| file.mentions(name))
    }
}
