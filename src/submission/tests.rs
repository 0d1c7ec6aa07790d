use std::sync::Arc;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::assignment::Assignment;
use super::reader::Work;
use super::*;
use crate::lang;
use crate::model::call::Functions;
use crate::model::problem::SubmissionRules;
use crate::model::source::{Purpose, RivalKind, SourceKind};
use crate::model::source_file::SourceFile;
use crate::model::suite::{SuiteKind, SuiteTarget};

type Files<'a> = &'a [(&'a str, &'a str)];

#[derive(Default)]
struct Course<'a> {
    rules: SubmissionRules,
    provided: Files<'a>,
    starter: Files<'a>,
}

fn loaded(top: &str, files: Files) -> Vec<LoadedFile> {
    let file = |(name, text): &(&str, &str)| {
        LoadedFile::new(
            SourceFile { name: name.to_string(), path: format!("{top}/{name}").into() },
            text.as_bytes(),
        )
    };
    files.iter().map(file).collect()
}

impl Course<'_> {
    fn calls(name: &str) -> Self {
        let purpose =
            Purpose::Calls(Arc::new(Functions { names: vec![name.into()], ..Functions::default() }));
        Self { rules: SubmissionRules { purpose, ..Default::default() }, ..Self::default() }
    }

    fn suite(kind: SuiteKind, reference: Files) -> Self {
        let defines = reference
            .iter()
            .map(|(name, defined)| (name.to_string(), [defined.to_string()].into()))
            .collect();
        let expected = reference.iter().map(|file| file.0.into()).collect();
        let purpose =
            Purpose::Suite(Arc::new(SuiteTarget { kind, folder: "suite".into(), expected, defines }));
        Self { rules: SubmissionRules { purpose, ..Default::default() }, ..Self::default() }
    }

    fn read(&self, files: Files, chosen: &str) -> Work {
        let (languages, mut files) = (lang::built_in(), loaded("in", files));
        let (provided, starter) = (loaded("given", self.provided), loaded("starter", self.starter));
        let reader = Reader { assignment: Assignment::new("p", &self.rules, &languages, provided, starter) };
        files.iter_mut().for_each(|file| file.is_chosen = file.name() == chosen);
        reader.recognise(&mut files);
        reader.read(&files, &[]).unwrap()
    }

    /// The roles, then each tie: `=` for a version of the same work, and `!` for another program.
    #[track_caller]
    fn gives(&self, files: Files, expected: &str) {
        let Work { source, rivals } = self.read(files, "");
        let roles = source.reading.files[..files.len()].iter().map(|file| file.role.name().to_owned());
        let sign = |kind: RivalKind| if kind == RivalKind::Twin { "=" } else { "!" };
        let rivals =
            rivals.iter().map(|rival| format!("{}{}", sign(rival.kind), rival.source.path.display()));
        let doubt = matches!(source.kind, SourceKind::InDoubt(_)).then(|| "doubt".into());
        assert_eq!(Vec::from_iter(roles.chain(rivals).chain(doubt)).join(" "), expected);
    }
}

const SCRIPT: &str = "print(input())\n";
const ADD: &str = "def add(a, b):\n    return a + b\n";
const STUB: &str = "def add(a, b):\n    pass\n";

#[test]
fn a_name_excludes_nothing_and_ties_are_left_to_a_run() {
    let course = Course::default();
    course.gives(
        &[("hw.py", "import temp_old\nprint(1)"), ("temp_old.py", ADD), ("notes.pdf", "")],
        "judged judged data",
    );
    course.gives(&[("a.py", SCRIPT), ("b copy.py", "print(2)")], "judged passed_over !b copy.py");
    course.gives(
        &[("a.py", SCRIPT), ("b.py", SCRIPT), ("old/a.py", SCRIPT), ("v1/b.py", "print(2)")],
        "judged passed_over passed_over passed_over =b.py",
    );
    course.gives(&[("a.py", "print(2)"), ("main (1).py", SCRIPT)], "passed_over judged");
    course.gives(&[("hw.py", SCRIPT), ("try.py", "import hw\nprint(1)")], "judged judged");
    course.gives(
        &[("hw.py", "print(open('w.txt'), 'input.txt')"), ("w.txt", ""), ("input.txt", "")],
        "judged data own_test",
    );
    course.gives(&[("test_scores.py", "import util\nprint(1)")], "judged");
    let main = ("main.c", "void say(void);\nint main(void) { say(); }");
    course.gives(
        &[main, ("a.c", "void say(void) {}"), ("b.c", "void say() { ; }")],
        "judged judged passed_over =b.c",
    );
    assert_eq!(
        course.read(&[("a.py", SCRIPT), ("main.py", "print(2)")], "a.py").source.entry.unwrap(),
        "a.py"
    );
}

