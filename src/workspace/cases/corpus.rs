//! The files that an `each` matches, and the case for one of them.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use globset::GlobBuilder;
use walkdir::WalkDir;

use super::within_files::ExpectationsWithin;
use crate::model::case::{Case, CaseKind, Content};
use crate::model::error::Result;
use crate::model::source_file::SourceFile;
use crate::text::{file_name, is_clutter, natural_order, stem};

const MOST_FILES: usize = 1_000_000;

pub struct Member {
    /// Its path in the working folder, which also names its case.
    pub name: String,
    /// Its path from the folder of the cases.toml.
    given: String,
}

/// A file called `listing` holds answers, and is never one of them.
pub fn members(folder: &Path, pattern: &str, listing: &str) -> Result<Vec<Member>, String> {
    let first_wildcard = pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len());
    let (base, rest) = pattern.split_at(pattern[..first_wildcard].rfind('/').map_or(0, |slash| slash + 1));
    let glob = GlobBuilder::new(rest).literal_separator(true).build().map_err(|cause| cause.to_string())?;
    let (glob, top) = (glob.compile_matcher(), folder.join(base));
    let inside = working_name(base)
        .unwrap_or_else(|| Path::new(base).file_name().unwrap_or_default().to_string_lossy().into());
    let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
    let walk = WalkDir::new(&top).min_depth(1).max_depth(depth).follow_links(true).into_iter();
    let mut found = Vec::new();
    for entry in walk.filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy())) {
        let entry = entry.map_err(|cause| format!("{cause}; paths start from {}", folder.display()))?;
        let below = entry.path().strip_prefix(&top).unwrap_or(entry.path());
        if !entry.file_type().is_file()
            || !glob.is_match(below)
            || entry.file_name().eq_ignore_ascii_case(listing)
        {
            continue;
        } else if found.len() == MOST_FILES {
            return Err(format!("this matches more than {MOST_FILES} files"));
        }
        let below =
            below.to_str().ok_or_else(|| format!("the name {below:?} is not UTF-8; rename the file"))?;
        let name = Path::new(&inside).join(below).to_string_lossy().into();
        found.push(Member { name, given: format!("{base}{below}") });
    }
    found.sort_by(|a, b| natural_order(&a.name, &b.name));
    match found.is_empty() {
        true => Err(format!("no file matches this; paths start from {}", folder.display())),
        false => Ok(found),
    }
}

/// A pattern is a file, a folder or a glob, from the folder of the cases.toml.
pub fn leave_out(members: &mut Vec<Member>, patterns: &[String]) -> Result<(), String> {
    let plain = |path: &str| path.trim_start_matches("./").trim_end_matches('/').to_owned();
    let mut is_left_out = vec![false; members.len()];
    for pattern in patterns.iter().map(|pattern| plain(pattern)) {
        let glob =
            GlobBuilder::new(&pattern).literal_separator(true).build().map(|glob| glob.compile_matcher());
        let names =
            |path: &Path| path == Path::new(&pattern) || glob.as_ref().is_ok_and(|glob| glob.is_match(path));
        let named = members
            .iter()
            .zip(&mut is_left_out)
            .filter(|it| Path::new(&plain(&it.0.given)).ancestors().any(names));
        if named.map(|(_, mark)| *mark = true).count() == 0 {
            glob.map_err(|cause| cause.to_string())?;
            return Err(format!(
                "`{pattern}` names none of the files of `each`; write it from the same folder"
            ));
        }
    }
    let mut marks = is_left_out.into_iter();
    members.retain(|_| marks.next() == Some(false));
    if members.is_empty() { Err("this leaves no file of `each`".into()) } else { Ok(()) }
}

impl Member {
    /// The paths of `template` are as they were written, and those of the result start from `folder`.
    /// `within` is for the case itself, and then for each step.
    pub fn case(
        &self,
        template: &Case,
        within: &[ExpectationsWithin],
        folder: &Path,
    ) -> Result<Case, String> {
        let mut case = template.clone();
        case.name = Path::new(&case.name).join(&self.name).to_string_lossy().into();
        self.fill_in(&mut case, within, folder)?;
        self.add_file(&mut case, folder);
        Ok(case)
    }

