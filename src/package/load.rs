//! Putting a package's parts together.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::files::{self, entries, files_below, locate};
use super::metadata::{self, Metadata, Version};
use super::{data, generators, programs, submissions};
use crate::model::error::{Blame, Result, refuse};
use crate::model::judging::{CheckerProgram, Judging, Protocol, Scores};
use crate::model::language::Languages;
use crate::model::problem::{Problem, Reference, Validator};
use crate::model::source::SourceKind;
use crate::text::{extension, file_name};

pub struct Package {
    pub root: PathBuf,
    pub problem: Problem,
    /// Faults that leave it fit to judge with, though not to pass an audit.
    pub warnings: Vec<String>,
    _unpacked: Option<TempDir>,
}

impl Package {
    /// In a `contest`, a link may lead anywhere inside that folder.
    pub fn open(path: &Path, contest: Option<&Path>, languages: &Languages) -> Result<Self> {
        let (root, unpacked) = locate(path, contest)?;
        let real = path.canonicalize().or_bad_file(path)?;
        let name = file_name(&if unpacked.is_some() { real.with_extension("") } else { real });
        let mut problem = Problem::new(name, root.join("data"));
        problem.submissions.skip_missing_toolchain = true;
        let metadata = metadata::read(&root, &mut problem)?;
        if root.join("static_validator").exists() {
            refuse!("{}: static validation (static_validator/) is not supported", path.display());
        }
        for folder in entries(&root.join("include"))? {
            let language = Some(file_name(&folder)).filter(|name| name != "default");
            problem.submissions.includes.push((language, files_below(&folder).or_bad_file(&folder)?));
        }
        problem.submissions.origin = metadata.origin.clone();
        read_output_validators(&root, &metadata, languages, &mut problem)?;
        let mut warnings = files::warnings(&root)?;
        for path in
            [entries(&root.join("input_validators"))?, entries(&root.join("input_format_validators"))?]
                .concat()
        {
            let source = programs::load(&path, &metadata, languages, true);
            let mut warn = |why: &str| warnings.push(format!("{}: {why}", path.display()));
            match (&source.kind, extension(&path).as_str()) {
                _ if is_no_program(&path) => problem.data.pass_over(path, "not a program"),
                (_, "ctd") => warn("checktestdata scripts are not supported, so it is not run"),
                (_, "viva") => warn("VIVA scripts are not supported, so it is not run"),
                (SourceKind::Unsupported(why), _) => warn(&format!("not run, since {why}")),
                _ => problem.jury.validators.push(Validator { source, zero_is_valid: false }),
            }
        }
        generators::require_generated(&root)?;
        data::read(&metadata, &mut problem)?;
        if !problem.cases.iter().any(|case| case.name.starts_with("secret")) {
            warnings.push(format!("{}: data/secret has no cases", path.display()));
        }
        warnings.extend(submissions::read(&root, &metadata, languages, &mut problem)?);
        // For inputs that have no answer yet, as in `judge stress`.
        let accepted = problem
            .solutions
            .iter()
            .filter(|solution| solution.expect.label == "accepted" && solution.source.language().is_some());
        let compiled_first = accepted
            .min_by_key(|solution| solution.source.language().is_some_and(|language| language.run.len() > 1));
        problem.reference = compiled_first.map(|solution| Reference::Program(solution.source.clone()));
        Ok(Self { root, problem, warnings, _unpacked: unpacked })
    }
}

fn is_no_program(path: &Path) -> bool {
    ["md", "txt", "h", "hpp"].contains(&extension(path).as_str())
}

fn read_output_validators(
    root: &Path,
    metadata: &Metadata,
    languages: &Languages,
    problem: &mut Problem,
) -> Result<()> {
    let mut paths = entries(&root.join("output_validators"))?;
    paths.retain(|path| !is_no_program(path));
    paths.extend(Some(root.join("output_validator")).filter(|path| path.is_dir()));
    let is_wanted = metadata.custom_validation || metadata.is_interactive || problem.passes > 1;
    match &paths[..] {
        [] if is_wanted => {
            refuse!("{}: problem.yaml needs an output validator, and the package has none", root.display())
        }
        [] => return Ok(()),
        [first, ..] if metadata.version == Version::Legacy && !is_wanted => {
            refuse!(
                "{}: problem.yaml does not say `validation: custom`; say so, or remove this validator",
                first.display()
            )
        }
        [_, _, ..] if metadata.is_interactive || problem.passes > 1 => {
            refuse!("{}: an interactive or multi-pass problem has one output validator", root.display())
        }
        _ => {}
    }
    let scores = match metadata.version {
        _ if !metadata.is_scoring => Scores::Forbidden,
        Version::Legacy if metadata.custom_score => Scores::Required,
        Version::Legacy => Scores::Forbidden,
        _ => Scores::Optional,
    };
    let program = |path: &PathBuf| {
        let mut source = programs::load(path, metadata, languages, true);
        if metadata.version != Version::Legacy {
            programs::add_included_data(&mut source, &problem.submissions, languages);
        }
        CheckerProgram { protocol: Protocol::Kattis { scores }, source, args: Vec::new() }
    };
    let mut programs: Vec<_> = paths.iter().map(program).collect();
    problem.judging = match programs.pop_if(|_| metadata.is_interactive) {
        Some(interactor) => Judging::Interactive { interactor, checker: None },
        None => Judging::Programs(programs),
    };
    Ok(())
}
