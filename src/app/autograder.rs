//! Packing the zip that makes the judge Gradescope's autograder.

use std::collections::{BTreeMap, BTreeSet};
use std::env::consts::ARCH;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::context::Context;
use super::problem_set::{ProblemSet, require_cases};
use crate::build::loader_on;
use crate::model::error::{Blame, Result, refuse};
use crate::model::language::LanguageSettings;
use crate::model::problem::Problem;
use crate::model::rule::Demand;
use crate::store::atomic;
use crate::text::{extension, file_name};
use crate::workspace::FILE;

const SETUP: &str = r#"#!/usr/bin/env bash
set -eu
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends @WORDS@
judge="$(dirname "$0")/judge"
chmod +x "$judge"
"$judge" --version || { echo "This judge cannot start here. Pack a static x86-64 one; see --binary in judge autograder --help." >&2; exit 1; }
"#;

const RUN: &str = r#"#!/usr/bin/env bash
# Gradescope starts this in /autograder.
top=$PWD
mkdir -p "$top/results"
rm -f "$top/results/results.json"
chmod +x "$top/source/judge"
# Where the sandbox rests on file permissions, only root may open these.
chmod go-rwx "$top"/{source,source/workspace,submission,results}
if [ -e "$top/submission_metadata.json" ]; then chmod go-rwx "$top/submission_metadata.json"; fi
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
    let set = ProblemSet::open(context)?;
    let mut problems = set.problems(&request.problems)?;
    problems.iter().try_for_each(require_cases)?;
    let mut arguments = vec![format!(
        "--sandbox={}",
        context.settings.sandbox.map_or("auto".into(), |level| level.to_string())
    )];
    arguments.extend(problems.iter().map(|problem| format!("--problem={}", problem.name)));
    if set.is_package() {
        arguments.push(format!("--package=package/{}", problems[0].name));
    }
    if problems[0].timing.derived_in_steps_of.is_some() || context.settings.time_limit.is_some() {
        set.settle_time_limit(&set.engine(&problems, &[])?, &mut problems[0])?;
        arguments.push(format!("--time-limit={}", problems[0].limits.cpu.as_secs_f64()));
    }
    let script = |text: &str, words: &[String]| shell_line(words).map(|line| text.replace("@WORDS@", &line));
    let root = set.path(".").canonicalize().or_bad_file(&set.path("."))?;
    let venvs = BTreeSet::from_iter(languages(&set, &problems).filter_map(|language| language.venv.as_ref()));
    let venvs = venvs.into_iter().map(|venv| PackedVenv::of(venv, &root)).collect::<Result<Vec<_>>>()?;
    let mut apt = request.apt.clone();
    let mut rules = problems.iter().flat_map(|problem| &problem.rules);
    apt.extend(rules.any(|rule| matches!(rule.demand, Demand::Memcheck { .. })).then(|| "valgrind".into()));
    let builds = problems.iter().filter_map(|problem| problem.submissions.commands.build.as_ref());
    let tools =
        builds.flat_map(|build| build.split_whitespace()).filter(|word| ["make", "cmake"].contains(word));
    apt.extend(
        tools.chain(venvs.iter().take(1).flat_map(|_| ["python3-venv", "python3-pip"])).map(String::from),
    );
    for suite in problems.iter().filter_map(|problem| problem.judging.suite()) {
        let packages = crate::lang::suite_driver(suite.kind).map_or(&[][..], |driver| driver.packages());
        apt.extend(packages.iter().map(|name| name.to_string()));
    }
    apt.extend(
        BTreeSet::from_iter(problems.iter().flat_map(crate::lang::packages_for_sources))
            .into_iter()
            .map(String::from),
    );
    let mut scripts = vec![("setup.sh", script(SETUP, &apt)?), ("run_autograder", script(RUN, &arguments)?)];
    if !venvs.is_empty() {
        scripts[0].1 += "bash \"$(dirname \"$0\")/restore_venvs.sh\"\n";
        scripts[1].1 = scripts[1].1.replacen("chmod", "bash \"$top/source/restore_venvs.sh\"\nchmod", 1);
        let commands = venvs.iter().map(|venv| venv.command.as_str());
        scripts.push(("restore_venvs.sh", [RESTORE_VENVS].into_iter().chain(commands).collect()));
    }
    let mut files = needed_files(&set, &problems, &root, &venvs)?;
    warn_unless_portable(context, &request.binary)?;
    files.insert("judge".into(), request.binary.clone());
    let mut opened = tempfile::tempfile().or_judge("making a temporary file")?;
    let mut zip = ZipWriter::new(&mut opened);
    let options = SimpleFileOptions::default().unix_permissions(0o755);
    let mut add = |name: &str, content: &mut dyn Read| {
        zip.start_file(name, options).map_err(io::Error::from).or_cannot_write(&request.out)?;
        io::copy(content, &mut zip).map(drop).or_cannot_write(&request.out)
    };
    scripts.iter().try_for_each(|(name, text)| add(name, &mut text.as_bytes()))?;
    let (folders, files): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.1.is_dir());
    files.iter().try_for_each(|(name, path)| add(name, &mut File::open(path).or_bad_file(path)?))?;
    folders.iter().try_for_each(|it| zip.add_directory(it.0, options)).or_cannot_write(&request.out)?;
    zip.finish().or_cannot_write(&request.out)?;
    atomic::write_with(&request.out, |out| {
        opened.rewind().and_then(|()| io::copy(&mut opened, out)).map(drop)
    })
}