    fn add_file(&self, case: &mut Case, folder: &Path) {
        let options = Arc::make_mut(&mut case.options);
        options.files.retain(|file| file.name != self.name);
        options.files.reserve_exact(1);
        options.files.push(SourceFile { name: self.name.clone(), path: folder.join(&self.given) });
        if let CaseKind::Program(checks) = &mut options.kind {
            checks.steps.iter_mut().take(1).for_each(|first| self.add_file(first, folder));
        }
    }

    fn fill_in(&self, case: &mut Case, within: &[ExpectationsWithin], folder: &Path) -> Result<(), String> {
        let locate = |path: &mut PathBuf| *path = folder.join(filled(&path.to_string_lossy(), &self.given));
        // A round trip asks for the file itself. Any other name for it means that `each` has matched an answer.
        let is_round_trip =
            case.answer.as_ref().and_then(Content::path).is_some_and(|it| it.ends_with("{file}"));
        for content in case.answer.iter_mut().chain([&mut case.input]) {
            if let Content::File(path) = content {
                locate(path);
            }
        }
        let path = folder.join(&self.given);
        if case.answer.as_ref().and_then(Content::path) == Some(&path) && !is_round_trip {
            return Err(format!(
                "{} would be its own `stdout_file`; leave it out of this pattern",
                self.given
            ));
        } else if let Some(missing) = case.input.path().filter(|input| !input.is_file()) {
            return Err(format!("there is no file {} for `stdin_file`", missing.display()));
        }
        let options = Arc::make_mut(&mut case.options);
        // A file's name must not read as an option.
        let argument =
            if self.name.starts_with('-') { format!("./{}", self.name) } else { self.name.clone() };
        options.solution_args.iter_mut().for_each(|word| *word = filled(word, &argument));
        let (CaseKind::Program(checks), [own, of_steps @ ..]) = (&mut options.kind, within) else {
            return Ok(());
        };
        for file in &mut checks.output_files {
            let name = filled(&file.name, &self.name);
            file.name = working_name(&name).ok_or_else(|| format!("{name} is outside the working folder"))?;
            locate(&mut file.path);
        }
        checks.setting.env.values_mut().for_each(|value| *value = filled(value, &argument));
        if let Some(line) = &mut checks.shell {
            *line = with_variables(line);
            let used = VARIABLES.iter().filter(|(_, variable)| line.contains(variable));
            checks
                .setting
                .env
                .extend(used.map(|(mark, variable)| (variable.to_string(), filled(mark, &argument))));
        }
        own.apply(&path, &mut case.answer, checks)?;
        checks
            .steps
            .iter_mut()
            .zip(of_steps.chunks(1))
            .try_for_each(|(step, own)| self.fill_in(step, own, folder))
    }
}

const VARIABLES: [(&str, &str); 3] =
    [("{file}", "JUDGE_FILE"), ("{dir}", "JUDGE_DIR"), ("{stem}", "JUDGE_STEM")];

/// Each placeholder becomes a variable, so that the shell never reads a file's name as code.
fn with_variables(line: &str) -> String {
    let (mut result, mut rest, mut quote, mut is_escaped) = (String::new(), line, None, false);
    while let Some(next) = rest.chars().next() {
        let found =
            VARIABLES.iter().find(|it| rest.starts_with(it.0) && !is_escaped && !result.ends_with('$'));
        if let Some((mark, variable)) = found {
            // This form is one word both inside double quotes and outside them.
            let around = if quote == Some('\'') { "'" } else { "" };
            result += &format!("{around}${{{variable}+\"${variable}\"}}{around}");
            rest = &rest[mark.len()..];
            continue;
        } else if matches!(next, '\'' | '"') && !is_escaped && quote.is_none_or(|open| open == next) {
            quote = quote.xor(Some(next));
        }
        is_escaped = next == '\\' && !is_escaped && quote != Some('\'');
        result.push(next);
        rest = &rest[next.len_utf8()..];
    }
    result
}

/// In one pass, since a file's name may hold braces too.
fn filled(template: &str, file: &str) -> String {
    let fill = |part: &str| {
        let (before, value) = match part.rsplit_once('{') {
            Some((before, "file}")) => (before, file.into()),
            Some((before, "dir}")) => (before, file.rsplit_once('/').map_or(".", |split| split.0).into()),
            Some((before, "stem}")) => (before, stem(&file_name(file.as_ref()))),
            _ => (part, String::new()),
        };
        format!("{before}{value}")
    };
    template.split_inclusive('}').map(fill).collect()
}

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
