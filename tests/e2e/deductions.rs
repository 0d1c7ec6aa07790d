//! Broken and unchecked rules in the reports.

use crate::harness::*;

const GRADE: [&str; 6] = ["grade", "in", "--layout", "folders", "--out", "out"];

#[test]
fn every_report_shows_the_points_really_taken() {
    let space = Space::new()
        .config("[[problems.p.rules]]\ncommand = 'false {sources}'\npenalty = 80")
        .case("1", "", "1\n")
        .case("2", "", "2\n")
        .file("in/a/s.sh", "echo 1")
        .file("in/b/s.sh", "echo 2");
    let reports = ["--report", "junit=j.xml", "--report", "markdown=m.md", "--report", "gradescope=g.json"];
    space.run(&[&GRADE[..], &reports].concat()).exits(0).says("2 students, p: breaks the rule");
    for file in ["j.xml", "m.md", "g.json", "out/gradebook.csv", "out/feedback/a.txt"] {
        let report = space.read(file);
        assert!(report.contains("-50 for") && !report.contains("-80 for"), "{file}: {report}");
    }
}

#[test]
fn an_override_settles_a_rule_that_cannot_be_checked_and_no_other_error() {
    let with = |config: &str| {
        Space::new()
            .config(config)
            .case("1", "", "1\n")
            .file("in/a/s.sh", "echo 1")
            .file("marks.csv", "student,override\na,90\n")
    };
    let marked = [&GRADE[..], &["--marks", "marks.csv", "--report", "junit=j.xml"]].concat();
    let space = with("[[problems.p.rules]]\ncommand = 'no-such-linter {sources}'");
    space.run(&GRADE).exits(3);
    space.run(&marked).exits(0).says("1 graded").says("settled by the override");
    assert!(!space.read("j.xml").contains("<error"));
    assert!(!space.read("out/feedback/a.txt").contains("no score yet"));
    with("[problems.p.languages.bash]\nrun = 'no-such-shell {main}'").run(&marked).exits(3);
}
