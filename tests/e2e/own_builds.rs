//! `provide`, `build`, `run`, a problem's own languages, and `venv`.

use std::fs::{self, File};
use std::process::Command;

use crate::harness::{ECHO_C, Ran, Space, has, zip};

const MAKEFILE: &str = "shell: main.c\r\n\t$(CC) -o shell main.c\r\n";
const DRIVER: &str = "#include <stdio.h>\n#include \"word.h\"\nint main(void) { puts(word()); }\n";
const WORD: &str = "#include \"word.h\"\nconst char *word(void) { return \"hello\"; }\n";

#[test]
fn a_provided_driver_starts_the_program_and_an_edit_runs_it_again() {
    let space = Space::echo()
        .config("provide = ['given/word.h', 'given/driver.c', 'given/drive.py']")
        .file("given/word.h", "const char *word(void);")
        .file("given/driver.c", DRIVER)
        .file("given/drive.py", "import word\nprint(word.WORD)")
        .solution("word.c", WORD)
        .solution("word.py", "WORD = 'hello'")
        .solution("wrapped/hw/word.c", WORD)
        .solution("wrapped/hw/word.h", "#error mine")
        .solution("wrapped/hw/main.c", "int main(void) { return 1; }");
    space.judge().gives(&[("word.c", "AC"), ("word.py", "AC"), ("wrapped", "AC")]);
    space.write("given/driver.c", DRIVER.replace("word()", "\"no\""));
    space.judge().gives(&[("word.c", "WA"), ("word.py", "AC"), ("wrapped", "WA")]);
}

#[test]
fn a_makefile_builds_from_the_sources_alone() {
    if !has(&["make"]) {
        return;
    }
    let space = Space::echo()
        .config("build = 'make'\nrun = './shell'")
        .solution("good/hw/Makefile", MAKEFILE)
        .solution("good/hw/main.c", ECHO_C)
        .solution("good/hw/try.c", "int main(void) {}")
        .solution("stale/Makefile", MAKEFILE)
        .solution("stale/main.c", "int main(void) {}")
        .solution("stale/shell", fs::read("/bin/cat").unwrap())
        .solution("broken/Makefile", MAKEFILE)
        .solution("broken/main.c", "int main(")
        .solution("misnamed/Makefile", "all:\n\tcc main.c\n")
        .solution("misnamed/main.c", ECHO_C)
        .solution("none/main.c", ECHO_C);
    space
        .judge()
        .gives(&[("good", "AC"), ("stale", "WA"), ("broken", "CE"), ("misnamed", "CE"), ("none", "CE")])
        .says("no file called Makefile")
        .says("the build made a.out");
    let space = space.config("build = 'make'");
    space.judge().gives(&[
        ("good", "AC"),
        ("stale", "WA"),
        ("broken", "CE"),
        ("misnamed", "AC"),
        ("none", "CE"),
    ]);
    let space = space.config("build = 'no-such-make'");
    space.judge().gives(&[
        ("good", "JE"),
        ("stale", "JE"),
        ("broken", "JE"),
        ("misnamed", "JE"),
        ("none", "JE"),
    ]);
}

#[test]
fn run_works_alone() {
    let program = "#include <stdio.h>\nint main(int n, char **words) { puts(words[n - 1]); }";
    Space::echo().config("run = './say hello'").solution("a.c", program).judge().gives(&[("a.c", "AC")]);
    Space::echo()
        .config("run = 'python3 say.py hello'")
        .solution("a/say.py", "import sys; print(sys.argv[1])")
        .solution("a/main.py", "print(1)")
        .judge()
        .gives(&[("a", "AC")]);
}

#[test]
fn a_class_and_the_reference_are_built_alike() {
    if !has(&["make"]) {
        return;
    }
    let makefile = "shell:\n\tcc -o shell driver.c word.c\n";
    let space = Space::new()
        .file("testdata/p/1.in", "")
        .config("build = 'make'\nrun = './shell'\nprovide = 'given'\nreference = 'model'")
        .file("given/word.h", "const char *word(void);")
        .file("given/driver.c", DRIVER)
        .file("model/Makefile", makefile)
        .file("model/word.c", WORD)
        .file("class/alfa.zip", zip(&[("hw/Makefile", makefile), ("hw/word.c", WORD)]))
        .file("class/bravo.zip", zip(&[("Makefile", makefile), ("word.c", &WORD.replace("hello", "bye"))]));
    let document = space.json(&["grade", "class", "--out", "grades"]).exits(0).document();
    assert_eq!([&document["results"][0]["verdict"], &document["results"][1]["verdict"]], ["AC", "WA"]);
}

