//! A package's `data/`: its cases, their groups and their options.

use std::path::Path;
use std::sync::Arc;

use super::files::{entries, files_below, find};
use super::metadata::{Metadata, Version};
use super::settings::{Settings, comparison};
use super::yaml::{read_yaml, words};
use crate::model::case::{Case, CaseOptions, Content, JuryOptions, Raw};
use crate::model::error::{Blame, Result, refuse};
use crate::model::group::{Group, Points, Scoring};
use crate::model::judging::{Judging, Scores};
use crate::model::problem::Problem;
use crate::scoring::Scorer;
use crate::text::file_name;

const DEEPEST: usize = 32;

struct Reader<'a> {
    metadata: &'a Metadata,
    problem: &'a mut Problem,
    group_file: &'a str,
    /// Groups are scored by the default grader.
    is_legacy: bool,
}

pub fn read(metadata: &Metadata, problem: &mut Problem) -> Result<()> {
    let data = problem.data.path.clone();
    let (older, newer) = (find(&data, "testdata.yaml"), find(&data, "test_group.yaml"));
    let (group_file, mut is_legacy) = match (metadata.version, older.first(), newer.first()) {
        (Version::Legacy, _, Some(stray))
        | (Version::Current, Some(stray), _)
        | (Version::Draft, Some(stray), Some(_)) => {
            refuse!("{}: this file belongs to another problem_format_version", stray.display())
        }
        (Version::Legacy, ..) | (_, Some(_), _) => ("testdata.yaml", true),
        _ => ("test_group.yaml", false),
    };
    // The draft took up today's scoring before it renamed the file.
    for file in older.iter().filter(|_| metadata.version == Version::Draft) {
        is_legacy &= !read_yaml::<Settings>(file, &metadata.origin.constants)?.has_draft_scoring();
    }
    Reader { metadata, problem, group_file, is_legacy }.folder(&data, "", 0, &Settings::default())?;
    if metadata.is_scoring && !is_legacy {
        check_total(problem).or_bad_file(&data.join("secret"))?;
    }
    Ok(())
}

/// No solution may earn more than the `max_score` of `secret`.
fn check_total(problem: &Problem) -> Result<(), String> {
    let Some(secret) = problem.groups.iter().position(|group| group.name == "secret") else { return Ok(()) };
    let has_groups = problem.groups.iter().any(|group| group.parent == Some(secret));
    if let Some(case) = problem.cases.iter().find(|case| has_groups && case.group == secret) {
        return Err(format!("{} is in no group, though others are; put it in a group's folder", case.name));
    }
    match (problem.groups[secret].points, Scorer::new(problem).points(secret)) {
        (Points::Fixed(most), Some(sum)) if sum > most + 1e-6 => {
            Err(format!("its groups are worth {sum}, and its max_score is {most}; correct one of them"))
        }
        _ => Ok(()),
    }
}

