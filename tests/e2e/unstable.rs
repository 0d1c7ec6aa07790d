//! Verdicts that change when nothing else does.

use crate::harness::*;

#[test]
fn a_submission_that_passes_by_chance_is_listed_and_stays_so() {
    // Each of ten second runs keeps its verdict with a chance of a half, so one of three such students is found.
    let coin = |name: &str| format!("# {name}\necho $(($(od -An -N1 -tu1 /dev/urandom) % 2))");
    let space = (0..24)
        .fold(Space::new(), |space, case| space.case(&case.to_string(), &format!("{case}\n"), "0\n"))
        .file("in/steady/s.sh", "read n; echo $((n % 2))");
    let space =
        ["a", "b", "c"].iter().fold(space, |space, name| space.file(&format!("in/{name}/s.sh"), coin(name)));
    let grade = || {
        let ran =
            space.run(&["grade", "in", "--layout", "folders", "--out", "out"]).exits(0).says("p: unstable");
        (ran, columns(&space.read("out/gradebook.csv"), &["student", "total", "status", "notes"]))
    };
    let first = grade().1;
    let (again, rows) = grade();
    again.says("ran 0 cases");
    assert_eq!(rows, first);
    let document: serde_json::Value = serde_json::from_str(&space.read("out/results.json")).unwrap();
    for result in list(&document["results"]) {
        let (student, is_unstable) = (text(&result["student"]), result["unstable"].is_array());
        assert!(result["score"].is_number() && !(is_unstable && student == "steady"), "{result}");
        assert_eq!(space.read(&format!("out/feedback/{student}.txt")).contains("by chance"), is_unstable);
    }
}
