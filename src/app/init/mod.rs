//! Writing a small working workspace: the sample, or one of the templates.

use std::path::Path;

use crate::model::error::{Result, refuse};
use crate::store::atomic;
use crate::workspace::FILE;

const SAMPLE: Files = &[
    (FILE, include_str!("sample/judge.toml")),
    ("solutions/ddr/optimal.rs", include_str!("sample/optimal.rs")),
    ("solutions/ddr/optimal.py", include_str!("sample/optimal.py")),
    ("solutions/ddr/greedy.py", include_str!("sample/greedy.py")),
    ("testdata/ddr/sample/input.txt", "1 2 2 4 0\n"),
    ("testdata/ddr/sample/expected.txt", "8\n"),
    ("testdata/ddr/no-steps/input.txt", "0\n"),
    ("testdata/ddr/look-ahead/input.txt", "1 2 3 2 0\n"),
];

/// Writes a template, or else the sample, and returns the files that it wrote.
pub fn init(folder: &Path, template: Option<Files>) -> Result<Vec<String>> {
    let files = template.unwrap_or(SAMPLE);
    let paths = Vec::from_iter(files.iter().map(|(name, _)| folder.join(name)));
    if let Some(path) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        refuse!("{} already exists, so nothing was written", path.display());
    }
    paths.iter().zip(files).try_for_each(|(path, (_, text))| atomic::write(path, text.as_bytes()))?;
    Ok(paths.iter().map(|path| path.to_string_lossy().into_owned()).collect())
}

/// Each file's name and text.
pub type Files = &'static [(&'static str, &'static str)];

/// An assignment in `templates/`, compiled into the binary.
pub struct Template {
    pub name: &'static str,
    pub about: &'static str,
    pub files: Files,
}

macro_rules! template {
    ($name:literal, $about:literal, [$($file:literal,)*]) => {
        Template {
            name: $name,
            about: $about,
            files: &[$(($file, include_str!(concat!("../../../templates/", $name, "/", $file)))),*],
        }
    };
}

pub const TEMPLATES: [Template; 10] = [
    template!(
        "io",
        "A program with prompts, input and output",
        [
            "judge.toml",
            "solutions/average/right.py",
            "solutions/average/wrong.py",
            "starter/average.py",
            "testdata/average/examples/cases.toml",
            "testdata/average/secret/cases.toml",
        ]
    ),
    template!(
        "dialog",
        "A program that asks again until its input is valid",
        [
            "judge.toml",
            "solutions/stairs/right.py",
            "solutions/stairs/wrong.py",
            "starter/stairs.py",
            "testdata/stairs/examples/cases.toml",
            "testdata/stairs/secret/cases.toml",
        ]
    ),
    template!(
        "student-tests",
        "Tests that students write, judged by the faults that they catch",
        [
            "judge.toml",
            "model/leap.py",
            "bugs/every-century.py",
            "bugs/no-century.py",
            "solutions/leap/right.py",
            "solutions/leap/wrong.py",
        ]
    ),
    template!(
        "functions",
        "A function, judged by what it returns",
        [
            "judge.toml",
            "solutions/running_max/right.py",
            "solutions/running_max/wrong.py",
            "starter/running_max.py",
            "testdata/running_max/examples/cases.toml",
            "testdata/running_max/secret/cases.toml",
        ]
    ),
    template!(
        "class",
        "A Python class, judged by calls of its methods",
        [
            "judge.toml",
            "solutions/account/right.py",
            "solutions/account/wrong.py",
            "starter/account.py",
            "testdata/account/examples/cases.toml",
            "testdata/account/secret/cases.toml",
        ]
    ),
    template!(
        "unittest",
        "A Python module and unittest tests",
        [
            "judge.toml",
            "solutions/stack/right/stack.py",
            "solutions/stack/wrong/stack.py",
            "starter/stack.py",
            "suite/test_examples.py",
            "suite/test_secret.py",
        ]
    ),
    template!(
        "junit",
        "A Java class and JUnit 5 tests",
        [
            "judge.toml",
            "solutions/account/right/Account.java",
            "solutions/account/wrong/Account.java",
            "starter/Account.java",
            "suite/ExamplesTest.java",
            "suite/SecretTest.java",
        ]
    ),
    template!(
        "make",
        "A C project with a Makefile, arguments and files",
        [
            "judge.toml",
            "given/Makefile",
            "solutions/number/right/number.c",
            "solutions/number/wrong/number.c",
            "starter/number.c",
            "testdata/number/examples/cases.toml",
            "testdata/number/examples/list.txt",
            "testdata/number/examples/numbered.txt",
            "testdata/number/secret/cases.toml",
            "testdata/number/secret/gap.txt",
            "testdata/number/secret/numbered.txt",
        ]
    ),
    template!(
        "notebook",
        "A Jupyter notebook, judged by its variables and functions",
        [
            "judge.toml",
            "given/fares.txt",
            "solutions/fares/right.ipynb",
            "solutions/fares/wrong.ipynb",
            "starter/fares.ipynb",
            "testdata/fares/examples/cases.toml",
            "testdata/fares/secret/cases.toml",
        ]
    ),
    template!(
        "sql",
        "An SQL query on your database",
        [
            "judge.toml",
            "shop.sql",
            "solutions/spending/right.sql",
            "solutions/spending/wrong.sql",
            "starter/spending.sql",
            "testdata/spending/examples/cases.toml",
            "testdata/spending/examples/namesakes.sql",
            "testdata/spending/secret/cases.toml",
            "testdata/spending/secret/market.sql",
        ]
    ),
];
