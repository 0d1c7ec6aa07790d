//! Finding every student, and their work, in what a teacher downloads.

use crate::harness::*;

const RIGHT: &str = "exec cat\n";
const WRONG: &str = "echo no\n";
const SHELL: &str = "[languages.sh]\nextensions = ['sh']\nrun = 'sh {main}'\n";

fn course() -> Space {
    Space::echo().config(SHELL)
}

fn gradebook(space: &Space, extra: &[&str], wanted: &[&str]) -> Vec<String> {
    space.run(&[&["grade", "in", "--out", "out"], extra].concat()).exits(0);
    columns(&space.read("out/gradebook.csv"), wanted)
}

/// Grades these files as a zip, as a folder, and as a zip with a wrapper folder, which must all agree.
fn graded(files: &[(&str, impl AsRef<[u8]>)], wanted: &[&str]) -> Vec<String> {
    let zipped = gradebook(&course().file("in", zip(files)), &[], wanted);
    let folder =
        files.iter().fold(course(), |space, (name, content)| space.file(&format!("in/{name}"), content));
    assert_eq!(gradebook(&folder, &[], wanted), zipped);
    let names: Vec<_> = files.iter().map(|file| format!("Course 101/hw/{}", file.0)).collect();
    let mut wrapped: Vec<_> =
        names.iter().zip(files).map(|(name, file)| (name.as_str(), file.1.as_ref())).collect();
    wrapped.push(("__MACOSX/Course 101/._hw", b"x"));
    assert_eq!(gradebook(&course().file("in", zip(&wrapped)), &[], wanted), zipped);
    zipped
}

#[test]
fn canvas() {
    let inner = zip(&[
        ("work/main.sh", RIGHT),
        ("work/.idea/old.sh", WRONG),
        ("work/venv/pyvenv.cfg", ""),
        ("work/venv/main.sh", WRONG),
    ]);
    let files = [
        ("alfa_101_9001_sol.sh", WRONG.into()),
        ("alfa_101_9002_sol-1.sh", RIGHT.into()),
        ("alfa_LATE_102_9003_sol.sh", WRONG.into()),
        ("de_la_bravo_103_9004_work.zip", zip(&[("again.zip", &inner)])),
        ("echo_104_text.html", "hello".into()),
        ("golf_105_9005_one.sh", RIGHT.into()),
        ("golf_105_9006_two.sh", WRONG.into()),
        ("예시_106_9007_풀이.sh", RIGHT.into()),
    ];
    assert_eq!(
        graded(&files, &["student", "id", "total", "late", "status"]),
        [
            "alfa|101|100|no|graded",
            "alfa|102|0|yes|graded",
            "de_la_bravo|103|100|no|graded",
            "echo|104||no|needs attention",
            "golf|105|100|no|graded",
            "예시|106|100|no|graded"
        ]
    );
    let space = course().file("in", zip(&files));
    space
        .run(&["grade", "in", "--dry-run"])
        .exits(0)
        .says("p: one.sh or two.sh")
        .says("nothing usable")
        .says("p: sol.sh");
    space.run(&["grade", "in", "--out", "out", "--assignment", "Echo (77)"]).exits(0);
    assert!(space.read("out/canvas.csv").starts_with(
        "Student,ID,SIS User ID,SIS Login ID,Section,Echo (77)\nPoints Possible,,,,,100\nalfa,101,,,,100\n"
    ));
    assert_eq!(space.path("out/feedback").read_dir().unwrap().count(), 6);
}

