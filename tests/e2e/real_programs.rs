//! Projects that their own tools build, sanitizers, and programs that look at their own name.

use crate::harness::{Space, has, settings};

fn project(config: &str, files: &[(&str, &str)]) -> Space {
    let config = format!("[problems.p]\ncompile_time_limit = 120\n{config}");
    let space =
        Space::new().file("judge.toml", config).file("testdata/p/1.in", "").file("testdata/p/1.ans", "hello");
    files.iter().fold(space, |space, (name, text)| space.file(&format!("solutions/p/{name}"), text))
}

#[test]
fn a_program_starts_under_its_own_name() {
    let config = "commands = { built = 'solutions/p/hello' }";
    let space = project(config, &[("hello", "#!/bin/sh\nbasename $0\n")]);
    space.judge().exits(0).gives(&[("hello", "AC"), ("built", "AC")]);
    project("commands = { a = 'no-such-program' }", &[]).run(&["run"]).exits(3).says("not installed");
    project("commands = { a = 'target/tool' }", &[]).run(&["run"]).exits(2).says("build it first");
}

#[test]
fn cargo_builds_path_and_vendored_dependencies() {
    if !has(&["cargo"]) {
        return;
    }
    let package = |name| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n");
    let lock = "version = 3\n[[package]]\nname = 'far'\nversion = '1.0.0'\nchecksum = 'abcd'\n\
                source = 'registry+https://github.com/rust-lang/crates.io-index'\n";
    let manifest = package("tool") + "[dependencies]\nnear = { path = 'near' }\nfar = '1'\n";
    let files = [
        ("tool/Cargo.toml", &*manifest),
        ("tool/Cargo.lock", lock),
        ("tool/src/main.rs", "fn main() { println!(\"{}{}\", near::PART, far::PART) }"),
        ("tool/near/Cargo.toml", &package("near")),
        ("tool/near/src/lib.rs", "pub const PART: &str = \"hel\";"),
        ("tool/vendor/far/Cargo.toml", &package("far")),
        ("tool/vendor/far/src/lib.rs", "pub const PART: &str = \"lo\";"),
        ("tool/vendor/far/examples/show.rs", "fn main() {}"),
    ];
    for config in ["", "build = 'cargo build --release'"] {
        project(config, &files).judge().exits(0).gives(&[("tool", "AC")]);
    }
}

#[test]
fn go_builds_one_command_of_a_module() {
    if !has(&["go"]) {
        return;
    }
    let main = "package main\nimport (\"os\"; \"example.org/tool/words\")\nfunc main() { os.Stdout.WriteString(words.Hello) }";
    let files = [
        ("tool/go.mod", "module example.org/tool\ngo 1.19\n"),
        ("tool/words/words.go", "package words\nconst Hello = \"hello\""),
        ("tool/cmd/greet/main.go", main),
        ("tool/cmd/other/main.go", "package main\nfunc main() {}"),
    ];
    project("build = 'go build ./cmd/greet'", &files).judge().exits(0).gives(&[("tool", "AC")]);
}

#[test]
fn a_sanitizer_runs_and_its_report_is_whole() {
    let source = |body| {
        format!(
            "#include <stdio.h>\n#include <stdlib.h>\nint main(int n, char **v) {{ int *p = malloc(4); {body}; puts(\"hello\"); }}"
        )
    };
    let files = [
        ("right/a.c", &*source("")),
        ("freed/a.c", &source("free(p); *p = n")),
        ("overflow/a.c", &source("*p = 2147483647; *p += n")),
    ];
    for &setting in settings() {
        let space = project("build = 'cc -g -fsanitize=address,undefined a.c'", &files).under(setting);
        let ran = space.judge().exits(1).gives(&[("right", "AC"), ("freed", "RE"), ("overflow", "RE")]);
        ran.says("signed integer overflow");
        space.run(&["run"]).says("heap-use-after-free").says("previously allocated by").says("a.c:3");
    }
}
