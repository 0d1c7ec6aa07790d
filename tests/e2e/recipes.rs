//! The manual's recipes, followed as a reader would.

use crate::harness::*;

/// A block whose first line is a comment with a path is that file. In a `console` block, each line after a command
/// is part of what it prints, and the command exits with 0 unless its comment says otherwise.
pub fn follow(page: &str) -> Space {
    let (space, manual) =
        (Space::new(), std::fs::read_to_string(repository().join("docs").join(page)).unwrap());
    let mut commands = 0;
    for block in manual.split("\n```").skip(1).step_by(2) {
        let (kind, text) = block.split_once('\n').unwrap();
        let path = text.lines().next().and_then(|line| line.strip_prefix("# ").or(line.strip_prefix("// ")));
        if let Some(path) = path.filter(|path| !path.contains(' ')) {
            space.write(path, format!("{}\n", text.split_once('\n').unwrap().1));
        }
        for step in format!("\n{text}").split("\n$ ").skip(1).filter(|_| kind == "console") {
            let (line, printed) = step.split_once('\n').unwrap_or((step, ""));
            let code = line.rsplit_once("# exit ").map_or(0, |split| split.1.parse().unwrap());
            let script = format!("PATH=\"${{0%/*}}:$PATH\"; {line}");
            let ran = Ran::from(space.command_through(&["sh", "-c", &script], &[]).output().unwrap());
            printed.lines().fold(ran.exits(code), Ran::says);
            commands += 1;
        }
    }
    assert!(commands > 2, "{page} has no recipe");
    space
}

#[test]
fn agreement() {
    follow("testing/agreement.md");
}

#[test]
fn command_line() {
    if has(&["git", "gzip"]) {
        follow("testing/command-line.md");
    }
}

#[test]
fn regressions() {
    follow("testing/regressions.md");
}

#[test]
fn no_workspace() {
    follow("testing/no-workspace.md");
}

#[test]
fn ci() {
    follow("testing/ci.md");
}

#[test]
fn grading() {
    follow("grading/grading.md");
}

#[test]
fn problems() {
    follow("testing/problems.md");
}
