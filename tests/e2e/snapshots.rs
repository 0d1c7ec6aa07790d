//! All that people read, pinned. After a wanted change, run `INSTA_UPDATE=always cargo test snapshots`
//! and review the difference.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::harness::*;

const KINDS: [&str; 9] =
    ["json", "text", "html", "junit", "markdown", "gradescope", "csv", "canvas", "moodle"];

/// No compiler's or runtime's own words are in it, since those differ between versions.
const CONFIG: &str = r#"
[languages.toy]
extensions = "toy"
compile = ["sh", "-c", "! grep -n typo $0", "{main}"]
run = "sh {main}"

[problems.p]
time_limit = 5
expect = { "wrong.toy" = "WA", "broken.toy" = "CE" }
groups.open = { points = 40 }
groups.secret = { points = 60, hidden = true, requires = "open" }

[problems.talk]
time_limit = 5
interactor = { kind = "kattis", path = "ask.toy" }

[problems.ddr]
time_limit = 5
reference = "builtin:ddr"
"#;

const PROGRAMS: [(&str, &str); 5] = [
    ("right.toy", "cat"),
    ("wrong.toy", "tr a-z A-Z"),
    ("crash.toy", "echo '<b>oops</b> & \x1b[2J' >&2; exit 3"),
    ("broken.toy", "typo"),
    ("chatty.toy", "echo Enter:; cat"),
];

fn workspace() -> Space {
    let space = Space::new()
        .file("judge.toml", CONFIG)
        .case("open/1", "one\ntwo\n", "one\ntwo\n")
        .case("open/2", "12\n", "12\n")
        .case("secret/1", "three\n", "three\n")
        .file("ask.toy", "echo ping; read said; echo \"heard $said\" > feedback/judgemessage.txt; exit 43")
        .file("testdata/talk/1.in", "")
        .file("solutions/talk/rude.toy", "read asked; echo no")
        .file("testdata/ddr/1.in", "1 2 2 4 0\n")
        .file("solutions/ddr/zero.toy", "echo 0");
    PROGRAMS.iter().fold(space, |space, (name, text)| space.solution(name, text))
}

fn class() -> Space {
    let names = ["alfaann_1001", "bravobo_LATE_1002", "charliecy_1003", "deltadi_1004", "echoed_1005"];
    let roster = "Student,ID,SIS User ID,SIS Login ID,Section,p (77)\nPoints Possible,,,,,100\n\
        \"Alfa, Ann\",1001,,ann,A,\n\"Bravo, Bo\",1002,,bo,A,\n\"Charlie, Cy\",1003,,cy,B,\n\
        \"Delta, Di\",1004,,di,B,\n\"Echo, Ed\",1005,,ed,B,\n\"Foxtrot, Flo\",1006,,flo,B,\n=Golf,1007,,g,B,\n";
    let space = workspace().file("roster.csv", roster).file("in/golf_1007_9_essay.pdf", "%PDF");
    (names.iter().zip(PROGRAMS))
        .fold(space, |space, (who, (_, text))| space.file(&format!("in/{who}_9_p.toy"), text))
}

/// Puts fixed figures in place of all that was measured.
fn redact(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(redact),
        Value::Object(fields) => {
            // Which cases run warm depends on the sandbox level and on timing.
            fields.remove("warm");
            for (key, value) in fields {
                match key.as_str() {
                    "cpu_ms" | "wall_ms" if *value != 0.0 => *value = json!(12.0),
                    "memory_kib" if *value != 0 => *value = json!(2048),
                    "sandbox" => *value = json!("namespaces"),
                    "toolchains" => *value = serde_json::json!({}),
                    _ => redact(value),
                }
            }
        }
        _ => {}
    }
}

fn store_redacted(space: &Space, ran: &Ran) {
    let mut document = ran.document();
    redact(&mut document);
    space.write("redacted.json", document.to_string());
}

fn pin_reports(space: &Space, title: &str, document: &str, kinds: &[&str]) {
    for kind in kinds {
        let report = space.run(&["report", document, "--report", &format!("{kind}=-")]).exits(0).stdout;
        // The rest of the page is fixed text, which `page.rs` tries in a browser.
        let report = match report.split_once("type=\"application/json\">") {
            Some((_, data)) => data.split("</script>").next().unwrap(),
            None => &report,
        };
        assert_snapshot!(format!("{title}-{kind}"), report);
    }
}

fn transcript(space: &Space, command: &str) -> String {
    let ran = space.run(&Vec::from_iter(command.split_whitespace()));
    format!("$ judge {command}\n{}{}(exit {})\n\n", ran.stdout, ran.stderr, ran.code)
}

