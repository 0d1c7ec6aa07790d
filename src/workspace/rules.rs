//! `[[problems.NAME.rules]]`.

use super::cases_file::working_name;
use super::config::RuleConfig;
use super::files::ConfiguredFiles;
use super::values::{At, List, Words};
use crate::model::error::Result;
use crate::model::rule::{CodeRule, Construct, Demand, Linter, Penalty};
use crate::model::source::SourceFile;

pub fn read(files: &ConfiguredFiles, rule: &At<RuleConfig>) -> Result<CodeRule> {
    let demand = match (&rule.forbid, &rule.require, rule.memcheck, &rule.command) {
        (Some(words), None, false, None) => Demand::Forbid(constructs(files, words)?),
        (None, Some(words), false, None) => Demand::Require(constructs(files, words)?),
        (None, None, true, None) => Demand::Memcheck,
        (None, None, false, Some(words)) => Demand::Command(linter(files, words)?),
        _ => return Err(files.config.error(rule, "a rule has one of `forbid`, `require`, `memcheck = true` and `command`; give each a table of its own")),
    };
    let Some(given) = &rule.penalty else { return Ok(CodeRule { demand, penalty: Penalty::Share(1.0) }) };
    let number =
        |text: &str, most: f64| text.trim().parse().ok().filter(|number| (0.0..=most).contains(number));
    let penalty = match given.0.trim().strip_suffix('%') {
        Some(percent) => number(percent, 100.0).map(|percent| Penalty::Share(percent / 100.0)),
        None => number(&given.0, 1e9).map(Penalty::Points),
    };
    let advice = || {
        files.config.error(given, "a penalty is \"0%\" to \"100%\", or a number of points with no minus sign")
    };
    Ok(CodeRule { demand, penalty: penalty.ok_or_else(advice)? })
}

fn constructs(files: &ConfiguredFiles, words: &At<List>) -> Result<Vec<Construct>> {
    let read = |given: &String| {
        let word = given.trim().trim_end_matches("()").trim_matches(['.', '<', '>', '!']);
        let is_name = word.contains(char::is_alphabetic)
            && word.chars().all(|c| c.is_alphanumeric() || "_$.:/+-".contains(c));
        match word {
            "for" | "while" | "do" | "loop" => {
                Err(format!("`{given}` is no name that can be called; write \"loops\""))
            }
            "global" | "static" => Err(format!("`{given}` is no name that can be called; write \"globals\"")),
            "recursive" => Err("write \"recursion\"".into()),
            "if" | "else" | "switch" | "break" | "continue" | "return" | "lambda" | "class" | "import"
            | "new" | "try" | "unsafe" => {
                Err(format!("`{given}` is a keyword, which a rule cannot see; use a linter with `command`"))
            }
            _ if is_name => Ok(Construct::named(word)),
            _ => Err(format!("`{given}` is not one name; list them as in [\"sorted\", \"math.sqrt\"]")),
        }
    };
    match words.0.iter().map(read).collect::<Result<Vec<_>, String>>() {
        Ok(all) if all.is_empty() => {
            Err(files.config.error(words, "name at least one thing, or remove the rule"))
        }
        all => all.map_err(|why| files.config.error(words, why)),
    }
}

fn linter(files: &ConfiguredFiles, words: &At<Words>) -> Result<Linter> {
    if !words.0.iter().skip(1).any(|word| word == "{sources}")
        || words.0.iter().any(|word| ["&&", "||", "|", ";", ">"].contains(&word.as_str()))
    {
        return Err(files
            .config
            .error(words, "write one command with {sources} as a word, such as \"ruff check {sources}\""));
    }
    let named = words.0.iter().filter_map(|word| working_name(word.rsplit('=').next()?));
    let own = named
        .map(|name| SourceFile { path: files.root.join(&name), name })
        .filter(|file| file.path.is_file());
    Ok(Linter { words: words.0.clone(), files: own.collect() })
}
