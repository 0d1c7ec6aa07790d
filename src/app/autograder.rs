//! Packing the zip that Gradescope takes as an autograder.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::io::{Seek, Write};
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::context::Context;
use super::project::{Project, require_cases};
use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::Problem;
use crate::store::atomic;
use crate::workspace::FILE;

const SETUP: &str = r#"#!/usr/bin/env bash
set -eu
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends @WORDS@
judge="$(dirname "$0")/judge"
chmod +x "$judge"
"$judge" --version || { echo "This judge was built for a newer system; see --binary in judge autograder --help." >&2; exit 1; }
"#;

const RUN: &str = r#"#!/usr/bin/env bash
# Gradescope starts this in /autograder.
top=$PWD
mkdir -p "$top/results"
rm -f "$top/results/results.json"
chmod +x "$top/source/judge"
"$top/source/judge" -C "$top/source/workspace" grade "$top/submission" --student submission \
  --out "$top/results/staff" --report "gradescope=$top/results/results.json" --rerun @WORDS@
status=$?
if [ ! -s "$top/results/results.json" ]; then
  echo '{"output": "The judge failed, which is not your fault. Please tell the course staff."}' > "$top/results/results.json"
fi
exit $status
"#;

pub struct Request {
    pub problems: Vec<String>,
    pub out: PathBuf,
    pub apt: Vec<String>,
    pub binary: PathBuf,
}

pub fn pack(context: &Context, request: &Request) -> Result<()> {
    let project = Project::open(context)?;
    let mut problems = project.problems(&request.problems)?;
    problems.iter().try_for_each(require_cases)?;
    let mut arguments = vec![format!(
        "--sandbox={}",
        context.settings.sandbox.map_or("auto".into(), |level| level.to_string())
    )];
    arguments.extend(problems.iter().map(|problem| format!("--problem={}", problem.name)));
    if project.is_package() {
        arguments.push(format!("--package=package/{}", problems[0].name));
    }
    if problems[0].derive_time.is_some() || context.settings.time_limit.is_some() {
        project.settle_time_limit(&project.engine(&problems, &[])?, &mut problems[0])?;
        arguments.push(format!("--time-limit={}", problems[0].limits.cpu.as_secs_f64()));
    }
    let script = |text: &str, words: &[String]| {
        shlex::try_join(words.iter().map(String::as_str))
            .map(|words| text.replace("@WORDS@", &words))
            .or_judge("writing a script")
    };
    let scripts = [("setup.sh", script(SETUP, &request.apt)?), ("run_autograder", script(RUN, &arguments)?)];
    let mut files = needed_files(&project, &problems)?;
    files.insert("judge".into(), request.binary.clone());
    let mut opened = tempfile::tempfile().or_judge("making a temporary file")?;
    let mut zip = ZipWriter::new(&mut opened);
    let options = SimpleFileOptions::default().unix_permissions(0o755);
    for (name, text) in scripts {
        zip.start_file(name, options)
            .map_err(io::Error::from)
            .and_then(|()| zip.write_all(text.as_bytes()))
            .or_cannot_write(&request.out)?;
    }
    for (name, path) in &files {
        let mut file = File::open(path).or_bad_file(path)?;
        zip.start_file(name, options)
            .map_err(io::Error::from)
            .and_then(|()| io::copy(&mut file, &mut zip))
            .or_cannot_write(&request.out)?;
    }
    zip.finish().or_cannot_write(&request.out)?;
    atomic::write_with(&request.out, |out| {
        opened.rewind().and_then(|()| io::copy(&mut opened, out)).map(drop)
    })
}

/// By their names in the zip. The workspace's own solutions stay behind, unless one is the reference.
fn needed_files(project: &Project, problems: &[Problem]) -> Result<BTreeMap<String, PathBuf>> {
    let mut tops: Vec<(PathBuf, PathBuf)> = Vec::new();
    let mut own = Vec::from_iter(Some(project.path(FILE)).filter(|file| file.exists()));
    match project.package_folder() {
        Some(folder) => tops.push((Path::new("package").join(&problems[0].name), folder.into())),
        None => own.extend(problems.iter().flat_map(Problem::own_paths)),
    }
    for path in own {
        let name = path.strip_prefix(project.path("")).unwrap_or(&path).to_path_buf();
        if !name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            refuse!("{} is outside the workspace, so it cannot be packed; move it in", path.display());
        }
        tops.push((name, path));
    }
    let root = project.path(".").canonicalize().or_bad_file(&project.path("."))?;
    for folder in
        project.languages().0.iter().flat_map(|language| &language.reads).filter(|folder| **folder != root)
    {
        tops.extend(folder.strip_prefix(&root).ok().map(|name| (name.into(), folder.clone())));
    }
    let mut files = BTreeMap::new();
    for (name, top) in tops {
        for entry in WalkDir::new(&top)
            .follow_links(true)
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git")
        {
            let entry = entry.or_bad_file(&top)?;
            if entry.file_type().is_file() {
                let inside =
                    Path::new("workspace").join(&name).join(entry.path().strip_prefix(&top).unwrap_or(&top));
                files.insert(
                    inside.components().collect::<PathBuf>().to_string_lossy().into_owned(),
                    entry.into_path(),
                );
            }
        }
    }
    Ok(files)
}
