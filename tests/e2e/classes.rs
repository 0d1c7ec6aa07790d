//! Seeded classes in every layout: each number that is written is that person's own.

use std::collections::HashSet;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::harness::*;

const NAMES: [(&str, &str); 8] = [
    ("Zoë", "Exämple"),
    ("Ann", "O'Sample"),
    ("Bo", "de_la_Test"),
    ("Cy", "Dummy 3"),
    ("예시", "김"),
    ("Di-Di", "Mock-Up"),
    ("Ed", "Late"),
    ("Flo", "Specimen"),
];
/// How many of the ten cases an attempt passes that a later one replaced. No other work passes so many.
const REPLACED: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Canvas,
    CanvasGroups,
    CanvasQuiz,
    CanvasAnonymous,
    Moodle,
    MoodleGroups,
    Blackboard,
    D2l,
    Gradescope,
    Folders,
    Files,
    Sections,
}
use Shape::*;

#[derive(Debug)]
struct Person {
    first: &'static str,
    last: &'static str,
    /// The LMS's number. A team's is that of someone outside it, as may happen in Moodle.
    number: usize,
    login: String,
    team: Option<usize>,
    /// Different for each piece of work, and 0 for none.
    passes: usize,
    is_listed: bool,
}

impl Person {
    fn name(&self) -> String {
        format!("{} {}", self.first, self.last)
    }

    fn email(&self) -> String {
        format!("{}@school.example", self.login)
    }
}

/// Eight people, of whom one hands in nothing. Two may be namesakes, and one may be missing from the roster.
fn people(shape: Shape, random: &mut ChaCha8Rng) -> Vec<Person> {
    let (mut names, mut passes) = (NAMES, Vec::from_iter(0..NAMES.len()));
    names.shuffle(random);
    passes.shuffle(random);
    if random.random() {
        names[random.random_range(1..NAMES.len())] = names[0];
    }
    let stranger = random.random_range(0..2 * NAMES.len());
    let mut people = Vec::from_iter(names.into_iter().enumerate().map(|(at, (first, last))| Person {
        first,
        last,
        number: 4100 + at,
        login: format!("{}{at}", ["kx", "m_q", "r.t"][random.random_range(0..3)]),
        team: None,
        passes: passes[at],
        is_listed: at != stranger,
    }));
    if matches!(shape, CanvasGroups | MoodleGroups | Gradescope) {
        for at in [0, 2] {
            for member in [at, at + 1] {
                (people[member].team, people[member].passes) = (Some(4105 + at), 8 + at / 2);
            }
        }
    }
    people
}

fn script(passes: usize) -> String {
    format!("read n\n[ $n -gt {passes} ] || echo $n\n")
}

