//! Each kind of assignment from `judge init --template` to its handout and its Gradescope zip.

use std::fs::{self, File};
use std::process::Command;

use serde_json::Value;

use crate::handout::{hand_out, same_feedback};
use crate::harness::{Ran, Space, has, repository};

/// What Gradescope gets for one file, from a zip that is far from its workspace.
fn autograde(unpacked: &Space, name: &str, content: String) -> Value {
    unpacked.write(&format!("submission/{name}"), content);
    let mut command = Command::new("bash");
    Ran::from(command.arg("source/run_autograder").current_dir(unpacked.path("")).output().unwrap()).exits(0);
    serde_json::from_str(&unpacked.read("results/results.json")).unwrap()
}

/// `solution` is the wrong one, which passes some cases, and `file` the name that a student gives it.
fn works(template: &str, solution: &str, file: &str, wrong_score: f64) {
    let teacher = Space::new();
    teacher.run(&["init", "--template", template]).exits(0);
    let folder = repository().join("templates").join(template);
    for entry in walkdir::WalkDir::new(&folder).into_iter().flatten().filter(|entry| entry.path().is_file()) {
        let name = entry.path().strip_prefix(&folder).unwrap().to_str().unwrap();
        assert_eq!(teacher.read(name), fs::read_to_string(entry.path()).unwrap());
    }
    teacher.run(&["init", "--template", template]).exits(2).says("already exists");
    teacher.run(&["run"]).exits(0);
    teacher.run(&["check"]).exits(0);

    let wrong = format!("solutions/{solution}");
    let student = hand_out(&teacher, "secret");
    let verdicts = same_feedback(&teacher, &student, &teacher.path(&wrong));
    assert!(verdicts.contains("AC") && verdicts.contains("WA"), "{verdicts}");
    let problem = solution.split('/').next().unwrap();
    student.write(&format!("solutions/{problem}/{file}"), student.read(&format!("starter/{file}")));
    student.judge().exits(1).gives(&[(file, "WA")]);

    // Compressing the judge itself is slow in a test build, and `grading` covers it.
    let judge = teacher.command(&[]).get_program().to_string_lossy().into_owned();
    teacher.write("judge", format!("#!/bin/sh\nexec '{judge}' \"$@\"\n"));
    teacher.run(&["autograder", "--binary", "judge"]).exits(0);
    let there = Space::new();
    zip::ZipArchive::new(File::open(teacher.path("autograder.zip")).unwrap())
        .unwrap()
        .extract(there.path("source"))
        .unwrap();
    let wrong = teacher.read(&wrong);
    drop(teacher);
    let failed = autograde(&there, file, wrong);
    assert_eq!(failed["score"], wrong_score, "{failed}");
    assert!(failed["tests"][1]["output"].as_str().unwrap().contains("hidden case 1"), "{failed}");
}

#[test]
fn dialog() {
    if has(&["python3"]) {
        works("dialog", "stairs/wrong.py", "stairs.py", 50.0);
    }
}

#[test]
fn io() {
    if has(&["python3"]) {
        works("io", "average/wrong.py", "average.py", 50.0);
    }
}

#[test]
fn functions() {
    if has(&["python3"]) {
        works("functions", "running_max/wrong.py", "running_max.py", 50.0);
    }
}

#[test]
fn class() {
    if has(&["python3"]) {
        works("class", "account/wrong.py", "account.py", 50.0);
    }
}

#[test]
fn unittest() {
    if has(&["python3"]) {
        works("unittest", "stack/wrong/stack.py", "stack.py", 50.0);
    }
}

#[test]
fn junit() {
    if has(&["javac"]) {
        works("junit", "account/wrong/Account.java", "Account.java", 80.0);
    }
}

#[test]
fn make() {
    if has(&["make", "cc"]) {
        works("make", "number/wrong/number.c", "number.c", 50.0);
    }
}

#[test]
fn notebook() {
    if has(&["python3"]) {
        works("notebook", "fares/wrong.ipynb", "fares.ipynb", 50.0);
    }
}

#[test]
fn sql() {
    if has(&["sqlite3"]) {
        works("sql", "spending/wrong.sql", "spending.sql", 80.0);
    }
}
