//! A group's `generate`: lines that each name a generator and its arguments.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::model::case::{Case, CaseOptions, Content, Generation};
use crate::model::error::Result;
use crate::model::judging::Judging;
use crate::model::problem::Problem;
use crate::model::source::Source;
use crate::workspace::config::schema::{Config, FILE, GroupConfig};
use crate::workspace::config::values::At;

const MOST_CASES: usize = 100_000;
const LONGEST_NAME: usize = 80;

/// Loads the program at a path that a line names.
pub type LoadProgram<'a> = &'a dyn Fn(&At<String>, &str) -> Result<Source>;

/// Adds the cases, whose inputs are still to be made.
pub fn add(
    problem: &mut Problem,
    config: &Config,
    groups: &BTreeMap<At<String>, GroupConfig>,
    load: LoadProgram,
) -> Result<()> {
    let mut names = HashSet::<String>::from_iter(problem.cases.iter().map(|case| case.name.clone()));
    let (mut programs, before) = (HashMap::<String, Arc<Source>>::new(), problem.cases.len());
    for (group, line) in
        groups.iter().flat_map(|(name, group)| group.generate.iter().map(move |line| (name, line)))
    {
        if matches!(problem.judging, Judging::Suite(_) | Judging::Calls(_)) {
            return Err(config.error(line, "`generate` makes inputs for whole programs; remove it"));
        }
        let room = MOST_CASES - (problem.cases.len() - before);
        for text in expanded(line, room).map_err(|why| config.error(line, why))? {
            let words = shlex::split(&text).unwrap_or_default();
            let Some((path, arguments)) = words.split_first() else {
                return Err(config.error(line, "write a program and its arguments, with every quote closed"));
            };
            if !programs.contains_key(path) {
                programs.insert(path.clone(), Arc::new(load(line, path)?));
            }
            let stem = format!("{}/{}", group.trim_matches('/'), name_of(path, arguments));
            let mut numbered =
                [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}.{number}")));
            let generation =
                Generation { program: Arc::clone(&programs[path]), arguments: arguments.to_vec() };
            problem.cases.push(Case {
                name: numbered.find(|name| names.insert(name.clone())).unwrap_or_default(),
                input: Content::Text(String::new()),
                answer: None,
                written_at: Some(format!("{FILE}:{}: `{text}`", config.line_of(line))),
                group: 0,
                options: Arc::new(CaseOptions {
                    generation: Some(generation.into()),
                    ..CaseOptions::default()
                }),
            });
        }
    }
    Ok(())
}

/// A line for each choice from each `{1..5}`, the last varying fastest.
fn expanded(line: &str, most: usize) -> Result<Vec<String>, String> {
    static RANGE: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\{(-?\d+)\.\.(-?\d+(?:\.\.\d+)?)\}").ok());
    let (mut lines, mut end) = (vec![String::new()], 0);
    for found in RANGE.iter().flat_map(|range| range.captures_iter(line)) {
        let (whole, bounds) =
            (found.get_match(), found[1].parse::<i64>().ok().zip(found[2].parse::<i64>().ok()));
        let Some((first, last)) = bounds.filter(|(first, last)| first <= last) else {
            return Err(format!("`{}` is no range; write two numbers, the smaller first", whole.as_str()));
        };
        if (u128::from(first.abs_diff(last)) + 1) * lines.len() as u128 > most as u128 {
            return Err(format!("a problem may generate at most {MOST_CASES} cases"));
        }
        let is_padded = |bound: &&str| bound.len() > 1 && bound.starts_with('0');
        let width =
            if [&found[1], &found[2]].iter().any(is_padded) { found[1].len().max(found[2].len()) } else { 0 };
        let between = &line[end..whole.start()];
        lines = lines
            .iter()
            .flat_map(|start| (first..=last).map(move |it| format!("{start}{between}{it:0width$}")))
            .collect();
        end = whole.end();
    }
    Ok(lines.into_iter().map(|start| start + &line[end..]).collect())
}

/// It follows from the line alone, so that adding a line renames no other case.
fn name_of(path: &str, arguments: &[String]) -> String {
    let whole = format!("{} {}", crate::text::stem(path.trim_end_matches('/')), arguments.join(" "));
    let words = whole.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let name = Vec::from_iter(words).join("-");
    // `-5` and `0.5` must not get the names of `5` and `0 5`.
    let is_kept = |word: &String| {
        let flag = word.trim_start_matches('-');
        let is_flag = flag.starts_with(char::is_alphabetic);
        (is_flag || flag == word)
            && flag.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || (is_flag && c == '-'))
    };
    match (1..=LONGEST_NAME).contains(&name.len()) && arguments.iter().all(is_kept) {
        true => name,
        false => format!(
            "{}_{}",
            &name[..name.len().min(LONGEST_NAME)],
            &blake3::hash(whole.as_bytes()).to_hex()[..6]
        ),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn ranges_multiply_up_to_the_limit() {
        let lines = super::expanded("g {1..2} x{-1..0} {a}", 4).unwrap();
        assert_eq!(lines, ["g 1 x-1 {a}", "g 1 x0 {a}", "g 2 x-1 {a}", "g 2 x0 {a}"]);
        assert_eq!(super::expanded("{09..10}", 2).unwrap(), ["09", "10"]);
        assert_ne!(super::name_of("g", &["-5".into()]), super::name_of("g", &["5".into()]));
        for line in ["g {1..9..4}", "g {1..2} {1..3}", "g {2..1}", "g {0..99999999999999999999}"] {
            assert!(super::expanded(line, 4).is_err(), "{line}");
        }
    }
}
