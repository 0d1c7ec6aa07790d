//! How a language's files are told apart.

pub struct Conventions {
    /// The extensions of files that its sources include.
    pub headers: &'static [&'static str],
    /// The files in which its own tools describe a project.
    pub project_files: &'static [&'static str],
    /// Where a project keeps other people's packages, whose builds may read any of their files.
    pub vendor_folder: Option<&'static str>,
    /// Text that shows a source to read standard input.
    pub input_marks: &'static [&'static str],
    /// Text that shows a source to use a test framework.
    pub unit_test_marks: &'static [&'static str],
    /// Text that shows a source to load others by a path that no import shows.
    pub computed_load_marks: &'static [&'static str],
    /// Without a grammar, what finds an entry point. Otherwise a file starts a program unless another names it.
    pub start_pattern: Option<&'static str>,
    /// Two files with a `main` cannot be in one program.
    pub links_one_main: bool,
    /// A source runs as it is, and finds others by their paths.
    pub is_script: bool,
    /// A source may be needed though nothing names it.
    pub builds_every_source: bool,
    /// Its files often lie beside other programs, so they make a program only where there is no other,
    /// and one with a `#!` line stays an executable.
    pub is_auxiliary: bool,
    /// The extensions of files that are data, unless the submission has no other program.
    pub last_resort: &'static [&'static str],
}

impl Conventions {
    pub const NONE: Self = Self {
        headers: &[],
        project_files: &[],
        vendor_folder: None,
        input_marks: &[],
        unit_test_marks: &[],
        computed_load_marks: &[],
        start_pattern: None,
        links_one_main: true,
        is_script: false,
        builds_every_source: false,
        is_auxiliary: false,
        last_resort: &[],
    };
}