fn shell_line(words: &[String]) -> Result<String> {
    shlex::try_join(words.iter().map(String::as_str)).or_judge("writing a script")
}

fn warn_unless_portable(context: &Context, binary: &Path) -> Result<()> {
    let trouble = match loader_on(libc::EM_X86_64, &File::open(binary).or_bad_file(binary)?) {
        Ok(None) => return Ok(()),
        Ok(Some(_)) => {
            "is dynamically linked, so it may not start on a base image with an older C library".into()
        }
        Err(why) => format!("cannot start on Gradescope's x86-64 machines: {why}"),
    };
    context.observer.warn(&format!(
        "the judge in this zip {trouble}; use the static judge from the x86-64 wheel, which \
         scripts/build-wheel.sh builds, or pass it with --binary"
    ));
    Ok(())
}

fn languages<'a>(
    set: &'a ProblemSet,
    problems: &'a [Problem],
) -> impl Iterator<Item = &'a Arc<LanguageSettings>> {
    let own = problems.iter().filter_map(|problem| problem.submissions.own_languages.as_ref());
    own.chain([set.languages()]).flat_map(|languages| &languages.0)
}

/// The files to pack, by their names in the zip. Solutions stay behind, unless one is the reference.
fn needed_files(
    set: &ProblemSet,
    problems: &[Problem],
    root: &Path,
    venvs: &[PackedVenv],
) -> Result<BTreeMap<String, PathBuf>> {
    let mut tops: Vec<(PathBuf, PathBuf)> = Vec::new();
    let mut own = Vec::from_iter(Some(set.path(FILE)).filter(|file| file.exists()));
    match &set.package {
        Some(package) => tops.push((Path::new("package").join(&problems[0].name), package.root.clone())),
        None => own.extend(problems.iter().flat_map(Problem::own_paths)),
    }
    for path in own {
        let name = path.strip_prefix(set.path("")).unwrap_or(&path).to_path_buf();
        if !name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            refuse!("{} is outside the workspace, so it cannot be packed; move it in", path.display());
        }
        tops.push((name, path));
    }
    for folder in
        languages(set, problems).flat_map(|language| &language.reads).filter(|folder| **folder != root)
    {
        tops.extend(folder.strip_prefix(root).ok().map(|name| (name.into(), folder.clone())));
    }
    let mut files = BTreeMap::new();
    let tops = tops.into_iter().map(|(name, top)| (Path::new("workspace").join(name), top));
    for (name, top) in tops.chain(venvs.iter().map(|venv| (venv.packed_as.clone(), venv.packages.clone()))) {
        for entry in WalkDir::new(&top)
            .follow_links(true)
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git")
        {
            let entry = entry.or_bad_file(&top)?;
            if entry.file_type().is_file() || entry.path().read_dir().is_ok_and(|mut it| it.next().is_none())
            {
                let inside = name.join(entry.path().strip_prefix(&top).unwrap_or(&top));
                files.insert(
                    inside.components().collect::<PathBuf>().to_string_lossy().into_owned(),
                    entry.into_path(),
                );
            }
        }
    }
    Ok(files)
}

/// Packages with compiled parts are installed again where Python or the processor differs.
const RESTORE_VENVS: &str = r#"#!/usr/bin/env bash
set -eu
cd "$(dirname "$0")"
restore() {
  local venv=workspace/$1 packed=venvs/$1 version=$2 machine=$3
  shift 3
  if [ -e "$venv/.restored" ]; then return; fi
  python3 -m venv --without-pip "$venv"
  local site
  site=$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
  if [ -d "$packed" ]; then cp -R "$packed/." "$site"; fi
  if [ $# -gt 0 ] && { [[ $site != */$version/* ]] || [ "$(uname -m)" != "$machine" ]; }; then
    python3 -m pip install --upgrade --no-deps --target "$site" "$@"
  fi
  touch "$venv/.restored"
}
"#;

/// A virtual environment cannot be moved, so the autograder makes it again around its packages.
struct PackedVenv {
    /// Its folder of packages, and that folder's name in the zip.
    packages: PathBuf,
    packed_as: PathBuf,
    /// Its line of [`RESTORE_VENVS`].
    command: String,
}

impl PackedVenv {
    fn of(venv: &Path, root: &Path) -> Result<Self> {
        let Ok(name) = venv.strip_prefix(root) else {
            refuse!("{} is outside the workspace, so it cannot be packed; make it inside", venv.display());
        };
        let entries = |folder: &Path| -> Result<Vec<PathBuf>> {
            let mut paths =
                Vec::from_iter(fs::read_dir(folder).or_bad_file(folder)?.flatten().map(|entry| entry.path()));
            paths.sort();
            Ok(paths)
        };
        let Some(library) =
            entries(&venv.join("lib"))?.into_iter().find(|folder| folder.join("site-packages").is_dir())
        else {
            refuse!("{} has no site-packages; make it again", venv.display());
        };
        let packages = library.join("site-packages");
        let is_compiled = |info: &PathBuf| {
            extension(info) == "dist-info"
                && fs::read_to_string(info.join("WHEEL")).is_ok_and(|wheel| !wheel.contains("-none-any"))
        };
        let frozen = entries(&packages)?
            .into_iter()
            .filter(is_compiled)
            .map(|info| file_name(&info).trim_end_matches(".dist-info").replacen('-', "==", 1));
        let mut words =
            vec!["restore".into(), name.to_string_lossy().into(), file_name(&library), ARCH.into()];
        words.extend(frozen);
        let command = shell_line(&words)? + "\n";
        Ok(Self { packages, packed_as: Path::new("venvs").join(name), command })
    }
}
