//! Reports for CI, and what the judge says of itself to other tools.

use std::process::Command;

use serde_json::Value;

use crate::harness::*;

const HOSTILE: &str = "#!/bin/sh\nprintf '\\377\\033[2J\\000]]><a \"&\\357\\277\\277```\\n::error::x\\n##[error]y\\r::add-mask::z\\n' | tee /dev/stderr\n";

fn mixed() -> Space {
    let space = Space::echo().case("a<b", "x", "x").config("expect = { wrong = 'WA', lucky = 'WA' }");
    space
        .solution("ho|stile,\n::x", HOSTILE)
        .solution("right", ECHO_SH)
        .solution("lucky", ECHO_SH)
        .solution("wrong", "#!/bin/sh\necho no")
}

#[test]
fn junit_is_well_formed_and_fails_only_surprises() {
    let xml = mixed().solution("bad.rs", "fn <").run(&["run", "--report", "junit=-"]).exits(1).stdout;
    let report = roxmltree::Document::parse(&xml).unwrap();
    let failures = report.descendants().filter(|node| node.has_tag_name("failure"));
    let failed: Vec<_> =
        failures.map(|node| node.parent().unwrap().attribute("classname").unwrap()).collect();
    assert_eq!(failed, ["p.bad_rs", "p.ho|stile,\\n\\::x", "p.ho|stile,\\n\\::x", "p.lucky"]);
    assert_eq!(report.root_element().attribute("failures"), Some("4"));
}

#[test]
fn junit_keeps_words_apart_that_a_tab_separates() {
    let space = Space::echo().solution("tab", "#!/bin/sh\nprintf 'left\\t<right>' >&2");
    let xml = space.run(&["run", "--report", "junit=-"]).exits(1).stdout;
    let report = roxmltree::Document::parse(&xml).unwrap();
    let failure = report.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(failure.text().unwrap().contains("left\\t<right>"), "{xml}");
}

#[test]
fn on_github_candidates_cannot_issue_commands() {
    let space = mixed();
    let run = |format: &str| {
        let mut command = space.command(&["run", "--format", format]);
        Ran::from(
            command
                .env("GITHUB_ACTIONS", "true")
                .env("GITHUB_STEP_SUMMARY", space.path("summary.md"))
                .output()
                .unwrap(),
        )
        .exits(1)
    };
    let commands = |ran: &Ran| {
        let log = format!("{}{}", ran.stdout, ran.stderr);
        assert!(!log.contains("##[") && !log.contains(['\r', '\x1b']), "{log}");
        Vec::from_iter(log.lines().filter(|line| line.trim_start().starts_with("::")).map(str::to_owned))
    };
    let issued = commands(&run("human"));
    assert!(
        issued.len() == 2
            && issued[1].starts_with("::error file=solutions/p/lucky,title=p/lucky%3A expected WA::"),
        "{issued:#?}"
    );
    let summary = space.read("summary.md");
    assert!(
        summary.contains("| p/ho&#124;stile,&#92;n&#92;::x | WA |") && summary.contains("\n````text\n"),
        "{summary}"
    );

    (0..20).for_each(|number| space.write(&format!("solutions/p/more{number}"), HOSTILE));
    space.write("summary.md", "x".repeat((1 << 20) - 3000));
    let ran = run("json");
    assert_eq!((commands(&ran).len(), list(&ran.document()["results"]).len()), (10, 24));
    assert!(space.read("summary.md").len() <= 1 << 20 && space.read("summary.md").ends_with("for size.\n"));
}

/// Checks by the published schema, which must be the one that the judge prints.
pub fn obeys(name: &str, value: &Value) -> Result<(), String> {
    let path = repository().join(format!("docs/schema/{name}.schema.json"));
    assert!(
        Space::new().run(&["schema", name]).stdout == std::fs::read_to_string(&path).unwrap(),
        "write {path:?} again with `judge schema {name}`"
    );
    let space = Space::new().file("value.json", value.to_string());
    let mut validator = Command::new("jsonschema");
    let ran = Ran::from(validator.arg("-i").args([space.path("value.json"), path]).output().unwrap());
    if ran.code == 0 { Ok(()) } else { Err(ran.stderr) }
}

#[test]
fn real_output_obeys_the_schemas() {
    if !has(&["jsonschema"]) {
        return;
    }
    let space = mixed();
    space.run(&["run", "--repeat", "2", "--report", "json=old.json"]).exits(1);
    for command in [
        "run --baseline old.json",
        "run --shard 1/2",
        "grade solutions/p --out out",
        "scale ddr -s solutions/p/right",
    ] {
        obeys("results", &space.json(&Vec::from_iter(command.split(' '))).document()).unwrap();
    }
    assert!(
        obeys("results", &serde_json::from_str(&space.read("old.json").replace("\"WA\"", "\"NO\"")).unwrap())
            .is_err()
    );
    let config = |text: &str| obeys("config", &toml::from_str(text).unwrap());
    for path in ["judge.toml", "docs/examples/judge.toml", "src/app/init/sample/judge.toml"] {
        config(&std::fs::read_to_string(repository().join(path)).unwrap()).unwrap();
    }
    assert!(config("[defaults]\ntime_limt = 1").is_err());
}

#[test]
fn the_judge_describes_every_command() {
    let space = Space::new();
    let (help, manual) = (space.run(&["--help"]).exits(0).stdout, space.run(&["man"]).exits(0).stdout);
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.contains(&"grade"));
    for command in commands {
        space.run(&[command, "--help"]).exits(0).says("Example");
        assert!(manual.contains(&format!("JUDGE {}", command.to_uppercase())), "{command}");
    }
    for shell in ["bash", "zsh", "fish"] {
        space.run(&["completions", shell]).exits(0).says("fail-fast");
    }
}