#[test]
fn a_starter_is_known_by_its_text_and_built_if_it_is_reached() {
    let course = Course { starter: &[("add.py", STUB)], ..Course::calls("add") };
    course
        .gives(&[("add.py", "def add(a, b): \r\n    pass\r\n\r\n"), ("temp_add.py", ADD)], "starter judged");
    course.gives(&[("add.py", STUB), ("mine.py", "def plus(): pass")], "starter passed_over");
    course.gives(&[("add.py", STUB)], "starter");
    let main = ("main.py", "import add\nprint(add.add(1, 2))");
    let course = Course { starter: &[main, ("add.py", STUB)], ..Course::default() };
    course.gives(&[main, ("add.py", STUB), ("add (1).py", ADD)], "starter starter judged");
    course.gives(&[main, ("add.py", STUB), ("mine.py", ADD)], "starter starter judged");
}

#[test]
fn a_driver_is_never_left_out_and_a_library_never_starts() {
    let course =
        Course { provided: &[("drive.py", "import adder\nprint(adder.add(1, 2))")], ..Course::default() };
    course.gives(&[("hw/adder-1.py", ADD), ("drive.py", "print(3)")], "judged provided");
    course.gives(&[("answers.py", "print(3)")], "passed_over");
    let course = Course {
        provided: &[("show.py", "import math\nif __name__ == '__main__': print(1)")],
        ..Course::default()
    };
    assert_eq!(course.read(&[("hw.py", SCRIPT)], "").source.entry.unwrap(), "hw.py");
    let course =
        Course { provided: &[("drive.cpp", "#include \"a.h\"\nint main() {}")], ..Course::default() };
    course.gives(&[("a.h", "")], "judged");
}

#[test]
fn a_suite_finds_its_modules_by_name_or_by_what_they_define() {
    let course = Course::suite(SuiteKind::Unittest, &[("add.py", "add"), ("item.py", "Item")]);
    let item = ("hw/item.py", "class Item: pass");
    course.gives(&[("hw/HW.py", ADD), item, ("hw/try.py", "print(1)")], "judged judged passed_over");
    course.gives(
        &[("hw/add.py", STUB), ("hw/add (2).py", ADD), item],
        "judged passed_over judged =hw/add (2).py",
    );
    let work = course.read(&[("hw/add.py", STUB), ("hw/add (2).py", ADD), item], "hw/add (2).py");
    assert!(
        work.rivals.is_empty()
            && work.source.files[0].name == "add.py"
            && work.source.files[0].path.ends_with("add (2).py")
    );
}

#[test]
fn a_library_is_no_driver_for_a_word_or_a_package() {
    for (library, own) in [
        (("kit.rb", "def total(xs)\n xs.sum\nend"), ("sum.rb", "require_relative 'kit'\nputs total([])")),
        (("kit.rb", "def total(xs)\n xs.sum\nend"), ("sum.rb", "puts 3")),
        (("kit.sh", "add(){ echo 3; }"), ("add.sh", ". ./kit.sh\nadd")),
        (("kit.sh", "add(){ echo 3; }"), ("mine.sh", "echo 3")),
        (("kit.py", "import numpy\nZ = numpy.zeros(1)\ndef read(): pass"), ("sum.py", SCRIPT)),
    ] {
        let course = Course { provided: &[library], ..Course::default() };
        assert_eq!(course.read(&[own], "").source.entry.unwrap(), own.0);
    }
    let course = Course { provided: &[("go.rb", "require_relative 'sum'\nputs sum")], ..Course::default() };
    assert_eq!(course.read(&[("sum.rb", "def sum = 3")], "").source.entry.unwrap(), "go.rb");
}