#[test]
fn a_shared_folder_has_a_relative_path_and_the_same_digest_in_every_checkout() {
    let space = |include: &str| {
        Space::echo().file("lib/word.h", "#define WORD \"hello\"").solution(
            "a.c",
            format!("#include <stdio.h>\n#include \"{include}\"\nint main(void) {{ puts(WORD); }}"),
        )
    };
    space("../../lib/word.h").judge().gives(&[("a.c", "CE")]).says("`provide`");
    for flags in ["-I lib", "-Ilib"] {
        let shard = || {
            space("word.h")
                .config(&format!("languages.c = {{ reads = 'lib', flags = '{flags}' }}"))
                .json(&["run", "--shard", "1/1"])
                .gives(&[("a.c", "AC")])
                .document()["shard"]
                .clone()
        };
        let first = shard();
        assert!(first["solutions"].is_string());
        assert_eq!(first, shard());
    }
}

#[test]
fn a_venv_serves_one_problem_and_travels_in_the_autograder() {
    let program = "import sys, tiny\ntry: print(open(sys.prefix + '/../testdata/p/1.ans').read())\nexcept OSError: print(tiny.WORD)\nelse: sys.exit(1)";
    let space = Space::echo()
        .config("languages.python.venv = 'env'\nprovide = 'given/note.txt'")
        .file("given/note.txt", "")
        .solution("a.py", program)
        .file("testdata/q/1.in", "")
        .file("testdata/q/1.ans", "hello")
        .file("solutions/q/b.py", program);
    space.run(&["run"]).exits(2).says("python3 -m venv");
    assert!(
        Command::new("python3")
            .args(["-m", "venv", "--without-pip"])
            .arg(space.path("env"))
            .status()
            .unwrap()
            .success()
    );
    space.judge().gives(&[("a.py", "RE"), ("b.py", "RE")]);
    let library = fs::read_dir(space.path("env/lib")).unwrap().next().unwrap().unwrap().path();
    fs::write(library.join("site-packages/tiny.py"), "WORD = 'hello'").unwrap();
    space.judge().gives(&[("a.py", "AC"), ("b.py", "RE")]);

    space.run(&["autograder", "--problem", "p"]).exits(0);
    let there = Space::new().file("submission/mine.py", program);
    zip::ZipArchive::new(File::open(space.path("autograder.zip")).unwrap())
        .unwrap()
        .extract(there.path("source"))
        .unwrap();
    drop(space);
    Ran::from(
        Command::new("bash").arg("source/run_autograder").current_dir(there.path("")).output().unwrap(),
    )
    .exits(0);
    let results: serde_json::Value = serde_json::from_str(&there.read("results/results.json")).unwrap();
    assert_eq!(results["tests"][0]["status"], "passed", "{results}");
}

#[test]
fn a_folder_that_a_build_reads_is_no_part_of_its_product() {
    let space = Space::echo()
        .config("build = 'cc main.c'\nlanguages.c.reads = 'lib'")
        .file("lib/tool", "#!/bin/sh\n")
        .solution("a/main.c", ECHO_C);
    space.judge().gives(&[("a", "AC")]);
}

#[test]
fn kotlin_is_found_behind_condas_line_for_an_activated_shell() {
    if !has(&["java"]) {
        return;
    }
    let space = Space::echo().solution("a.kt", "broken")
.file("conda/conda-meta/history", "").file("conda/share/message", "the compiler ran")
.file("conda/bin/kotlinc", "exec ${CONDA_PREFIX}/libexec/kotlin/bin/kotlinc \"$@\"\n")
.file("conda/libexec/kotlin/bin/kotlinc", "#!/bin/sh\nif grep -qs broken -- \"$1\"; then cat \"${0%/*}/../../../share/message\"; exit 1; fi\n");
    for name in ["conda/bin/kotlinc", "conda/libexec/kotlin/bin/kotlinc"] {
        fs::set_permissions(space.path(name), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    }
    let path = format!("{}:{}", space.path("conda/bin").display(), std::env::var("PATH").unwrap());
    Ran::from(space.command(&["run"]).env("PATH", path).output().unwrap()).exits(1).says("the compiler ran");
}
