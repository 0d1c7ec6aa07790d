//! Adding to a program the files of other programs that it uses.

use std::collections::{BTreeSet, HashSet};

use super::reach::FileGraph;
use crate::lang::of;
use crate::model::source::{Source, SourceFile};
use crate::text::extension;

/// Takes only what is used, so that a fault in another program cannot break this one's build.
pub fn borrow(source: &mut Source, mut others: Vec<SourceFile>) {
    let Some(language) = source.language().cloned() else { return };
    let (support, headers) = (of(&language), of(&language).conventions().headers);
    others.retain(|file| match headers {
        [] => language.has_extension_of(&file.name),
        _ => headers.contains(&extension(&file.name).as_str()),
    });
    if others.is_empty() {
        return;
    }
    let own = source.files.iter().filter(|file| {
        language.has_extension_of(&file.name) || headers.contains(&extension(&file.name).as_str())
    });
    let all = Vec::from_iter(own.chain(&others).cloned());
    let (project, first_other) = (FileGraph::of_files(support, &all), all.len() - others.len());
    let provided = HashSet::<&String>::from_iter(
        project.outlines[..first_other].iter().flat_map(|outline| &outline.provides),
    );
    let (mut pending, mut taken) = (Vec::from_iter(0..first_other), BTreeSet::new());
    while let Some(file) = pending.pop() {
        let is_used = |other: &usize| {
            project.outlines[*other]
                .provides
                .iter()
                .any(|name| project.outlines[file].uses.contains(name) && !provided.contains(name))
        };
        let needed = project.imported_by(file).chain((first_other..all.len()).filter(is_used));
        pending.extend(needed.filter(|&other| other >= first_other && taken.insert(other)));
    }
    source.files.extend(taken.into_iter().map(|other| all[other].clone()));
}
