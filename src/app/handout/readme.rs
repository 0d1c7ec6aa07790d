//! What students read first.

use super::layout::Layout;
use crate::model::problem::Problem;

const OTHER_SYSTEMS: &str = "## On macOS or Windows

The judge runs only on Linux, so use the container that `.devcontainer/` describes. It has not been tried on
macOS or Windows: tell the course staff if it fails.

1. Install Docker Desktop, and Visual Studio Code with its Dev Containers extension.
2. Unless `.devcontainer/` has it already, put the course's `judge_harness-*.whl` there: the `aarch64` one for Apple
   silicon and other ARM processors, and otherwise the `x86_64` one. A file called `judge` for your processor serves too.
3. Open this folder in Visual Studio Code, and choose \"Dev Containers: Reopen in Container\".
4. In its terminal, `judge doctor` says whether anything is missing, and `judge run` judges your work.
";

pub fn text(problems: &[Problem]) -> String {
    let sections = problems.iter().map(|problem| section(problem, problems.len()));
    Vec::from_iter(sections.chain([OTHER_SYSTEMS.into()])).join("\n")
}

fn section(problem: &Problem, problems: usize) -> String {
    let (name, layout) = (&problem.name, Layout::new(&problem.name, problems));
    let run = if problems > 1 { format!("judge run {name}") } else { "judge run".into() };
    let mut text = format!(
        "# {name}\n\n\
         1. Put your solution in `solutions/{name}/`. If it has several files, give them a folder of their own in there.\n\
         2. Run `{run}` in this folder or in your solution's. It explains the first failure; `{run} --case NAME` tries one case.\n"
    );
    if !problem.submissions.starter.is_empty() {
        let folder = layout.folder("starter");
        text += &format!("\nStart from a copy of what is in `{folder}/`, and keep the names of its files.\n");
    }
    if !problem.submissions.provided.is_empty() {
        let folder = layout.folder("provided");
        text +=
            &format!("\nThe files in `{folder}/` are added to yours, and replace any of the same name.\n");
    }
    if !problem.cases.iter().all(|case| problem.hands_out(case)) {
        text += "\nYour work is also graded on cases that are not here.\n";
    }
    text
}