#[test]
fn what_is_loaded_or_linked_without_an_import_is_judged() {
    for files in [
        [("main.py", "import sys\nsys.path.append('lib')\nimport c"), ("lib/c.py", ADD)],
        [("main.py", "import importlib\nimportlib.import_module(f'ops.{x}')"), ("ops/plus.py", ADD)],
        [("main.js", "console.log(require(__dirname + '/calc'))"), ("calc.js", "exports.a = 1")],
        [("main.rs", "#[path = \"x/u.rs\"] mod c;\nfn main() {}"), ("x/u.rs", "")],
        [("main.c", "extern int x, y;\nint main() {}"), ("g.c", "int y = 0;")],
        [("main.c", "extern int (*tab[])(int);\nint main() {}"), ("g.c", "int (*tab[])(int) = {0};")],
        [("main.c", "int main() { add(); }"), ("g.c", "#define OP(n, o) int n() {}\nOP(add, +)\n")],
        [("main.cpp", "int main() {}"), ("g.cpp", "static struct R { R() {} } r;")],
    ] {
        Course::default().gives(&files, "judged judged");
    }
    let files = [("main.rb", "Dir['lib/*.rb'].each { require _1 }"), ("lib/maths.rb", "")];
    Course::default().gives(&files, "judged judged");
    let files = [("sum.sh", ". ./lib.sh"), ("lib.sh", "")];
    assert_eq!(Course::default().read(&files, "").source.reading.opened, ["lib.sh"]);
}

#[test]
fn a_draft_is_not_built_for_sharing_a_name() {
    for files in [
        [("main.c", "static int add() {}\nint main() { add(); }"), ("draft.c", "int add() {}")],
        [("main.cpp", "struct V { int size() {} };\nint main() {}"), ("draft.cpp", "int Q::size() {}")],
        [
            ("Main.java", "class Main { Stack s; public static void main(String[] a) {} }"),
            ("old/Stack.java", "package old; class Stack {}"),
        ],
    ] {
        Course::default().gives(&files, "judged passed_over");
    }
}

#[test]
fn a_suite_keeps_what_its_modules_import() {
    let course =
        Course { starter: &[("add.py", STUB)], ..Course::suite(SuiteKind::Unittest, &[("add.py", "add")]) };
    let (util, all) = (("util.py", "Z = 0"), "judged judged judged");
    course.gives(&[("add.py", "import test_utils"), ("test_utils.py", "import util"), util], all);
    course.gives(&[("add/__init__.py", "from .core import add"), ("add/core.py", ADD)], "judged judged");
    course.gives(&[("hw.py", &format!("import unittest, util\n{ADD}")), util], "judged judged");
    course.gives(&[("add.py", &format!("# Ann\n{STUB}")), ("final.py", ADD)], "judged passed_over =final.py");
}

#[test]
fn suffixes_come_off() {
    for name in ["a (1).b.py", "a(12).b.py", "a-1-2.b.py", "a copy 2.b.py", "a - Copy (2).b.py", "a.b-1.py"] {
        assert_eq!(without_suffix(&format!("x-1/{name}")), "x-1/a.b.py");
    }
    assert_eq!(["fall-2026.py", "-1.py"].map(without_suffix), ["fall-2026.py", "-1.py"]);
}

