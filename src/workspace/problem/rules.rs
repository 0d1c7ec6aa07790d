//! `[[problems.NAME.rules]]`.

use super::files::ConfiguredFiles;
use crate::model::error::Result;
use crate::model::rule::{CodeRule, Construct, Demand, Linter, Penalty};
use crate::model::source_file::SourceFile;
use crate::workspace::cases::corpus::working_name;
use crate::workspace::config::schema::{MemcheckConfig, RuleConfig};
use crate::workspace::config::values::{At, List, Words};

pub fn read(files: &ConfiguredFiles, rule: &At<RuleConfig>) -> Result<CodeRule> {
    let checks_memory = rule.memcheck != MemcheckConfig::Off;
    let demand = match (&rule.forbid, &rule.require, &rule.allow_imports, checks_memory, &rule.command) {
        (Some(words), None, None, false, None) => Demand::Forbid(constructs(files, words)?),
        (None, Some(words), None, false, None) => Demand::Require(constructs(files, words)?),
        (None, None, Some(names), false, None) => Demand::AllowImports(names.0.clone()),
        (None, None, None, true, None) => {
            Demand::Memcheck { strict: rule.memcheck == MemcheckConfig::Strict }
        }
        (None, None, None, false, Some(words)) => Demand::Command(linter(files, words)?),
        _ => {
            let advice = "a rule has one of `forbid`, `require`, `allow_imports`, `memcheck` and `command`; give each a table of its own";
            return Err(files.config.error(rule, advice));
        }
    };
    if let Some(within) = rule.within.as_ref().filter(|names| !demand.reads_code() || names.0.is_empty()) {
        return Err(files.config.error(
            within,
            "`within` names at least one function, for `forbid`, `require` or `allow_imports`",
        ));
    }
    let own_name = |name: &String| {
        name.trim().trim_end_matches("()").rsplit(['.', ':']).next().unwrap_or_default().into()
    };
    let within = rule.within.iter().flat_map(|names| &names.0).map(own_name).collect();
    let whole = CodeRule {
        demand,
        name: rule.name.clone().filter(|name| !name.trim().is_empty()),
        within,
        penalty: Penalty::Share(1.0),
    };
    let Some(given) = &rule.penalty else { return Ok(whole) };
    let number =
        |text: &str, most: f64| text.trim().parse().ok().filter(|number| (0.0..=most).contains(number));
    let penalty = match given.0.trim().strip_suffix('%') {
        Some(percent) => number(percent, 100.0).map(|percent| Penalty::Share(percent / 100.0)),
        None => number(&given.0, 1e9).map(Penalty::Points),
    };
    let advice = || {
        files.config.error(given, "a penalty is \"0%\" to \"100%\", or a number of points with no minus sign")
    };
    Ok(CodeRule { penalty: penalty.ok_or_else(advice)?, ..whole })
}

fn constructs(files: &ConfiguredFiles, words: &At<List>) -> Result<Vec<Construct>> {
    let read = |given: &String| {
        let word = given.trim().trim_end_matches("()").trim_matches(['.', '<', '>', '!']);
        let is_name = word.contains(char::is_alphabetic)
            && word.chars().all(|c| c.is_alphanumeric() || "_$.:/+-".contains(c));
        match word {
            "recursive" => Err("write \"recursion\"".into()),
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
    let named = words.0.iter().flat_map(|word| word.split(['=', ':'])).filter_map(working_name);
    let own = named
        .map(|name| SourceFile { path: files.root.join(&name), name })
        .filter(|file| file.path.is_file());
    Ok(Linter { words: words.0.clone(), files: own.collect() })
}