fn download(shape: Shape, people: &[Person], random: &mut ChaCha8Rng) -> Vec<u8> {
    let (mut files, mut teams, mut metadata) = (Vec::new(), HashSet::new(), String::new());
    for who in people.iter().filter(|who| who.passes > 0) {
        if who.team.is_some_and(|team| !teams.insert(team)) {
            continue;
        }
        let Person { number, login, .. } = who;
        let (name, late) = (who.name(), ["", "_LATE"][random.random_range(0..2)]);
        let word = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric() && c != '_', "");
        let (last, first) = (word(who.last), word(who.first));
        let attempt = |nth: usize| {
            let (upload, again) = (number * 100 + nth, ["", "-1"][nth]);
            match (shape, who.team) {
                (CanvasGroups, Some(team)) => {
                    format!("team_{}{late}_{number}_{upload}_main{again}.sh", team % 10)
                }
                (Canvas | CanvasGroups, _) => format!("{last}{first}{late}_{number}_{upload}_main{again}.sh"),
                (CanvasQuiz, _) => format!("{last}_{first}{number}_question_77_{upload}_main{again}.sh"),
                (CanvasAnonymous, _) => format!("anon_x{number}_{upload}_main{again}.sh"),
                (MoodleGroups, Some(team)) => format!("Team {team}_{team}_assignsubmission_file/main.sh"),
                (Moodle | MoodleGroups, _) => {
                    format!(
                        "{}_{number}_assignsubmission_file/main.sh",
                        name.replace('_', " ").replace('\'', "")
                    )
                }
                (Blackboard, _) => format!("Lab_1_{login}_attempt_2026-10-0{}-09-00-00_main.sh", nth + 1),
                // As text, the later date sorts first.
                (D2l, _) => format!("{number}-55 - {name} - Oct {}, 2026 900 AM/main.sh", nth + 9),
                (Gradescope, _) => format!("assignment_1_export/submission_{number}/main.sh"),
                (Folders, _) => format!("{login}/main.sh"),
                (Files, _) => format!("{login}.sh"),
                (Sections, _) => format!("Section {}/{login}/main.sh", number % 2 + 1),
            }
        };
        if attempt(0) != attempt(1) && random.random() {
            files.push((attempt(0), script(REPLACED)));
            files.push((attempt(1), script(who.passes)));
        } else {
            files.push((attempt(0), script(who.passes)));
        }
        metadata += &format!("submission_{number}:\n  :submitters:\n");
        for member in people
            .iter()
            .filter(|other| other.team.or(Some(other.number * 2)) == who.team.or(Some(number * 2)))
        {
            let (name, id, email) = (member.name(), member.number, member.email());
            metadata += &format!("  - :name: {name}\n    :sid: '{id}'\n    :email: {email}\n");
        }
    }
    if shape == Gradescope {
        files.push(("assignment_1_export/submission_metadata.yml".into(), metadata));
    }
    files.shuffle(random);
    zip(&Vec::from_iter(files.iter().map(|(name, content)| (name.as_str(), content))))
}

/// The LMS's own list where there is one, in its usual form or its other.
fn roster(shape: Shape, people: &[Person], is_usual: bool) -> String {
    let rows = |heading: &str, row: &dyn Fn(&Person) -> String| {
        let rows = people.iter().filter(|who| who.is_listed).map(row);
        Vec::from_iter([heading.to_owned()].into_iter().chain(rows)).join("\n")
    };
    let worksheet = |heading: &str, word: &str, maximum: &str| {
        rows(heading, &|who| {
            let team = who.team.map(|team| format!("Team {team}")).unwrap_or_default();
            format!("{word}{},{},{},,{team},,{maximum},-", who.number, who.name(), who.email())
        })
    };
    match shape {
        Canvas | CanvasGroups | CanvasQuiz | CanvasAnonymous => {
            let (names, gap, joint) =
                if is_usual { ("Student", "", ", ") } else { ("LastName,FirstName", ",", "\",\"") };
            let heading =
                format!("{names},ID,SIS User ID,SIS Login ID,Section,p (9)\nPoints Possible{gap},,,,,100");
            rows(&heading, &|who| {
                format!("\"{}{joint}{}\",{},,{},A,", who.last, who.first, who.number, who.login)
            })
        }
        Moodle | MoodleGroups if is_usual => worksheet(
            "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Last modified (grade)",
            "Participant ",
            "100.00",
        ),
        Moodle | MoodleGroups => worksheet(
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)",
            "Teilnehmer/in",
            "\"100,00\"",
        ),
        _ if is_usual => {
            rows("name,id,email", &|who| format!("{},{},{}", who.name(), who.login, who.email()))
        }
        _ => rows("Last name;First name;Email", &|who| format!("{};{};{}", who.last, who.first, who.email())),
    }
}

