//! A version that cannot work is no fault of a solution. `scripts/versions.py` tries real ones.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::harness::*;

const SIGNATURE: &str = "signature = 'one() -> int'";
const ONE: &str = "class A { static long one() { return 1; } }";

fn calling(config: &str) -> Space {
    Space::new()
        .config(&format!("{SIGNATURE}\n{config}"))
        .file("testdata/p/cases.toml", "[[case]]\ncall = 'one()'\nreturns = '1'\n")
}

#[test]
fn a_go_mod_that_asks_for_a_newer_go_names_both_versions() {
    if !has(&["go"]) {
        return;
    }
    Space::echo()
        .solution("new/go.mod", "module hw\n\ngo 1.999.1\n")
        .solution("new/main.go", "package main\nfunc main() {}")
        .judge()
        .exits(3)
        .gives(&[("new", "JE")])
        .says("this go.mod needs go 1.999 or later")
        .says("is go version go1.");
}

#[test]
fn a_runtime_too_old_for_the_driver_is_named() {
    let space = calling("").solution("a.js", "function one() { return 1; }");
    let node = space.path("old/bin/node");
    space.write("old/bin/node", "#!/bin/sh\nif [ \"$1\" = -p ]; then echo \"$0\"; else echo v10.19.0; fi\n");
    fs::set_permissions(&node, PermissionsExt::from_mode(0o755)).unwrap();
    let ran: Ran = space
        .command(&["run", "--format", "json"])
        .env("PATH", format!("{}:/usr/bin:/bin", space.path("old/bin").display()))
        .output()
        .unwrap()
        .into();
    ran.exits(3).gives(&[("a.js", "JE")]).says("needs node 12.17 or later").says("is v10.19.0");
}

#[test]
fn a_driver_that_does_not_compile_names_the_compiler() {
    if !has(&["javac"]) {
        return;
    }
    let space = Space::new()
        .config("reference = 'solutions/p/A.java'\nsuite = { kind = 'junit', path = 'suite' }\n[languages.java]\nreads = ['jars']")
        .solution("A.java", ONE)
        .file("suite/ATest.java", "class ATest { @org.junit.jupiter.api.Test void one() { A.one(); } }")
        .file("jars/junit-platform-launcher-0.1.jar", zip(&[("empty", "")]));
    space.run(&["run"]).exits(3).says("the judge's own driver does not compile with javac ");
}

#[test]
fn a_solution_that_breaks_the_driver_is_still_at_fault() {
    if !has(&["javac"]) {
        return;
    }
    calling("").solution("A.java", format!("{ONE} class System {{}}")).judge().gives(&[("A.java", "CE")]);
}
