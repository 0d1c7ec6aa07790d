//! What to do about a TOML file that does not parse.

use crate::text::suggestion;

pub fn with_advice(text: &str, error: &toml::de::Error) -> String {
    let message = error.message();
    let mut quoted = message.split('`').skip(1).step_by(2);
    let line = text
        .get(..error.span().map_or(0, |span| span.start))
        .map_or(0, |before| before.matches('\n').count());
    match quoted.next() {
        Some(typed) if message.starts_with("unknown ") => {
            let what = if message.starts_with("unknown field") { "key" } else { "value" };
            let close = suggestion(typed, quoted.clone());
            let advice = if close.is_empty() {
                format!("; use one of {}", quoted.collect::<Vec<_>>().join(", "))
            } else {
                close
            };
            format!("unknown {what} `{typed}`{advice}")
        }
        _ if text.lines().nth(line).is_some_and(|line| line.contains(['“', '”', '‘', '’'])) => {
            format!("{message}; replace the curly quotes with plain \" quotes")
        }
        _ if message.contains("escape") => format!("{message}; put text with a backslash in single quotes"),
        _ if message.ends_with("expected a string") => format!("{message}; put it in quotes"),
        _ => message.into(),
    }
}