#[test]
fn reports_of_a_run() {
    let space = workspace();
    store_redacted(&space, &space.judge().exits(1));
    pin_reports(&space, "run", "redacted.json", &KINDS);
    let coloured = space.run(&["report", "redacted.json", "--color", "always"]).stdout;
    assert_snapshot!("run-colour", coloured.replace('\x1b', "^"));
}

#[test]
fn reports_and_feedback_of_a_class() {
    let space = class();
    assert_snapshot!("class-dry-run", transcript(&space, "grade in -p p --roster roster.csv --dry-run"));
    store_redacted(&space, &space.json(&["grade", "in", "-p", "p", "--roster", "roster.csv", "-o", "first"]));
    pin_reports(&space, "class", "redacted.json", &KINDS);
    space.run(&["report", "redacted.json", "--out", "out"]).exits(0);
    let files = walkdir::WalkDir::new(space.path("out/feedback")).min_depth(1).sort_by_file_name();
    let letter = |file: walkdir::DirEntry| {
        let text = std::fs::read_to_string(file.path()).unwrap();
        format!("##### {}\n{text}\n", file.file_name().display())
    };
    assert_snapshot!("class-feedback", files.into_iter().flatten().map(letter).collect::<String>());
}

#[test]
fn reports_of_version_1_documents() {
    let space = Space::new().copy("tests/formats/v1", "");
    for name in ["run", "class", "scale", "shard"] {
        pin_reports(&space, &format!("v1-{name}"), &format!("{name}.json"), &KINDS[1..]);
    }
}

#[test]
fn other_commands() {
    let space = workspace();
    store_redacted(&space, &space.json(&["run", "p"]));
    std::fs::rename(space.path("redacted.json"), space.path("old.json")).unwrap();
    space.write("solutions/p/right.toy", "head -n 1");
    store_redacted(&space, &space.json(&["run", "p"]));
    let commands = [
        "list",
        "compare old.json redacted.json",
        "compare old.json redacted.json --report markdown=-",
        "stress ddr -s zero.toy --runs 9",
        "check ddr",
        "gen ddr --count 2",
        "init new",
    ];
    assert_snapshot!("commands", commands.map(|command| transcript(&space, command)).concat());
}

#[test]
fn help() {
    let space = Space::new();
    let top = space.run(&["--help"]).stdout;
    let listed =
        top.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands =
        listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    let pages = commands.filter(|name| *name != "help").map(|name| {
        let page = transcript(&space, &format!("{name} --help"));
        let (own, common) = page.split_once("Common options:").unwrap();
        // The common options are the same on every page.
        format!("{own}{}", common.find("\nExample").map_or("", |at| &common[at..]))
    });
    assert_snapshot!("help", [top.clone()].into_iter().chain(pages).collect::<String>());
}

#[test]
fn mistakes_in_the_configuration() {
    let mistakes = [
        "time_limt = 2",
        "time_limit = 'fast'",
        "memory_limit = 256",
        "reference = “builtin:ddr”",
        "reference = 'model\\a.py'",
        "checker = { kind = 'lines', tolerance = 0.1 }",
        "expect = { greedy.py = 'WA' }",
        "groups.smal.points = 10",
        "[languages.pyhton]\ntime_factor = 2",
        "starter = [\n  'given.c',\n  'more.c',\n]",
    ];
    let tried = mistakes.map(|mistake| {
        transcript(&Space::new().case("small/1", "", "").solution("cat", ECHO_SH).config(mistake), "run")
    });
    assert_snapshot!("configuration-errors", tried.concat());
}

#[test]
fn mistakes_in_commands_and_files() {
    let space = class()
        .file("testdata/lonely/1.ans", "")
        .file("testdata/bare/1.in", "")
        .file("solutions/bare/cat", ECHO_SH)
        .file("bad.csv", "name,id\nAnn,1\nBo,1\n")
        .file("empty/.keep", "")
        .file("package/problem.yaml", "limits:\n  memroy: 5\n");
    let commands = [
        "-C empty run",
        "run pp",
        "run lonely",
        "run bare",
        "run p --case nothing",
        "run p --solution absent.py",
        "run p --report pdf=a.pdf",
        "run p --shard 3/2",
        "run --package package",
        "run --package empty",
        "grade absent.zip -p p --out out",
        "grade empty -p p --out out",
        "grade in -p p --roster bad.csv --out out",
        "stress p -s right.toy",
        "solve p",
        "report roster.csv",
        "merge absent.json",
        "init",
    ];
    assert_snapshot!("command-errors", commands.map(|command| transcript(&space, command)).concat());
}