#[test]
fn moodle_in_each_layout() {
    for joint in ["file/", "file_/", "file_"] {
        let names =
            ["Alfa Sample_7", "Bravo Sämple_8"].map(|who| format!("{who}_assignsubmission_{joint}my_sol.sh"));
        let files = [
            (&*names[0], RIGHT),
            (&names[1], WRONG),
            ("Echo Sample_9_assignsubmission_onlinetext/onlinetext.html", ""),
        ];
        assert_eq!(
            graded(&files, &["student", "id", "total"]),
            ["Alfa Sample|7|100", "Bravo Sämple|8|0", "Echo Sample|9|"]
        );
    }
    // The roster's id 7 is not participant 7.
    let space = course()
        .file("in/Alfa Sample_7_assignsubmission_file/a.sh", RIGHT)
        .file("roster.csv", "name,id\nAlfa Sample,1\nBravo Sample,7");
    assert_eq!(
        gradebook(&space, &["--roster", "roster.csv"], &["student", "total", "status"]),
        ["Alfa Sample|100|graded", "Bravo Sample|0|missing"]
    );
    assert_eq!(
        columns(&space.read("out/moodle.csv"), &["Identifier", "Grade", "Last modified (grade)"]),
        ["Participant 7|100|-"]
    );
}

#[test]
fn blackboard_takes_the_last_attempt() {
    let files = [
        ("HW_1_s_alfa_attempt_2026-01-02-10-00-00_a.sh", WRONG),
        ("HW_1_s_alfa_attempt_2026-01-03-09-00-00_b.sh", RIGHT),
        ("HW_1_s_alfa_attempt_2026-01-03-09-00-00.txt", "Name: Alfa Sample (s_alfa)\r\nAssignment: HW_1\r\n"),
        ("HW_1_bravo_attempt_2026-01-02-10-00-00_a.sh", WRONG),
        ("HW_1_echo_attempt_2026-01-02-10-00-00.txt", "Name: Echo Sample (echo)\n"),
    ];
    assert_eq!(
        graded(&files, &["student", "id", "total"]),
        ["Alfa Sample|s_alfa|100", "bravo|bravo|0", "Echo Sample|echo|"]
    );
}

#[test]
fn gradescope_with_a_team() {
    let metadata = "---\nsubmission_11:\n  :submitters:\n  - :name: Alfa Sample\n    :sid: '001'\n    :email: alfa@example.org\n  - :name: Bravo Sample\n    :sid: \n    :email: bravo@example.org\n  \
        :created_at: 2026-01-02 10:00:00.000000000 Z\n  :history:\n  - :submitters: !ruby/object {}\n...\nsubmission_12:\n  :submitters:\n  - :name: Echo Sample\n    :sid: 0012\n";
    let files = [
        ("submission_metadata.yml", metadata),
        ("submission_11/a.sh", RIGHT),
        ("submission_12/a.sh", WRONG),
        ("submission_13/a.sh", RIGHT),
    ];
    assert_eq!(
        graded(&files, &["student", "id", "total"]),
        [
            "Alfa Sample|001|100",
            "Bravo Sample|bravo@example.org|100",
            "Echo Sample|0012|0",
            "submission_13|submission_13|100"
        ]
    );
}

#[test]
fn a_folder_or_a_file_for_each_student() {
    let files = [
        ("alfa/src/main.sh", RIGHT),
        ("alfa/.git/hooks/x.sh", WRONG),
        ("bravo/.git/HEAD", ""),
        ("README.md", ""),
    ];
    assert_eq!(graded(&files, &["student", "total"]), ["alfa|100", "bravo|"]);
    let files = [
        ("alfa.sh", RIGHT),
        ("bravo_p.sh", WRONG),
        ("=1+1.sh", RIGHT),
        ("echo.pdf", ""),
        ("golf", ECHO_SH),
        (".DS_Store", ""),
    ];
    assert_eq!(
        graded(&files, &["student", "total"]),
        ["'=1+1|100", "alfa|100", "bravo|0", "echo|", "golf|100"]
    );
    assert_eq!(graded(&[("alfa/main.sh", RIGHT)], &["student", "total"]), ["alfa|100"]);
}

