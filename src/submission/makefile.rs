//! The part of a Makefile that a build comes to.

use std::collections::HashMap;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "$(){}:=+?;|,".contains(c)).filter(|word| !word.is_empty())
}

/// A Makefile without comments, or rules and variables that its goals do not lead to. `command` may name goals.
pub fn in_effect(text: &str, command: &[&str]) -> String {
    let mut entries = Vec::<String>::new();
    for line in text.replace("\r\n", "\n").replace("\\\n", " ").lines() {
        let line = line.split('#').next().unwrap_or_default();
        match entries.last_mut() {
            Some(rule) if line.starts_with('\t') && rule.contains(':') => rule.extend(["\n", line]),
            _ if line.trim().is_empty() => {}
            _ => entries.push(line.into()),
        }
    }
    let (mut by_name, mut pending, mut first_rule) = (HashMap::<_, Vec<_>>::new(), Vec::new(), None);
    for entry in entries.iter().map(String::as_str).filter(|entry| !entry.starts_with(".PHONY")) {
        let (head, rest) = entry.split_at(entry.find([':', '=', '\n']).unwrap_or(0));
        let is_rule = rest.starts_with(':') && !rest.trim_start_matches(':').starts_with('=');
        if is_rule && !head.starts_with('.') && !head.contains('%') {
            first_rule.get_or_insert(entry);
        }
        // What a pattern or a variable stands for is not known here.
        match head.is_empty() || head.starts_with('.') || head.contains(['$', '%']) {
            true => pending.push(entry),
            false => words(head).for_each(|name| by_name.entry(name).or_default().push(entry)),
        }
    }
    let goals = Vec::from_iter(command.iter().filter_map(|word| by_name.remove(word)).flatten());
    let is_default = command.split(|word| word.ends_with([';', '&'])).any(|words| {
        words.contains(&"make") && words.iter().skip(1).all(|it| it.starts_with('-') || it.contains('='))
    });
    pending.extend(first_rule.filter(|_| is_default || goals.is_empty()).into_iter().chain(goals));
    let mut kept = String::new();
    while let Some(entry) = pending.pop() {
        kept.extend([entry, "\n"]);
        pending.extend(words(entry).filter_map(|word| by_name.remove(word)).flatten());
    }
    kept
}
