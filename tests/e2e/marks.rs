//! The teacher's own marks, lateness, and warnings about a whole class.

use crate::harness::*;

const GRADE: [&str; 4] = ["grade", "in", "--out", "out"];

fn class() -> Space {
    let names = ["ann_101", "bo_LATE_102", "cy_LATE_103", "di_104", "ed_105", "flo_LATE_106"];
    let space = Space::echo().file("judge.toml", "[grade]\nmarks = 'marks.csv'\nlate = '10%/day'\n");
    names.iter().fold(space, |space, name| space.file(&format!("in/{name}_9_p"), ECHO_SH))
}

#[test]
fn a_total_is_the_sum_of_its_parts() {
    let marks = "ID;Student;Style /20;Adjust;Days late;Extension;Override;Comment\r\n\
        101;;17,5;-2;;;;Neat work\r\n;bo;20;;3;1;;\r\n103;;20;;;;;\r\n104;;;;;;55;\r\n105;;;;;;;\r\n106;;0;;30;;;\r\n";
    let space = class().file("marks.csv", marks);
    space.run(&GRADE).exits(0).says("days are missing").says("Waiting to be marked: 1 student.");
    assert_eq!(
        columns(&space.read("out/gradebook.csv"), &["total", "automatic"]),
        ["115.5|100", "96|100", "|100", "55|100", "|100", "0|100"]
    );
    assert!(space.read("out/feedback/ann_101.txt").contains("115.5 / 120\n  Automatic tests: 100 / 100\n  Style: 17.5 / 20\n  Adjustment: -2\nComment: Neat work\n"));
    assert!(
        space
            .read("out/feedback/bo_102.txt")
            .contains("Late penalty: -24 (3 days late, less an extension of 1 day")
    );
    assert_eq!(space.read("marks.csv"), marks);
    space.run(&[&GRADE[..], &["--strict", "--late", "50%/day"]].concat()).exits(1).says("bo (102): 96 -> 0");
    space.run(&["report", "out", "--out", "again"]).exits(0);
    assert_eq!(space.read("again/gradebook.csv"), space.read("out/gradebook.csv"));
}

#[test]
fn a_mistake_in_the_marks_names_its_line() {
    let space = class();
    for (marks, complaint) in [
        ("id,adjust\n101,1\n999,1", "marks.csv:3: there is no student `999`"),
        ("id,adjsut\n101,1", "marks.csv:1: unknown column `adjsut`; did you mean `adjust`?"),
        ("id,Style /5\n101,6", "marks.csv:2: `6` under `Style /5` is more than 5"),
        ("id,adjust\n101,lots", "is not a number"),
        ("id,student\n101,bo", "is that of ann"),
        ("id,adjust\n101,1\n101,2", "has marks on line 2 too"),
        ("id,adjust,comment\n101,7,5", "may be one number"),
    ] {
        space.write("marks.csv", marks);
        space.run(&GRADE).exits(2).says(complaint);
    }
    space.write("judge.toml", "[grade]\nlate = '10'");
    space.run(&GRADE).exits(2).says("judge.toml:2:8: `10` could be charged");
    assert!(!space.path("out").exists());
}

#[test]
fn what_looks_wrong_with_a_whole_class_is_said() {
    let space = Space::echo()
        .file("in/ann", ECHO_SH)
        .file("in/bo", ECHO_SH)
        .file("roster.csv", "name\nann\nbo\ncy\ndi\ned");
    let warnings = |extra: &[&str], code| {
        space.json(&[&GRADE[..], &["--strict"], extra].concat()).exits(code).document()["class"]["warnings"]
            .to_string()
    };
    assert_eq!(warnings(&[], 0), "[]");
    assert!(warnings(&["--roster", "roster.csv"], 1).contains("3 of 5 students have no submission"));
    space.write("testdata/p/2.in", "a");
    space.write("testdata/p/2.ans", "typo");
    assert!(warnings(&[], 1).contains("nobody passes 2"));
    space.write("testdata/p/1.ans", "typo");
    assert!(warnings(&[], 1).contains("all 2 submissions score 0"));
}

