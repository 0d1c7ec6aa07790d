//! What builds share to save time, and the cache that holds it.

use crate::harness::*;

fn cached(space: &Space, name: &str) -> usize {
    walkdir::WalkDir::new(space.path(".judge"))
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_name() == name)
        .count()
}

#[test]
fn a_precompiled_header_changes_no_result() {
    if !has(&["g++"]) {
        return;
    }
    const ALL: &str = "#include <bits/stdc++.h>\n";
    let main = |body: &str| format!("int main() {{ {body} std::cout << \"hello\"; }}\n");
    let space = Space::echo()
        .solution("plain.cpp", format!("// A comment.\n{ALL}{}", main("")))
        .solution("twice.cpp", format!("{ALL}{ALL}{}", main("")))
        .solution("typo.cpp", format!("{ALL}{}", main("std::vector<int> v; v.push();")))
        .solution("asserts.cpp", format!("{ALL}{}", main("assert(false);")))
        .solution("no_asserts.cpp", format!("#define NDEBUG\n{ALL}{}", main("assert(false);")))
        .solution(
            "own_names.cpp",
            format!(
                "#include <cstdio>\nnamespace std {{ int vector; }}\nint main() {{ puts(\"hello\"); }}{}",
                "\n"
            ),
        );
    let expected = [
        ("plain.cpp", "AC"),
        ("twice.cpp", "AC"),
        ("typo.cpp", "CE"),
        ("asserts.cpp", "RE"),
        ("no_asserts.cpp", "AC"),
        ("own_names.cpp", "AC"),
    ];
    let alone = space.json(&["run", "-s", "typo.cpp"]).result("typo.cpp");
    assert_eq!(cached(&space, "stdc++.h.gch"), 0, "one source does not repay it");
    space.run(&["cache", "clear"]).exits(0).says("holds 0 B");
    let together = space.json(&["run", "-j1"]).gives(&expected);
    assert_eq!(
        (cached(&space, "stdc++.h.gch"), &together.result("typo.cpp")["message"]),
        (1, &alone["message"])
    );
}

#[test]
fn java_starts_from_an_archive_that_it_cannot_change() {
    if !has(&["javac"]) {
        return;
    }
    let source = |number: usize| {
        format!(
            "public class Main {{ static int runs = {number}; public static void main(String[] a) throws Exception {{
               for (String flag : java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments())
                 if (flag.startsWith(\"-XX:SharedArchiveFile=\") && System.getProperty(\"java.vm.info\").contains(\"sharing\"))
                   try {{ new java.io.FileOutputStream(flag.substring(22), true).close(); }}
                   catch (java.io.IOException refused) {{ if (runs++ == {number}) System.out.println(\"hello\"); }} }} }}"
        )
    };
    for setting in settings().iter().filter(|setting| !setting.demoted) {
        let space = (0..4)
            .fold(Space::echo().case("2", "", "hello").config("time_limit = 5"), |space, number| {
                space.solution(&format!("S{number}.java"), source(number))
            });
        let space = space.under(*setting);
        space.judge().exits(0);
        assert_eq!(cached(&space, "classes.jsa"), 1);
        // With flags there is no shared compiler, so javac gets an archive too.
        let space = space.config("time_limit = 5\n[languages.java]\nflags = '-g'");
        space.judge().exits(0);
        assert_eq!(cached(&space, "classes.jsa"), 3);
    }
}

#[test]
fn go_builds_from_a_library_that_they_cannot_change() {
    if !has(&["go"]) {
        return;
    }
    // Runs before each tool of a build, and leaves its findings among the program's files.
    let probe = "for link in $(find $HOME/.go-build -type l | head -1); do \
                 echo >>$link && echo >$HOME/.out/wrote || echo >$HOME/.out/refused; done 2>/dev/null; exec \"$@\"";
    let config = format!(
        "languages.go.compile = ['go', 'build', '-toolexec', '''sh -c '{probe}' sh''', '-o', '{{exe}}', '{{sources}}']"
    );
    let importing = |package: &str| {
        format!(
            "package main\nimport (\"os\"; _ \"{package}\")\nfunc main() {{ os.Stdout.WriteString(\"hello\") }}"
        )
    };
    for setting in settings().iter().filter(|setting| setting.demoted == is_root()) {
        let space = Space::echo().config(&config).solution("usual.go", importing("sort"));
        let space = space.solution("rare.go", importing("container/ring")).under(*setting);
        let space = space.solution("typo.go", importing("sort") + "\nvar _ = missing");
        space
            .judge()
            .gives(&[("usual.go", "AC"), ("rare.go", "AC"), ("typo.go", "CE")])
            .says("undefined: missing");
        assert_eq!(["go-build", "refused", "wrote"].map(|name| cached(&space, name)), [1, 2, 0]);

        let files = walkdir::WalkDir::new(space.path(".judge")).into_iter().flatten();
        files
            .filter(|file| file.file_type().is_file() && file.path().iter().any(|part| part == "go-build"))
            .for_each(|file| std::fs::write(file.path(), "damaged").unwrap());
        let space = space.solution("later.go", importing("bufio"));
        space.json(&["run", "-s", "later.go"]).gives(&[("later.go", "AC")]);
        assert_eq!(cached(&space, "refused"), 3);
    }
}

#[test]
fn the_cache_stays_under_its_cap() {
    let padded = |number: usize| format!("{ECHO_SH}# {}", number.to_string().repeat(40_000));
    let space = (0..5).fold(Space::echo().config("[cache]\nmax_size = '100KiB'"), |space, number| {
        space.solution(&number.to_string(), padded(number))
    });
    let space = space.solution("copy", padded(0));
    space.judge().exits(0);
    assert_eq!(cached(&space, "entry.json"), 2);
    space.config("").judge().exits(0);
}
