//! Which of a student's files are the work, and work as it is handed in.

use crate::harness::*;
use crate::suites::has_junit;

pub type Files<'a> = &'a [(&'a str, &'a str)];

const ECHO: &str = "print(input())\n";
const WRONG: &str = "print(input() * 2)\n";

pub fn class(space: Space, files: Files) -> Space {
    files.iter().fold(space, |space, (name, text)| space.file(&format!("in/{name}"), text))
}

#[track_caller]
pub fn graded(space: &Space, more: &[&str], wanted: &[&str]) -> Vec<String> {
    let ran = space.run(&[&["grade", "in", "--layout", "folders", "--out", "out"], more].concat());
    assert!([0, 3].contains(&ran.code), "{ran:?}");
    columns(&space.read("out/gradebook.csv"), wanted)
}

#[test]
fn doubt_is_settled_by_running_or_by_the_marks() {
    let space = class(
        Space::echo(),
        &[
            ("a/one.py", ECHO),
            ("a/two.py", &format!("{ECHO}  # again")),
            ("b/final.py", ECHO),
            ("b/first.py", "print(input())\nprint(1)"),
            ("c/p.py", WRONG),
            ("c/work.py", ECHO),
            ("d/hw.py", ECHO),
            ("d/try.py", "import hw\nprint('done')"),
            ("e/main.py", "import helper\nprint(1)"),
            ("e/Helpers.py", "X = 1"),
            ("f/main.py", WRONG),
            ("f/test_it.py", "import main\nprint('fine')"),
        ],
    );
    assert_eq!(graded(&space, &[], &["total"]), ["100", "", "", "100", "0", "0"]);
    let notes = columns(&space.read("out/gradebook.csv"), &["status", "notes"]);
    assert_eq!(notes[0], "graded|p: one.py was judged, and not two.py, which scores the same");
    assert!(
        notes[1].starts_with("needs attention")
            && notes[1].contains("final.py scores 100, first.py scores 0")
    );
    assert!(space.read("out/feedback/a.txt").contains("Note: one.py was judged, and not two.py"));

    space.write("marks.csv", "student,file\nb,first.py\nc, WORK.py\ne,main.py\n");
    assert_eq!(graded(&space, &["--marks", "marks.csv"], &["total"]), ["100", "0", "100", "100", "0", "0"]);
    space.write("marks.csv", "student,file\nb,last.py\n");
    space
        .run(&["grade", "in", "--marks", "marks.csv", "--dry-run"])
        .exits(2)
        .says("marks.csv:2")
        .says("final.py");
    let found = space.json(&["grade", "in", "--dry-run"]).stdout;
    assert!(found.contains("\"own_test\"") && found.contains("\"roles\""), "{found}");
}

#[test]
fn a_makefile_gets_its_empty_folders_and_none_of_another_machines_leftovers() {
    const MAKEFILE: &str = "bin/echo: obj/main.o\n\tcc -o built $^ && cp -p built $@\nobj/main.o: main.c\n\tcc -MD -c -o $@ $<\n-include obj/main.d\n# DO NOT DELETE\nobj/main.o: /opt/sdk/stdio.h\n";
    if !has(&["make"]) {
        return;
    }
    let files = [
        ("hw/Makefile (1)", MAKEFILE),
        ("hw/main.c", ECHO_C),
        ("hw/bin/.keep", ""),
        ("hw/obj/main.d", "obj/main.o: /Library/stdio.h"),
    ];
    let space =
        class(Space::echo().config("build = 'make'\nrun = 'bin/echo'").file("in/b/hw.zip", zip(&files)), &[]);
    files.iter().for_each(|(name, text)| space.write(&format!("in/a/{name}"), text));
    let levels = Vec::from_iter(settings().iter().map(|setting| setting.level));
    if levels.contains(&"landlock") {
        assert_eq!(graded(&space, &["--sandbox", "landlock"], &["total"]), ["100"; 2]);
    }
    if levels.contains(&"namespaces") {
        assert_eq!(graded(&space, &["--sandbox", "namespaces"], &["total"]), ["100"; 2]);
    }
}

