//! A sample of every version of every stored format. The samples never change; later judges must
//! go on opening them whole.

use serde_json::Value;

use crate::harness::*;

fn version_1() -> Space {
    Space::new().copy("tests/formats/v1", "")
}

/// Later versions may add fields.
fn holds(new: &Value, old: &Value) -> bool {
    match old {
        Value::Object(fields) => fields.iter().all(|(key, old)| holds(&new[key], old)),
        Value::Array(items) => {
            list(new).len() == items.len() && items.iter().zip(list(new)).all(|(old, new)| holds(new, old))
        }
        _ => new == old,
    }
}

/// `snapshots.rs` pins every other report of them.
#[test]
fn results_documents() {
    let space = version_1();
    for name in ["run.json", "class.json", "scale.json", "shard.json"] {
        let stored = serde_json::from_str(&space.read(name)).unwrap();
        assert!(holds(&space.json(&["report", name]).exits(0).document(), &stored), "{name}");
        if has(&["jsonschema"]) {
            crate::ci::obeys("results", &stored).unwrap();
        }
    }
    space.write("newer.json", "{\"schema\": 99}");
    space.run(&["report", "newer.json"]).exits(2).says("upgrade the judge");
}

#[test]
fn a_workspace_with_generated_cases() {
    let space = version_1();
    assert_eq!(space.judge().exits(0).result("wrong")["score"], 0.0);
    // The ledger says that these files are the generator's to replace.
    space.run(&["gen", "ddr", "--count", "1", "--size", "9"]).exits(0);
    assert_eq!(space.read("testdata/ddr/generated/random-1/input.txt").split(' ').count(), 10);
}

#[test]
fn a_history() {
    let space = version_1().copy("tests/formats/v1/history.sqlite", ".judge/history.sqlite");
    let rows = || {
        let history = rusqlite::Connection::open(space.path(".judge/history.sqlite")).unwrap();
        history.query_row("SELECT count(*) FROM results", [], |row| row.get::<_, u32>(0)).unwrap()
    };
    // Its keys left some settings out, so its cases run once more; nothing in it is lost.
    let (grade, before) = (["grade", "solutions/p", "--problem", "p", "--out", "out"], rows());
    space.write("out/results.json", space.read("history-results.json"));
    space.run(&grade).exits(0).says("ran 4 cases, and reused 0").says("No grade changed.");
    assert_eq!((before, rows()), (4, 8));
    space.write("out/results.json", space.read("history-results.json"));
    space.write("solutions/p/wrong", ECHO_SH.replace("exec ", ""));
    space.run(&grade).exits(0).says("ran 2 cases, and reused 2").says("wrong: 0 -> 100");
}

#[test]
fn no_setting_is_left_out_of_a_stored_result() {
    let talk = "#!/bin/sh\ncat $1; read said; echo $said > $2\n";
    let space = Space::new()
        .case("1", "1 2\n", "3\n")
        .file("talk", talk)
        .file("in/ann", "#!/bin/sh\nread a; echo 3.0\n");
    let interactor = "interactor = { kind = 'testlib', path = 'talk' }";
    let steps = [
        ("", "100"),
        ("checker = { kind = 'tokens' }", "0"),
        ("checker = { kind = 'float', exact_integers = false }", "100"),
        ("checker = { kind = 'float' }", "0"),
    ];
    for (checker, total) in steps {
        space.write("judge.toml", format!("[problems.p]\n{interactor}\n{checker}"));
        space.run(&["grade", "in", "--out", "out"]).exits(0).says("ran 1 case,");
        assert_eq!(columns(&space.read("out/gradebook.csv"), &["total"]), [total], "{checker}");
    }
}

#[test]
fn version_1_of_cases_toml_and_of_a_list_of_tests_opens() {
    if has(&["python3"]) {
        let ran = Space::new().copy("tests/formats/assignments-v1", "").judge().exits(0);
        assert!(list(&ran.document()["results"]).iter().all(|result| !list(&result["cases"]).is_empty()));
        ran.gives(&[("echo.sh", "AC"), ("stack.py", "AC"), ("twice.py", "AC")]);
    }
}
