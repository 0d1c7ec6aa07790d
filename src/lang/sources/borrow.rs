//! Adding to a program the files of other programs that it uses.

use std::collections::HashSet;

use crate::lang::configured::of;
use crate::model::source::{Source, SourceFile};
use crate::text::{extension, stem};

/// Takes only what is used, so that a fault in another program cannot break this one's build.
pub fn borrow(source: &mut Source, mut others: Vec<SourceFile>) {
    let Some(language) = source.language().cloned() else { return };
    let (support, headers) = (of(&language), of(&language).headers());
    others.retain(|file| match headers {
        [] => language.has_extension_of(&file.name),
        _ => headers.contains(&extension(&file.name).as_str()),
    });
    let (mut used, mut searched) = (HashSet::new(), 0);
    let mut present: HashSet<String> = source.files.iter().map(|file| stem(&file.name)).collect();
    while searched < source.files.len() && !others.is_empty() {
        for file in &source.files[searched..] {
            present.extend(support.definitions(file));
            used.extend(support.imports(file));
        }
        searched = source.files.len();
        let is_wanted = |name: String| used.contains(&name) && !present.contains(&name);
        source.files.extend(others.extract_if(.., |file| is_wanted(stem(&file.name))));
    }
}
