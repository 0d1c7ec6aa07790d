//! The name of a file in a run's working folder.

use std::path::{Component, Path};

pub const NOT_A_WORKING_NAME: &str = "name a file within the working folder, such as \"out.txt\"";

/// A path within the working folder, in its plainest form.
pub fn working_name(given: &str) -> Option<String> {
    let parts =
        Path::new(given).components().filter(|part| *part != Component::CurDir).map(|part| match part {
            Component::Normal(part) => part.to_str().filter(|part| part.len() <= 255 && !part.contains('\0')),
            _ => None,
        });
    Some(parts.collect::<Option<Vec<_>>>()?.join("/")).filter(|name| !name.is_empty())
}
