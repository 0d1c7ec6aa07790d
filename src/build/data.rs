//! The data files that a program's runs find in their working folder.

use std::io;
use std::path::{Path, PathBuf};

use super::recipe::Recipe;
use crate::run::{Data, Staged, StagedContent};
use crate::store::cache::Draft;
use crate::toolchain::plan::{BuildFile, SMALL_DATA};

/// Within a program's folder.
pub const FOLDER: &str = ".data/";

pub enum DataFile {
    Held(BuildFile),
    /// Its name, and its place in the program's folder. A whole class's data would not fit in memory.
    Stored(String, PathBuf),
}

impl DataFile {
    pub fn staged(&self) -> Staged<'_> {
        match self {
            Self::Held(file) => Staged::file(&file.name, Data::Memory(&file.bytes)),
            Self::Stored(name, path) => Staged::new(name, StagedContent::Lasting(path)),
        }
    }
}

/// Each data file's name in the program's folder, unless they are all small enough to hold.
fn places(recipe: &Recipe) -> Option<impl Iterator<Item = (&BuildFile, String)>> {
    let place = |(number, file): (usize, &BuildFile)| {
        let is_there = recipe.plan.product.keeps_sources
            && recipe.plan.file(&file.name).is_some_and(|it| it.bytes == file.bytes);
        if is_there { file.name.clone() } else { format!("{FOLDER}{number}") }
    };
    let size: usize = recipe.data.iter().map(|file| file.bytes.len() + 4096).sum();
    (size > SMALL_DATA).then(|| recipe.data.iter().zip(recipe.data.iter().enumerate().map(place)))
}

pub fn store(recipe: &Recipe, draft: &Draft) -> io::Result<()> {
    let mut new = places(recipe).into_iter().flatten().filter(|place| place.1.starts_with(FOLDER));
    new.try_for_each(|(file, place)| draft.add(&place, &file.bytes[..]))
}

pub fn of(recipe: &Recipe, folder: &Path) -> Vec<DataFile> {
    match places(recipe) {
        Some(all) => {
            all.map(|(file, place)| DataFile::Stored(file.name.clone(), folder.join(place))).collect()
        }
        None => recipe.data.iter().cloned().map(DataFile::Held).collect(),
    }
}