#[test]
fn a_header_alone_or_a_script_with_no_extension_is_work() {
    let twice = "template <class T> T twice(T n) { return 2 * n; }\n";
    let space = Space::new()
        .config("signature = 'twice(n: int) -> int'")
        .file("testdata/p/cases.toml", "[[case]]\ncall = 'twice(2)'\nreturns = '4'");
    let space = class(
        space,
        &[("a/twice.hpp", twice), ("b/twice", "#!/opt/brew/bin/python3\ndef twice(n): return 2 * n")],
    );
    assert_eq!(graded(&space, &[], &["total"]), ["100"; 2]);
}

#[test]
fn java_classes_go_to_the_package_in_which_the_course_looks() {
    if !has_junit() {
        return;
    }
    let test = "package hw; import org.junit.jupiter.api.*;\nclass WordTest { @Test void is() { Assertions.assertEquals(\"hello\", Word.get()); } }";
    let word = "public class Word { public static String get() { return \"hello\"; } }";
    let parts = "package a.b; import a.util.Part; public class Word { public static String get() { return Part.TEXT; } }";
    let packaged = format!("package hw; {word}");
    let files = [
        ("a/Word.java", word),
        ("b/src/a/b/Word.java", parts),
        (
            "b/src/a/util/Part.java",
            "package a.util; public class Part { public static String TEXT = \"hello\"; }",
        ),
        ("b/src/module-info.java", "module a { requires javafx.base; }"),
    ];
    let suite = Space::new()
        .config("reference = 'Word.java'\nsuite = { kind = 'junit', path = 'suite' }\ntime_limit = 30")
        .file("Word.java", packaged)
        .file("suite/WordTest.java", test);
    assert_eq!(graded(&class(suite, &files), &[], &["total"]), ["100"; 2]);
    let driver =
        "public class Go { public static void main(String[] a) { System.out.println(Word.get()); } }";
    let driven = Space::echo().config("provide = 'Go.java'\ntime_limit = 30").file("Go.java", driver);
    assert_eq!(graded(&class(driven, &files), &[], &["total"]), ["100"; 2]);
}

#[test]
fn a_program_can_stop_its_jobs_and_cannot_join_its_runner() {
    let shell = "#include <signal.h>\n#include <stdio.h>\n#include <sys/wait.h>\n#include <unistd.h>\nint main(void) {
        if (setpgid(0, 0) || getppid() != 1 && !setpgid(0, getpgid(getppid()))) return 1;
        int job = fork(), status; while (!job) pause();
        kill(job, SIGTSTP); waitpid(job, &status, WUNTRACED); puts(WIFSTOPPED(status) ? \"hello\" : \"no\"); }";
    for setting in settings() {
        Space::echo().solution("shell.c", shell).under(*setting).judge().gives(&[("shell.c", "AC")]);
    }
}

#[test]
fn a_flood_of_comments_is_read_to_its_end() {
    let long =
        format!("def f():\n    pass\n{}print(sorted([input()])[0])\n", "    # padding\n".repeat(60_000));
    let space = Space::echo()
        .config("time_limit = 20\nrules = [{ forbid = 'sorted', penalty = 10 }]")
        .solution("a.py", long);
    assert_eq!(space.judge().result("a.py")["deductions"][0]["line"], 60_003);
}

#[test]
fn shards_do_not_merge_across_a_changed_library_or_starter() {
    let space = Space::echo()
        .config("starter = 'given.c'\nlanguages.c = { reads = 'lib', flags = '-I lib' }")
        .file("given.c", "")
        .file("lib/word.h", "")
        .solution("a.c", ECHO_C)
        .solution("b.c", ECHO_C);
    space.run(&["run", "--shard", "1/2", "--report", "json=1.json"]).exits(0);
    for (changed, text, code) in [("lib/word.h", "int a;", 2), ("lib/word.h", "", 0), ("given.c", " ", 2)] {
        space.write(changed, text);
        space.run(&["run", "--shard", "2/2", "--report", "json=2.json"]).exits(0);
        space.run(&["merge", "1.json", "2.json"]).exits(code);
    }
}