#[test]
fn files_go_to_problems_by_name_or_pattern() {
    let space = Space::echo()
        .config(&format!("[problems.ddr]\nfiles = 'part2*'\n{SHELL}"))
        .file("testdata/ddr/1.in", "x")
        .file("testdata/ddr/1.ans", "no");
    let files = [
        ("a/p.sh", RIGHT),
        ("a/MyDDR.sh", WRONG),
        ("b/p/main.sh", RIGHT),
        ("b/Part2.sh", WRONG),
        ("c/p.sh", RIGHT),
        ("d/p.sh", RIGHT),
        ("d/address.sh", WRONG),
    ];
    let space = space.file("in", zip(&files));
    assert_eq!(
        gradebook(&space, &[], &["ddr", "p", "total", "status"]),
        ["100|100|200|graded", "100|100|200|graded", "0|100|100|incomplete", "100|100|200|graded"]
    );
    assert_eq!(gradebook(&space, &["-p", "p"], &["total"]), ["100"; 4]);
}

#[test]
fn a_bad_archive_costs_only_its_owner() {
    let nested = (0..6).fold(zip(&[("a.sh", RIGHT)]), |inner, _| zip(&[("more.zip", inner)]));
    let names: Vec<_> = (0..5001).map(|number| format!("{number}.txt")).collect();
    let files = [
        ("bomb.zip", zip(&[("a.sh", RIGHT.into()), ("zeros", vec![0; 257 << 20])])),
        ("broken.zip", b"PK".into()),
        ("escape.zip", zip(&[("a.sh", RIGHT), ("../../../escaped.sh", RIGHT)])),
        ("good.zip", zip(&[("a.sh", RIGHT)])),
        ("link.zip", zip(&[("a.sh", "-> ../good/a.sh")])),
        ("many.zip", zip(&Vec::from_iter(names.iter().map(|name| (name.as_str(), ""))))),
        ("nested.zip", nested),
    ];
    let space =
        files.iter().fold(course(), |space, (name, content)| space.file(&format!("in/{name}"), content));
    std::os::unix::fs::symlink(space.path("testdata/p/1.ans"), space.path("in/peek.sh")).unwrap();
    let rows = gradebook(&space, &[], &["total", "notes"]);
    let reasons = [
        "limit of 256 MiB",
        "cannot be unzipped",
        "outside its folder",
        "100|",
        "is a link",
        "5000 files",
        "more than 4 deep",
        "is a link",
    ];
    assert_eq!(rows.len(), reasons.len());
    for (row, reason) in rows.iter().zip(reasons) {
        assert!(row.contains(reason) && row.starts_with('|') == (reason != "100|"), "{row}");
    }
    assert_eq!(space.temporary().read_dir().unwrap().count(), 0);
}

#[test]
fn a_roster_shows_who_did_not_submit() {
    let space = course()
        .file("in/hw1-alfa7/a.sh", RIGHT)
        .file("in/Sämple Bravo/a.sh", WRONG)
        .file("in/stranger/a.sh", RIGHT)
        .file("in/twin sample/a.sh", RIGHT);
    let roster = "Course 101\r\n\r\nLast name;First name;Student ID;Username\r\nSample;Alfa;001;alfa7\r\nSämple;Bravo;002;b\r\nSample;Echo;003;e\r\nSample;Twin;004;t\r\nSample;Twin;005;u\r\n;;;\r\n";
    space.write(
        "roster.csv",
        Vec::from_iter(format!("\u{feff}{roster}").encode_utf16().flat_map(u16::to_le_bytes)),
    );
    assert_eq!(
        gradebook(&space, &["--roster", "roster.csv"], &["id", "total", "status"]),
        [
            "001|100|graded",
            "002|0|graded",
            "003||needs attention",
            "stranger|100|graded",
            "004||needs attention",
            "005||needs attention",
            "twin sample|100|graded"
        ]
    );
    for (roster, complaint) in [
        (&b"name\nAlfa\nS\xe4mple"[..], "roster.csv:3: this is not UTF-8"),
        (b"name,id\nA,1\nB,1", "roster.csv:3: the id `1`"),
        (b"Alfa,1", "roster.csv:1: no heading"),
    ] {
        space.write("roster.csv", roster);
        space.run(&["grade", "in", "--dry-run", "--roster", "roster.csv"]).exits(2).says(complaint);
    }
}

