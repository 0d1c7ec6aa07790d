//! A virtual environment in the autograder. It cannot be moved, so it is made again around its packages.

use std::fs;
use std::path::{Path, PathBuf};

use crate::model::error::{Blame, Result, refuse};
use crate::text::{extension, file_name};

/// Packages with compiled parts are installed again where Python or the processor differs.
pub const SCRIPT: &str = r#"#!/usr/bin/env bash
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

pub struct PackedVenv {
    /// Its folder of packages, and that folder's name in the zip.
    pub packages: PathBuf,
    pub packed_as: PathBuf,
    /// Its line of [`SCRIPT`].
    pub command: String,
}

impl PackedVenv {
    pub fn of(venv: &Path, root: &Path) -> Result<Self> {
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
        let words = Vec::from_iter(
            [
                "restore".into(),
                name.to_string_lossy().into_owned(),
                file_name(&library),
                std::env::consts::ARCH.into(),
            ]
            .into_iter()
            .chain(frozen),
        );
        let command = shlex::try_join(words.iter().map(String::as_str)).or_judge("writing a script")? + "\n";
        Ok(Self { packages, packed_as: Path::new("venvs").join(name), command })
    }
}