/// Checks each number in a file, and returns how many there are for work that was handed in.
fn check(csv: &str, shape: Shape, people: &[Person], is_import: bool, context: &str) -> usize {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let is_grade = |heading: &str| {
        ["total", "Grade", "Bewertung", "p (9)"].contains(&heading) || (is_import && heading == "p")
    };
    let column = reader.headers().unwrap().iter().position(is_grade).expect(context);
    let mut numbers = 0;
    for row in reader.records().map(Result::unwrap) {
        if row[column].is_empty() || &row[0] == "Points Possible" {
            continue;
        }
        let has = |text: &str| row.iter().any(|cell| cell == text);
        let has_number = |number: usize| row.iter().take(3).any(|cell| cell.ends_with(&number.to_string()));
        let by_id = |who: &&Person| has(&who.login) || has(&who.email()) || has_number(who.number);
        // A team's row goes by its name. Without the worksheet its number misleads Moodle, and the judge warns.
        let by_team = |who: &&Person| who.team.is_some_and(|team| has(&format!("Team {team}")));
        let by_name = |who: &&Person| has(&who.name());
        let is_a_team = shape == MoodleGroups && row.iter().take(2).any(|cell| cell.starts_with("Team "));
        let owner = people.iter().filter(|_| is_a_team).find(by_team).or(people.iter().find(by_id));
        let owner = owner
            .or(people.iter().find(by_name))
            .unwrap_or_else(|| panic!("{row:?} is nobody's in {context}\n{csv}"));
        let number: f64 = row[column].replace(',', ".").parse().unwrap();
        assert_eq!(number, owner.passes as f64 * 10.0, "{row:?} for {owner:?} in {context}\n{csv}");
        numbers += usize::from(owner.passes > 0);
    }
    numbers
}

#[test]
fn each_number_is_the_true_one_or_blank() {
    let groups = String::from_iter((1..=10).map(|case| format!("groups.g{case}.points = 10\n")));
    let space =
        Space::new().config(&format!("{groups}[languages.sh]\nextensions = ['sh']\nrun = 'sh {{main}}'"));
    let space =
        (1..=10).fold(space, |space, n| space.case(&format!("g{n}/1"), &format!("{n}\n"), &format!("{n}\n")));
    let shapes = [
        Canvas,
        CanvasGroups,
        CanvasQuiz,
        CanvasAnonymous,
        Moodle,
        MoodleGroups,
        Blackboard,
        D2l,
        Gradescope,
        Folders,
        Files,
        Sections,
    ];
    for shape in shapes {
        let (mut submitted, mut graded, mut imported) = (0, 0, 0);
        for round in 0..9 {
            let mut random = ChaCha8Rng::seed_from_u64(shape as u64 * 100 + round);
            let (people, out, has_roster) =
                (people(shape, &mut random), format!("{shape:?}{round}"), round > 0);
            space.write("class.zip", download(shape, &people, &mut random));
            space.write("roster.csv", roster(shape, &people, round % 2 == 1));
            let mut arguments = vec!["grade", "class.zip", "--out", &out];
            arguments.extend(["--roster", "roster.csv"].iter().filter(|_| has_roster));
            // With no roster, a section looks like a student's folder.
            arguments.extend(["--layout", "sections"].iter().filter(|_| shape == Sections && !has_roster));
            let ran = space.run(&arguments);
            let context = format!("{out}\n{}{}", ran.stdout, ran.stderr);
            submitted += people.iter().filter(|who| who.passes > 0).count();
            if ran.code == 2 {
                assert!(!space.path(&out).join("gradebook.csv").exists(), "{context}");
                continue;
            }
            let ran = ran.exits(0);
            if shape == MoodleGroups && !has_roster {
                ran.says("if these are groups");
            }
            let numbers = |file: &str| {
                check(
                    &space.read(&format!("{out}/{file}.csv")),
                    shape,
                    &people,
                    file != "gradebook",
                    &context,
                )
            };
            graded += numbers("gradebook");
            let [canvas, moodle] = ["canvas", "moodle"].map(numbers);
            imported += if matches!(shape, Moodle | MoodleGroups) { moodle } else { canvas };
        }
        println!("{shape:?}: {submitted} submitted, {graded} graded, {imported} imported");
        assert!(graded * 3 > submitted * 2, "{shape:?}");
        // Anonymous work has no known owner to import it for.
        assert!(if shape == CanvasAnonymous { imported == 0 } else { imported * 2 > submitted }, "{shape:?}");
    }
}
