//! Where a problem's own files lie in a handout.

#[derive(Clone, Copy)]
pub struct Layout<'a> {
    /// Its name, where the handout has several problems.
    shared_by: Option<&'a str>,
}

impl<'a> Layout<'a> {
    pub fn new(problem: &'a str, problems: usize) -> Self {
        Self { shared_by: (problems > 1).then_some(problem) }
    }

    /// For a kind of file, such as `starter`.
    pub fn folder(self, kind: &str) -> String {
        self.shared_by.map_or(kind.into(), |problem| format!("{kind}/{problem}"))
    }

    /// For a path from above the suite's folder, whose own name the tests may use.
    pub fn of_suite(self, name: &str) -> String {
        self.shared_by.map_or(name.into(), |problem| format!("suites/{problem}/{name}"))
    }
}
