//! Small pieces of messages.

/// "; did you mean `x`?" where one of `known` is close to `typed`.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let scored = known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed.to_lowercase(), &name.to_lowercase()), name));
    let best = scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, name)| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// "1 case", "2 cases".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A score without trailing zeros.
pub fn show_points(points: f64) -> String {
    ((points * 100.0).round() / 100.0 + 0.0).to_string()
}

/// Fills in a package's `{{name}}` placeholders.
pub fn with_constants(text: &str, constants: &[(String, String)]) -> String {
    constants
        .iter()
        .fold(text.to_owned(), |text, (name, value)| text.replace(&format!("{{{{{name}}}}}"), value))
}

/// A few names, for a message.
pub fn listed(names: impl Iterator<Item = impl AsRef<str>>) -> String {
    let names = Vec::from_iter(names);
    let more = if names.len() > 5 { format!(" and {} more", names.len() - 5) } else { String::new() };
    Vec::from_iter(names.iter().take(5).map(AsRef::as_ref)).join(", ") + &more
}