#[test]
fn late_policies_set_what_a_day_costs() {
    let marks = "id,days_late,adjust\n102,1.5,-20\n103,9,\n106,0,\n";
    let space = class().file("marks.csv", marks);
    let late = |extra: &[&str]| {
        space.run(&[&GRADE[..], extra].concat()).exits(0);
        columns(&space.read("out/gradebook.csv"), &["total"])[1..3].join(" ")
    };
    assert_eq!(late(&[]), "60 10");
    assert_eq!(late(&["--late-cap", "50%"]), "60 50");
    assert!(space.read("out/feedback/cy_103.txt").contains("at 10% a day, and at most 50%"));
    assert_eq!(late(&["--late-of", "earned"]), "64 10");
    for (flag, value) in
        [("--late-cap", "50"), ("--late-of", "all"), ("--grace", "15M"), ("--late", "1,500%")]
    {
        space.run(&[&GRADE[..], &[flag, value]].concat()).exits(2).says(value);
    }
    space.write("marks.csv", "id,adjust\n101,\"10,500\"\n");
    space.run(&GRADE).exits(2).says("marks.csv:2: `10,500` under `adjust` could be a decimal or thousands");
}

#[test]
fn a_day_ends_at_the_time_of_the_deadline_when_the_clocks_change() {
    // Clocks in New York go back on 1 November 2026.
    let times =
        ["11-01 00:10:00 -0400", "11-01 00:20:00 -0400", "11-01 23:30:00 -0500", "11-02 00:05:00 -0500"];
    let (mut space, mut listing) = (Space::echo(), String::new());
    for (number, time) in times.iter().enumerate() {
        space = space.file(&format!("in/submission_{number}/p"), ECHO_SH);
        listing += &format!(
            "submission_{number}:\n  :submitters:\n  - :name: s{number}\n    :sid: '10{number}'\n  :created_at: 2026-{time}\n"
        );
    }
    space.write("in/submission_metadata.yml", listing);
    let policy = ["--late", "10%/day", "--grace", "15m", "--due", "2026-10-31 23:59[America/New_York]"];
    space.run(&[&GRADE[..], &policy].concat()).exits(0);
    assert_eq!(columns(&space.read("out/gradebook.csv"), &["total"]), ["100", "90", "90", "80"]);
    assert!(space.read("out/feedback/s0_100.txt").contains("late by 10 minutes, within the grace period"));

    let due = |due: &str| space.run(&[&GRADE[..], &["--late", "10%/day", "--strict", "--due", due]].concat());
    due("2025-10-31").exits(1).says("all 4 submissions are over a day late; check the deadline");
    assert!(space.read("out/feedback/s0_100.txt").contains("a total stops at 0"));
    due("2026-10-31 23:59+02:00[America/New_York]").exits(2).says("an offset that its zone does not have");
    due("2026-10-31 23:59-04:00[America/New_York]").exits(0);
}

#[test]
fn moodle_knows_each_students_due_date() {
    let heading = "Identifier,Full name,Email address,Status,Allow submissions from,Due date,Cut-off date,Grade,\
        Maximum Grade,Grade can be changed,Last modified (submission),Last modified (grade)\n";
    let (mut space, mut worksheet) = (Space::echo(), String::from(heading));
    for (id, name, due) in [(1, "Ann", "Friday, 9"), (2, "Bo", "Monday, 5")] {
        space = space.file(&format!("in/{name} Sample_{id}_assignsubmission_file/p"), ECHO_SH);
        worksheet += &format!(
            "Participant {id},{name} Sample,{name}@example.org,Submitted for grading,-,\"{due} October 2026, 11:59 PM\",-,,\
             100.00,Yes,\"Wednesday, 7 October 2026, 9:00 AM\",-\n"
        );
    }
    space.write("sheet.csv", worksheet);
    space.run(&[&GRADE[..], &["--roster=sheet.csv", "--late=10%/day", "--due=2026-10-05"]].concat()).exits(0);
    assert_eq!(columns(&space.read("out/gradebook.csv"), &["total"]), ["100", "80"]);
}

#[test]
fn a_bonus_is_earned_and_is_no_part_of_the_points_possible() {
    let space = Space::echo()
        .case("extra/1", "more\n", "more\n")
        .config("groups.extra = { points = 10, bonus = true }")
        .file("in/ann", ECHO_SH)
        .file("in/bo", "#!/bin/sh\necho hello\n")
        .file("in/cy", ECHO_SH)
        .file("marks.csv", "student,days_late\ncy,1\n");
    space.run(&[&GRADE[..], &["--marks=marks.csv", "--late=10%/day"]].concat()).exits(0);
    assert_eq!(columns(&space.read("out/gradebook.csv"), &["total"]), ["110", "100", "100"]);
    assert!(space.read("out/feedback/ann.txt").contains("110 / 100"));
    space.config("groups.extra.bonus = true").run(&GRADE).exits(2).says("give it `points`");
}
