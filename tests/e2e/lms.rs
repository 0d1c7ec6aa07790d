//! Each LMS's own forms, there and back.

use crate::harness::*;

const WRONG: &str = "#!/bin/sh\necho no\n";
const GRADE: [&str; 6] = ["grade", "in", "--out", "out", "--roster", "roster.csv"];
const EXPORT: &str = "Student,ID,SIS User ID,SIS Login ID,Section,Lab 1.1 (70),Lab 11 (71)\nPoints Possible,,,,,100.00,20.00\n\
    \"Alfa, Ann\",1001,s1,ann,A,,\n\"Bravo, Bo\",1002,s2,bo,A,85.00,\n\"Charlie, Cy\",1003,s3,cy,A,EX,\n\"Delta, Di\",1004,s4,di,A,,\n";

fn class(roster: &str, files: &[(&str, &str)]) -> Space {
    files.iter().fold(Space::echo().file("roster.csv", roster), |space, (name, text)| {
        space.file(&format!("in/{name}"), text)
    })
}

fn grade(space: &Space, extra: &[&str]) -> Ran {
    space.run(&[&GRADE, extra].concat())
}

fn totals(space: &Space) -> Vec<String> {
    columns(&space.read("out/gradebook.csv"), &["student", "total"])
}

fn zipped(space: &Space) -> Vec<String> {
    let archive = zip::ZipArchive::new(std::fs::File::open(space.path("out/feedback.zip")).unwrap()).unwrap();
    archive.file_names().map(|name| name.unwrap().into()).collect()
}

#[test]
fn the_canvas_import_changes_only_what_was_graded() {
    let space = class(EXPORT, &[("alfaann_1001_5001_p", ECHO_SH)]);
    grade(&space, &["--assignment", "lab 1.1"]).exits(0);
    assert_eq!(
        columns(&space.read("out/canvas.csv"), &["ID", "Lab 1.1 (70)"]),
        ["|100", "1001|100", "1004|0"]
    );
    assert_eq!(totals(&space), ["Alfa, Ann|100", "Bravo, Bo|0", "Charlie, Cy|", "Delta, Di|0"]);
    assert_eq!(zipped(&space), ["alfaann_1001_5001_feedback.txt"]);
    grade(&space, &["--assignment", "Lab 11", "--strict"]).exits(1).says("out of 20 in Canvas");
    grade(&space, &["--assignment", "Lab 11", "--rescale"]).exits(0);
    assert_eq!(columns(&space.read("out/canvas.csv"), &["Lab 11 (71)"]), ["20", "20", "0", "0", "0"]);
    grade(&space, &["--assignment", "Lab-11"]).exits(2).says("`Lab 1.1 (70)`, `Lab 11 (71)`");
    grade(&space, &["--rescale"]).exits(2).says("needs the LMS's maximum");
}

#[test]
fn nobody_gets_0_while_a_submission_may_be_theirs() {
    for name in ["teamred_1001_5001_p", "anon_k3Xq9_5001_p", "stranger_1999_5001_p"] {
        let space = class(EXPORT, &[(name, ECHO_SH)]);
        grade(&space, &["--strict"]).exits(1);
        assert!(
            !totals(&space).iter().any(|row| row.ends_with("|0"))
                && !space.read("out/canvas.csv").contains(",0\n"),
            "{name}"
        );
    }
    let space = class("name\nAnn\nBo\nCy\nTotal\n```\n", &[("ann/p", ECHO_SH), ("bo.pdf", "")]);
    grade(&space, &[]).exits(0).says("`bo.pdf` may be theirs");
    assert_eq!(totals(&space), ["Ann|100", "Bo|", "Cy|0"]);
}

#[test]
fn a_moodle_worksheet_in_another_language_with_groups() {
    let worksheet = "Kennung,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Zuletzt geändert (Bewertung),Feedback\n\
        Teilnehmer/in7,Ann Alfa,Abgegeben,Rot_1,,\"7,50\",-,alt\nTeilnehmer/in8,Bo Bravo,Abgegeben - 2 Stunden zu spät,Blau,,\"7,50\",-,\n\
        Teilnehmer/in9,Cy Charlie,Abgegeben,Rot_1,,\"7,50\",-,\n";
    let space = class(
        worksheet,
        &[("Rot 1_8_assignsubmission_file/p", ECHO_SH), ("Blau_7_assignsubmission_file/p", WRONG)],
    );
    assert!(!grade(&space, &["--rescale", "--strict"]).exits(0).stderr.contains("skip those rows"));
    assert_eq!(
        columns(&space.read("out/moodle.csv"), &["Kennung", "Bewertung"]),
        ["Teilnehmer/in7|7,5", "Teilnehmer/in8|0", "Teilnehmer/in9|7,5"]
    );
    assert_eq!(zipped(&space)[2], "Cy Charlie_9_assignsubmission_file_feedback.txt");
    grade(&space, &["--late", "5%/day"]).exits(0).says("the days are missing").says("skip those rows");
    assert_eq!(totals(&space), ["Ann Alfa|100", "Bo Bravo|", "Cy Charlie|100"]);
}

