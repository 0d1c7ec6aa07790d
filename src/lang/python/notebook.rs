//! Building a notebook's code into a Python file that runs it cell by cell.

use std::collections::BTreeSet;

use crate::text::file_names::folder_of;
use crate::text::notebook::{HEADING, readable};
use crate::toolchain::plan::{BuildFile, BuildPlan};

pub const RUNNER: (&str, &str) = ("judge_notebook.py", include_str!("notebook/judge_notebook.py"));
const KERNEL: (&str, &str) = ("judge_kernel.py", include_str!("notebook/judge_kernel.py"));
const PLOTS: (&str, &str) = ("judge_plots.py", include_str!("notebook/judge_plots.py"));

/// The cells stay on their lines, inside one string, so that a traceback shows them as they were written.
const START: &str = "__import__('judge_notebook').run(globals(), r\"\"\"";
const END: &str = "\"\"\")\n";
const QUOTES: [&str; 2] = ["\"\"\"", "\"\"\u{f8ff}"];

/// `data` is what a run finds in its working folder.
pub fn make_runnable(plan: &mut BuildPlan, data: &mut Vec<BuildFile>) {
    let (of_data, of_files) = (wrap_all(data), wrap_all(&mut plan.files));
    plan.product.resources.extend(of_files);
    data.extend(of_data);
}

/// Returns the modules that must lie beside the notebooks.
fn wrap_all(files: &mut [BuildFile]) -> Vec<BuildFile> {
    let mut folders = BTreeSet::new();
    for file in
        files.iter_mut().filter(|it| it.name.ends_with(".py") && it.bytes.starts_with(HEADING.as_bytes()))
    {
        let code = file.text().replace(QUOTES[0], QUOTES[1]).replace('\0', "\u{fffd}");
        file.bytes = format!("{START}{code}\n{END}").into();
        folders.extend([String::new(), folder_of(&file.name).into()]);
    }
    let beside = |folder: &String| {
        [RUNNER, KERNEL, PLOTS]
            .map(|(name, text)| BuildFile { name: format!("{folder}{name}"), bytes: text.into() })
    };
    folders.iter().flat_map(beside).collect()
}

/// The Python in a built notebook, for what reads it and does not run it.
pub fn code_in(file: &BuildFile) -> Option<String> {
    let text = file.text();
    Some(readable(&text.strip_prefix(START)?.strip_suffix(END)?.replace(QUOTES[1], QUOTES[0])))
}

pub fn setup_fault(stderr: &[u8]) -> Option<&'static str> {
    stderr.ends_with(b"\njudge: IPython is missing\n").then_some(
        "a cell is not plain Python, and IPython is not there to read it; apt install python3-ipython, or add it to the `venv`",
    )
}
