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
        crate::ci::obeys("results", &stored).unwrap();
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
    space
        .run(&["grade", "solutions/p", "--problem", "p", "--out", "out"])
        .exits(0)
        .says("ran 0 cases, and reused 4");
}
