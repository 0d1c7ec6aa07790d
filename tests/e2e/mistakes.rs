//! Common mistakes in the staff's reports.

use crate::harness::*;

#[test]
fn students_who_fail_alike_are_grouped() {
    if !has(&["python3"]) {
        return;
    }
    let mut space = Space::new().file("testdata/p/a.in", "1000\n").file("testdata/p/a.ans", "1000\n");
    space = space.file("testdata/p/b.in", "7\n").file("testdata/p/b.ans", "7\n");
    for (name, source) in [
        ("right", "print(input())"),
        ("more1", "n = int(input())\nprint(n + 1)"),
        ("more2", "print(int(input()) + 1)"),
        ("more3", "print(1 + int(input()), '')"),
        ("less", "print(int(input()) - 1)"),
        ("index1", "print([][1])"),
        ("index2", "x = ''\n\nprint(x[4])"),
        ("zero", "print(1 // 0)"),
    ] {
        space.write(&format!("class/{name}.py"), source);
    }
    space
        .run(&["grade", "class", "--out", "out"])
        .exits(0)
        .says("3 students, p: fails 2 of 2 cases; WA on b")
        .says("for example, more2")
        .says("2 students, p: fails 2 of 2 cases; RE on b: exited with code 1 (IndexError)");
    assert_eq!(space.read("out/report.html").matches("\"smallest_case\"").count(), 2);
}