impl Reader<'_> {
    fn folder(&mut self, folder: &Path, name: &str, parent: usize, inherited: &Settings) -> Result<()> {
        let file = folder.join(self.group_file);
        let mut settings =
            read_yaml::<Settings>(&file, &self.metadata.origin.constants)?.inheriting(inherited);
        if self.metadata.version == Version::Draft {
            settings.take_draft_scoring().or_bad_file(&file)?;
        } else if settings.has_draft_scoring() {
            refuse!("{}: `scoring` belongs to problem_format_version 2023-07-draft", file.display());
        }
        if settings.grading.as_ref().is_some_and(|grading| grading != "default") {
            refuse!("{}: a custom grader (`grading: custom`) is not supported", file.display());
        } else if settings.static_validation_score.is_some() {
            refuse!("{}: static validation (`static_validation_score`) is not supported", file.display());
        } else if let Some(key) = settings.foreign_key(self.is_legacy).filter(|_| self.metadata.is_scoring) {
            refuse!("{}: `{key}` belongs to another problem_format_version", file.display());
        } else if name.matches('/').count() > DEEPEST {
            refuse!("{}: more than {DEEPEST} folders deep", folder.display());
        }
        let group = self.group(name, parent, &settings, file.exists()).or_bad_file(&file)?;
        let options = Arc::new(self.options(&settings, group).or_bad_file(&file)?);
        let mut paths = entries(folder)?;
        // Cases are ordered by their names without the extension.
        paths.sort_by_cached_key(|path| {
            if path.is_dir() { file_name(path) } else { file_name(&path.with_extension("")) }
        });
        for path in paths {
            let (own, extension) = (file_name(&path), path.extension().unwrap_or_default());
            let full = |own: &str| if name.is_empty() { own.to_owned() } else { format!("{name}/{own}") };
            if name.is_empty() && path.is_dir() && own != "sample" && own != "secret" {
                self.problem.data.pass_over(path, "only data/sample and data/secret are judged");
            } else if path.is_dir() && extension != "files" {
                self.folder(&path, &full(&own), group, &settings)?;
            } else if extension == "in" {
                self.case(&path, full(&file_name(&path.with_extension(""))), group, &settings, &options)?;
            } else if extension == "ans" && !path.with_extension("in").exists() && !name.starts_with("sample")
            {
                refuse!("{}: this answer has no .in file beside it", path.display());
            }
        }
        Ok(())
    }

    /// The group that a folder's cases belong to.
    fn group(
        &mut self,
        name: &str,
        parent: usize,
        settings: &Settings,
        has_file: bool,
    ) -> Result<usize, String> {
        let is_sample = name.starts_with("sample");
        let mut group =
            Group { hidden: !settings.full_feedback.unwrap_or(is_sample), ..Group::new(name.into(), parent) };
        let groups = &mut self.problem.groups;
        if self.metadata.is_scoring && self.is_legacy {
            group.legacy = Some(settings.legacy_grading()?);
        } else if self.metadata.is_scoring {
            (group.points, group.scoring) = match name {
                "sample" | "" => (Points::Fixed(0.0), group.scoring),
                "secret" => settings.scoring(true)?,
                _ if is_sample || !has_file => return Ok(parent),
                _ if groups[parent].name != "secret" => return Err("groups cannot be nested".into()),
                _ => settings.scoring(false)?,
            };
            if group.points == Points::Unbounded
                && name != "secret"
                && groups[parent].points != Points::Unbounded
            {
                return Err("this group needs a max_score, since `secret` has one".into());
            }
            for required in words(&settings.require_pass) {
                let earlier = groups.iter().position(|group| group.name == required);
                if earlier.is_none() && required != "sample" {
                    return Err(format!("require_pass names `{required}`, which is not an earlier group"));
                }
                group.requires.extend(earlier);
            }
        }
        if name.is_empty() {
            groups[0].legacy = group.legacy;
            return Ok(0);
        }
        groups.push(group);
        Ok(groups.len() - 1)
    }

    fn options(&self, settings: &Settings, group: usize) -> Result<CaseOptions, String> {
        let checker_args = [self.metadata.validator_flags.clone(), settings.checker_args()?].concat();
        let is_default = matches!(self.problem.judging, Judging::Diff(_));
        let group = &self.problem.groups[group];
        let scores = match () {
            () if self.is_legacy || !self.metadata.is_scoring => None,
            () if group.name == "sample" => Some(Scores::Ignored),
            () => (group.scoring == Scoring::All).then_some(Scores::Forbidden),
        };
        let comparison =
            is_default.then(|| comparison(&checker_args, self.metadata.version == Version::Current));
        Ok(CaseOptions {
            solution_args: settings.args.iter().flat_map(words).collect(),
            raw: Raw::WorkingFolder,
            jury: JuryOptions {
                scores,
                comparison: comparison.transpose()?,
                checker_args,
                validator_args: settings.validator_args(),
                group_validator_args: Vec::new(),
            },
            hidden: settings.full_feedback.map(|shown| !shown),
            ..CaseOptions::default()
        })
    }

    fn case(
        &mut self,
        input: &Path,
        name: String,
        group: usize,
        settings: &Settings,
        shared: &Arc<CaseOptions>,
    ) -> Result<()> {
        let (answer, yaml, files) =
            (input.with_extension("ans"), input.with_extension("yaml"), input.with_extension("files"));
        if !answer.is_file() && !self.problem.judging.is_interactive() {
            refuse!("{}: there is no .ans file beside it", input.display());
        }
        let mut options = Arc::clone(shared);
        if !self.is_legacy && yaml.is_file() {
            let own = read_yaml::<Settings>(&yaml, &self.metadata.origin.constants)?.inheriting(settings);
            options = Arc::new(self.options(&own, group).or_bad_file(&yaml)?);
        }
        if files.is_dir() {
            Arc::make_mut(&mut options).files = files_below(&files).or_bad_file(&files)?;
        }
        self.problem.cases.push(Case {
            name,
            input: Content::File(input.into()),
            answer: answer.is_file().then_some(Content::File(answer)),
            written_at: None,
            group,
            options,
        });
        Ok(())
    }
}
