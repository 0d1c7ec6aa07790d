//! What is added to a name when a file is downloaded or copied again.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::file_names::folder_of;

/// The name before a browser, an LMS or a file manager told it from an earlier copy.
pub fn without_suffix(name: &str) -> String {
    static SUFFIX: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let one =
            r" ?\(\d{1,3}\)|[- ]\d{1,3}|( -)? [Cc]opy|-[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}";
        Regex::new(&format!(r"^(?<stem>.+?)({one})+(?<rest>\..*)?$")).ok()
    });
    let (folder, own) = name.split_at(folder_of(name).len());
    // Compiling the pattern would cost a small run more than all the rest of its reading.
    match own.contains([' ', '-', '(']).then(|| SUFFIX.as_ref()).flatten() {
        Some(suffix) => format!("{folder}{}", suffix.replace(own, "$stem$rest")),
        None => name.into(),
    }
}