/// The score follows from the texts that are judged, so these must stay as they are, with nothing tied.
#[test]
fn what_people_add_to_their_work_changes_nothing_that_is_judged() {
    const JAVA_STUB: &str = "public class Add { static int add() { return 0; } }";
    let python_tests = [
        "import unittest, add\nunittest.main()",
        "from add import *\nprint(add(1, 2))",
        "import pytest\ndef add(a, b): return 3",
    ];
    let c_tests = ["#include \"add.h\"\nint main(void) { return add(); }", "int main(void) { return 1; }"];
    let java_tests = [
        "import org.junit.Test; class AddTest { Add a; }",
        "class AddTest { public static void main(String[] a) { Add.add(); } }",
    ];
    let (header, c_stub) = (("add.h", "int add(void);"), ("add.c", "int add(void) { return 0; }"));
    let (c_work, c_main) = (
        ("add.c", "int add(void) { return 3; }"),
        ("run.c", "#include \"add.h\"\nint main(void) { add(); }"),
    );
    let (c_starter, c_given) = ([header, c_stub, c_main], [header, c_main]);
    let kinds: [(Course, Files, &str, &[&str]); 7] = [
        (
            Course { starter: &[("add.py", "print('to do')")], ..Course::default() },
            &[("add.py", SCRIPT)],
            "test_add.py",
            &python_tests,
        ),
        (
            Course { starter: &[("add.py", STUB)], ..Course::calls("add") },
            &[("add.py", ADD)],
            "add_test.py",
            &python_tests,
        ),
        (
            Course {
                starter: &[("add.py", STUB)],
                ..Course::suite(SuiteKind::Pytest, &[("add.py", "add"), ("b.py", "B")])
            },
            &[("add.py", ADD), ("b.py", "B = 1")],
            "test_add.py",
            &python_tests,
        ),
        (
            Course {
                starter: &[("add.py", STUB)],
                provided: &[("go.py", "import add\nprint(add.add(1, 2))")],
                ..Course::default()
            },
            &[("add.py", ADD)],
            "tests.py",
            &python_tests,
        ),
        (
            Course { starter: &c_starter, ..Course::default() },
            &[header, c_work, c_main],
            "test_add.c",
            &c_tests,
        ),
        (
            Course { starter: &[c_stub], provided: &c_given, ..Course::default() },
            &[c_work],
            "test_add.c",
            &c_tests,
        ),
        (
            Course {
                starter: &[("Add.java", JAVA_STUB)],
                ..Course::suite(SuiteKind::Junit, &[("Add.java", "Add")])
            },
            &[("Add.java", "public class Add { static int add() { return 3; } }")],
            "AddTest.java",
            &java_tests,
        ),
    ];
    let mut random = ChaCha8Rng::seed_from_u64(18);
    for (course, work, test_name, tests) in kinds.iter().cycle().take(1200) {
        let judged = |files: Files| {
            let Work { source, rivals } = course.read(files, "");
            assert!(!matches!(source.kind, SourceKind::InDoubt(_)), "{files:?}");
            assert!(rivals.is_empty(), "{files:?}");
            let text = |name: &str| files.iter().find(|file| file.0 == name).unwrap().1.to_owned();
            let mut texts = Vec::from_iter(source.reading.judged().map(|file| text(&file.original.name)));
            texts.sort();
            texts
        };
        let mut pick = |choices: &[&'static str]| choices[random.random_range(0..choices.len())];
        let (wrapper, aside) =
            (pick(&["", "hw1/", "a.zip/final/"]), pick(&["starter/", "old/given/", "", "none"]));
        let mut files = Vec::new();
        for (name, text) in *work {
            let (stem, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
            files.push((format!("{wrapper}{stem}{}{rest}", pick(&["", "", " (1)", "-2", " copy"])), *text));
        }
        files.extend(
            course
                .starter
                .iter()
                .filter(|_| aside != "none")
                .map(|(name, text)| (format!("{wrapper}{aside}{name}"), *text)),
        );
        files.push((format!("{wrapper}{}{test_name}", pick(&["", "tests/"])), pick(tests)));
        files.push((pick(&["README.md", "notes.txt", "hw1/a.o", "input.txt", "report.pdf"]).into(), "add"));
        let mut seen = std::collections::HashSet::new();
        files.retain(|file| seen.insert(file.0.clone()));
        files.shuffle(&mut random);
        let files = Vec::from_iter(files.iter().map(|(name, text)| (name.as_str(), *text)));
        assert_eq!(judged(&files), judged(work), "{files:?}");
    }
}