#[test]
fn lateness_comes_from_each_download_that_has_times() {
    let yaml = "submission_1:\n  :submitters:\n  - :name: Ann\n  :created_at: 2026-10-06 21:30:00.000000000 -07:00\n";
    let worksheet = "Identifier,Full name,Status,Grade\nParticipant 1,Ann,Submitted for grading - 1 day 2 hours late - Graded,\n";
    let downloads: [(&str, &[(&str, &str)]); 4] = [
        (
            "name\nAnn",
            &[("1-9 - Ann - Sep 30, 2026 900 AM/p", WRONG), ("1-9 - Ann - Oct 7, 2026 1201 AM/p", ECHO_SH)],
        ),
        ("name\nAnn", &[("HW_ann_attempt_2026-10-07-00-00-00_p", ECHO_SH)]),
        ("name\nAnn", &[("submission_1/p", ECHO_SH), ("submission_metadata.yml", yaml)]),
        (worksheet, &[("Ann_1_assignsubmission_file/p", ECHO_SH)]),
    ];
    for (roster, files) in downloads {
        let space = class(roster, files);
        grade(&space, &["--late", "10%/day", "--due", "2026-10-05 23:59 -04:00"]).exits(0);
        assert_eq!(totals(&space), ["Ann|80"], "{files:?}");
    }
    grade(&class("name\nAnn", downloads[1].1), &["--late", "10%/day"]).exits(2).says("pass --due");
}

#[test]
fn two_readings_are_named_and_never_chosen_between() {
    let space =
        class("", &[("a/ann/p", ECHO_SH), ("a/bo/p", WRONG), ("b/cy/p", ECHO_SH), ("b/di/p", ECHO_SH)]);
    space.run(&GRADE[..4]).exits(2).says("--layout sections or --layout folders");
    space.run(&[&GRADE[..4], &["--layout", "sections"]].concat()).exits(0).says("a folder for each section");
    assert_eq!(
        columns(&space.read("out/gradebook.csv"), &["id", "section", "total"]),
        ["ann|a|100", "bo|a|0", "cy|b|100", "di|b|100"]
    );
    let space = class("", &[("hw_1_20231_main", ECHO_SH), ("hw_1_20232_main", WRONG)]);
    space.run(&GRADE[..4]).exits(2).says("--layout canvas or --layout files");
    space.run(&[&GRADE[..4], &["--layout", "files"]].concat()).exits(0).says("2 students");
}

#[test]
fn a_class_of_one_an_old_output_and_an_environment() {
    let space =
        class("", &[("ann/solver.sh", "source \"$(dirname $0)/helper.sh\"\n"), ("ann/helper.sh", "cat\n")]);
    space.run(&["grade", "in", "--out", "in/old"]).exits(0);
    space.write("in/ann/cs101/pyvenv.cfg", "");
    space.write("in/ann/cs101/lib/site.py", "");
    space.run(&GRADE[..4]).exits(0).says("`old/` holds earlier grades");
    assert_eq!(totals(&space), ["ann|100"]);
}

#[test]
fn folders_that_look_alike_stay_apart() {
    let space = class("", &[("Jos\u{e9}/p", ECHO_SH), ("Jose\u{301}/p", WRONG)]);
    space.run(&GRADE[..4]).exits(0).says("2 students").says("nearly the same id");
}

#[test]
fn a_refused_run_and_a_new_one_both_keep_the_teachers_work() {
    let space = class("", &[("ann", ECHO_SH), ("bo", WRONG)]).file("other/a.pdf", "");
    space.run(&GRADE[..4]).exits(0);
    let gradebook = space.read("out/gradebook.csv");
    ["ann", "bo"].iter().for_each(|name| space.write(&format!("out/feedback/{name}.txt"), "my words"));
    space.run(&["grade", "other", "--out", "out"]).exits(2).says("nothing usable");
    assert_eq!(space.read("out/gradebook.csv"), gradebook);
    space.write("in/bo", ECHO_SH);
    space.run(&GRADE[..4]).exits(0).says("1 feedback file that you edited");
    assert_eq!(
        ["feedback/ann.txt", "feedback-edited/bo.txt"].map(|name| space.read(&format!("out/{name}"))),
        ["my words"; 2]
    );
    assert!(space.read("out/feedback/bo.txt").contains("Total: 100"));
    space.run(&[&GRADE[..4], &["--marks", "out/gradebook.csv"]].concat()).exits(2).says("would replace");
}