#[test]
fn a_test_or_a_starter_is_never_judged_in_place_of_the_program() {
    if !has(&["python3"]) {
        return;
    }
    let right = "import sys\nif __name__ == '__main__': print(sys.stdin.read())\n";
    let space = Space::echo().config("starter = 'given.py'\n").file("given.py", "pass\n");
    let files = [
        ("a/main.py", right),
        ("a/test_p.py", "import unittest\nunittest.main()\n"),
        ("b/p.py", right),
        ("b/p_test.py", "import p\ndef test_it(): pass\n"),
        ("c/p.py", right),
        ("c/test_p.py", "import p\nprint('fine')\n"),
        ("d/p_starter.py", "pass\r\n"),
        ("d/solution.py", right),
        ("e/final.py", right),
        ("e/p.py", "print(0)\n"),
        ("f/more.rar", ""),
        ("f/test.py", right),
        ("g/given.py", "pass\n"),
        ("g/p.py", right),
        ("h/p_test.py", "import unittest, util\n"),
        ("h/util.py", ""),
    ];
    assert_eq!(
        gradebook(&space.file("in", zip(&files)), &[], &["total", "notes"]),
        [
            "100|",
            "100|",
            "100|",
            "100|p: solution.py was judged, and not p_starter.py",
            "|p: p.py scores 0, final.py scores 100; hand in only what is meant, or have staff name it under `file` in the marks",
            "100|only zip archives are opened, and not more.rar",
            "100|p: p.py was judged, and not given.py",
            "0|"
        ]
    );
}

#[test]
fn a_program_may_use_the_files_of_another_problem() {
    if !has(&["python3", "gcc", "javac"]) {
        return;
    }
    let main = "public static void main(String[] a)";
    let files = [
        ("a/one.py", "from two import n\nprint(n)\n".into()),
        ("a/two.py", "n = 7\n".into()),
        ("b/one.c", "#include <stdio.h>\n#include \"two.h\"\nint main() { puts(N); }\n".into()),
        ("b/two.c", "broken".into()),
        ("b/two.h", "#define N \"7\"\n".into()),
        ("c/One.java", format!("class One {{ {main} {{ System.out.println(Two.n); }} }}")),
        ("c/Two.java", format!("class Two {{ static int n = 7; {main} {{}} }}")),
        ("d/One.java", format!("class Two {{}} class One {{ Two t; {main} {{ System.out.println(7); }} }}")),
        ("d/Two.java", "broken".into()),
    ];
    let space = Space::new().config("[problems.two]\n").file("in", zip(&files));
    let space = space.file("testdata/one/1.in", "").file("testdata/one/1.ans", "7");
    assert_eq!(gradebook(&space, &["-p", "one"], &["total", "notes"]), ["100|"; 4]);
}

#[test]
fn points_that_nobody_can_have_meant_are_pointed_out() {
    let course = |points: u32| {
        let groups = format!("{SHELL}[problems.p.groups.set]\npoints = {points}\n");
        Space::echo().config(&groups).case("set/1", "a", "a").file("in/alfa_101_9001_a.sh", RIGHT)
    };
    let space = course(10)
        .file("roster.csv", "Student,ID,SIS User ID,Section,p (7)\nPoints Possible,,,,10.00\nAlfa,101,,,\n");
    space
        .run(&["grade", "in", "--dry-run", "--roster", "roster.csv"])
        .says("90 of 100 points go to cases whose group has no `points` (the top folder)")
        .says("`p (7)` is out of 10 in Canvas, and these scores are out of 100");
    course(70).case("stress/1", "b", "b").run(&["list"]).says("30 of 100 points go to");
    course(100).run(&["check"]).says("the cases in the top folder earn nothing");
}
