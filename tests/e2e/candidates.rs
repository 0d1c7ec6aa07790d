//! Sources as people really write and name them.

use std::os::unix::fs::PermissionsExt;

use crate::harness::*;

fn all_accepted(space: Space, solutions: &[(&str, &[u8])]) {
    let space = solutions.iter().fold(space, |space, (name, source)| space.solution(name, source));
    let mut names: Vec<_> =
        solutions.iter().map(|(name, _)| (name.split('/').next().unwrap(), "AC")).collect();
    names.dedup();
    space.judge().gives(&names).exits(0);
}

fn roomy() -> Space {
    Space::echo().config("time_limit = '10s'")
}

/// A Korean comment in CP949, ending in a Shift JIS character whose second byte is a backslash.
const LEGACY: &[u8] = b" \xc7\xd1\xb1\xdb \x95\x5c\r\n";

#[test]
fn c_and_cpp() {
    if !has(&["gcc", "g++"]) {
        return;
    }
    let utf16: Vec<u8> = format!("\u{feff}{ECHO_C}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let legacy = [b"#include <stdio.h>\r\nint main() { //", LEGACY, b"puts(\"hello\");\r\n}"].concat();
    let cpp =
        b"#include <cstdio>\n#ifndef ONLINE_JUDGE\n#error\n#endif\nint main() { std::puts(\"hello\"); }";
    let by_name = b"#include <stdio.h>\nint main() { char s[9]; fscanf(fopen(\"/dev/stdin\", \"r\"), \"%s\", s); fputs(s, fopen(\"/dev/stdout\", \"w\")); }";
    all_accepted(
        roomy(),
        &[
            ("my 풀이 (1).c", ECHO_C.as_bytes()),
            ("-o.c", ECHO_C.as_bytes()),
            ("utf16.c", &utf16),
            ("legacy.c", &legacy),
            ("a.cc", cpp),
            ("B.CPP", cpp),
            ("unix.C", cpp),
            ("by-name.c", by_name),
            ("parts/main.c", b"#include \"lib/say.h\"\nint main() { say(); }"),
            ("parts/lib/say.h", b"void say(void);"),
            ("parts/lib/say.c", b"#include <stdio.h>\nvoid say(void) { puts(\"hello\"); }"),
            ("parts/try_it.c", b"int main() { return 1; }"),
        ],
    );
}

#[test]
fn java() {
    if !has(&["javac"]) {
        return;
    }
    let main = "public static void main(String[] a) { System.out.println(\"hello\"); }";
    let deep = "class Main { static int f(int n) { return n == 0 ? 0 : 1 + f(n - 1); }
        public static void main(String[] a) { if (f(1000000) > 0 && Boolean.getBoolean(\"ONLINE_JUDGE\")) System.out.println(\"hello\"); } }";
    all_accepted(
        roomy(),
        &[
            (
                "2342 춤.JAVA",
                &[
                    b"\xef\xbb\xbfpackage boj.dp;\r\nclass Io {}\r\npublic class Solver { ",
                    main.as_bytes(),
                    b" }",
                ]
                .concat(),
            ),
            ("Legacy.java", &[b"//", LEGACY, b"class Other { ", main.as_bytes(), b" }"].concat()),
            ("deep.java", deep.as_bytes()),
            (
                "project/src/app/App.java",
                b"package app; public class App { public static void main(String[] a) { Say.it(); } }",
            ),
            (
                "project/src/app/Say-1.java",
                b"package app; public class Say { static void it() { System.out.println(\"hello\"); } }",
            ),
        ],
    );
}

#[test]
fn python_javascript_and_rust() {
    if !has(&["python3", "node", "rustc"]) {
        return;
    }
    for &setting in settings().iter().filter(|setting| !setting.demoted) {
        all_accepted(
            roomy().under(setting),
            &[
                ("heapq.py", b"import heapq, os\nheapq.heapify([])\nassert os.environ['ONLINE_JUDGE']\nprint(open('/dev/stdin').read())"),
                ("legacy.PY", &[b"#", LEGACY, b"print(input())\r\n"].concat()),
                ("deep.py", b"import sys\nsys.setrecursionlimit(10**6)\nf = lambda n: n and f(n - 1)\nf(200000)\nprint(input())"),
                ("modules/solve.py", b"import words\nprint(words.HELLO)"),
                ("modules/words.py", b"HELLO = 'hello'"),
                ("deep.js", b"const f = n => n ? 1 + f(n - 1) : 0; f(500000); console.log(require('fs').readFileSync('/dev/stdin', 'utf8'))"),
                ("two words.rs", &[b"//", LEGACY, b"#[cfg(ONLINE_JUDGE)] fn main() { println!(\"hello\") }"].concat()),
            ],
        );
    }
}

#[test]
fn prebuilt_executables_and_added_languages() {
    let space = Space::echo().file(
        "judge.toml",
        "[languages.shell]\nextensions = ['.SH']\ncompile = 'sh -n {main}'\nrun = 'sh {main}'",
    );
    let space = space
        .solution("cat", ECHO_SH.replace('\n', "\r\n"))
        .solution("good.sh", "cat")
        .solution("bad.sh", "if");
    space.judge().gives(&[("cat", "AC"), ("good.sh", "AC"), ("bad.sh", "CE")]);
}

#[test]
fn a_folder_of_several_programs_is_searched_and_strays_are_passed_over() {
    let strays = [
        "solutions/p/README.md",
        "solutions/p/.DS_Store",
        "solutions/p/._a.py",
        "testdata/p/._1.in",
        "testdata/p/notes.txt",
    ];
    let space = strays.iter().fold(Space::echo(), |space, name| space.file(name, "x"));
    let space = space
        .solution("wrong/a.py", "print(1)")
        .solution("wrong/b.py", "print(2)")
        .case("10", "", "")
        .case("2", "", "");
    let listed = space.json(&["list"]).exits(0).document()["problems"][0].clone();
    let names = |kind: &str, key: &str| {
        list(&listed[kind]).iter().map(|item| text(&item[key]).to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(names("solutions", "solution"), ["wrong/a.py", "wrong/b.py"]);
    assert_eq!(names("cases", "case"), ["1", "2", "10"]);
    assert!(strays.iter().all(|stray| names("passed_over", "path").contains(&stray.to_string())));
}

#[test]
fn a_missing_or_broken_toolchain_is_never_a_compile_error() {
    let config = "[languages.c]\ncompile = 'no-such-compiler {sources}'\n";
    let space = Space::echo().solution("a.c", ECHO_C).solution("cat", ECHO_SH).file("judge.toml", config);
    space.judge().exits(3).gives(&[("a.c", "JE"), ("cat", "AC")]).says("apt install gcc");
    space.write("judge.toml", format!("{config}[defaults]\nmissing_toolchain = 'skip'"));
    space.judge().exits(0).gives(&[("a.c", "SKIP"), ("cat", "AC")]);
    space.run(&["run", "--solution", "a.c"]).exits(2).says("nothing was judged");
    space.write("judge.toml", "[languages.c]\ncompile = 'false {sources}'");
    space.judge().exits(3).says("cannot compile even a trivial program");
}

#[test]
fn builds_are_cached_by_content_flags_and_compiler() {
    // This compiler makes a different program each time, and every program prints how it was made.
    let compiler = |version: &str| {
        format!(
            "#!/bin/sh\n# {version}\n[ $1 = --version ] && exec echo {version}\nprintf '#!/bin/sh\\necho %s' $(od -An -N8 -tx8 /dev/urandom) > $1"
        )
    };
    let config = |flags: &str| {
        format!("[languages.x]\nextensions = 'x'\ncompile = '../home/cc {{exe}} {flags}'\nrun = '{{exe}}'")
    };
    let space = Space::echo()
        .file("../home/cc", compiler("1"))
        .file("judge.toml", config("-a"))
        .solution("a.x", "one");
    std::fs::set_permissions(space.path("../home/cc"), PermissionsExt::from_mode(0o755)).unwrap();
    let build = || text(&space.judge().cases_are("WA").case(0)["message"]).to_owned();
    let mut seen = vec![build()];
    for (name, content) in
        [("solutions/p/a.x", "two".into()), ("judge.toml", config("-b")), ("../home/cc", compiler("22"))]
    {
        assert_eq!(Some(&build()), seen.last());
        space.write(name, content);
        assert!(!seen.contains(&build()), "after changing {name}");
        seen.push(build());
    }
}

#[test]
fn a_changed_library_is_built_and_judged_again() {
    if !has(&["gcc"]) {
        return;
    }
    let space = Space::echo().solution("a.c", "#include <say.h>\nint main() { puts(WORD); }");
    let library = space.path("").with_file_name("library").display().to_string();
    space.write("judge.toml", format!("[languages.c]\nflags = '-I{library}'\nreads = ['{library}']"));
    for (word, verdict) in [("oops", "CE"), ("\"hello\"", "AC"), ("\"bye\"", "WA")] {
        space.write("../library/say.h", format!("#include <stdio.h>\n#define WORD {word}"));
        space.judge().gives(&[("a.c", verdict)]);
    }
}

#[test]
fn folders_as_people_lay_them_out() {
    if !has(&["g++", "python3", "node", "javac"]) {
        return;
    }
    let large_header = format!("// {}\n#include <cstdio>", "x".repeat(2 << 20));
    all_accepted(
        roomy(),
        &[
            ("py/solve.py", b"import words\nprint(words.WORD)"),
            ("py/words.py", b"'''\nimport this from solve\n'''\n# import solve\nWORD = 'hello'"),
            ("js/solve.js", b"console.log(require('./words'))"),
            ("js/words.js", b"// require this from solve\nmodule.exports = 'hello'"),
            ("java/Main.java", b"class Main { public static void main(String[] a) { PrimeTest.say(); } }"),
            (
                "java/PrimeTest.java",
                b"class PrimeTest { static void say() { System.out.println(\"hello\"); } }",
            ),
            ("java/Checks.java", b"import org.junit.Test;\nclass Checks {}"),
            ("cpp/solve.cpp", b"#include \"say.cpp\"\nvoid more();\nint main() { more(); say(); }"),
            ("cpp/say.cpp", b"#include \"large.ipp\"\nvoid say() { std::puts(\"hello\"); }"),
            ("cpp/more.cpp", b"void more() {}\n#ifdef TEST\nint main() { more(); }\n#endif\n"),
            ("cpp/large.ipp", large_header.as_bytes()),
        ],
    );
}

#[test]
fn node_prints_everything_before_it_exits() {
    if !has(&["node"]) {
        return;
    }
    let answer = "1234567\n".repeat(500_000);
    for &setting in settings() {
        roomy()
            .case("1", "", &answer)
            .solution("exits.js", "console.log('1234567\\n'.repeat(5e5)); process.exit(0)")
            .solution("module.mjs", "process.stdout.write('1234567\\n'.repeat(5e5)); process.exit()")
            .under(setting)
            .judge()
            .gives(&[("exits.js", "AC"), ("module.mjs", "AC")]);
    }
}

#[test]
fn a_program_may_raise_its_own_stack_limit() {
    if !has(&["python3"]) {
        return;
    }
    let source = "import resource\nresource.setrlimit(resource.RLIMIT_STACK, (2**30, 2**31))\nprint(input())";
    all_accepted(roomy(), &[("a.py", source.as_bytes())]);
}

#[test]
fn bash_is_a_language_and_scripts_beside_a_program_are_not() {
    let space = Space::echo()
        .solution("plain.sh", "read -r word\r\n[[ $word ]] && echo $word\r\n")
        .solution("typo.sh", "if then\n")
        .solution("own_line.sh", "#!/bin/cat\n")
        .solution("build.sh", "gcc main.c\n")
        .solution("parts/start.sh", "#!/bin/bash\nsource \"$(dirname \"$0\")/say.sh\"\nsay\n")
        .solution("parts/say.sh", "say() { cat; }\n")
        .solution("project/echo.c", ECHO_C)
        .solution("project/build.sh", "#!/bin/sh\ngcc echo.c\n")
        .solution("project/go.sh", "./a.out\n");
    let verdicts =
        [("plain.sh", "AC"), ("typo.sh", "CE"), ("own_line.sh", "WA"), ("parts", "AC"), ("project", "AC")];
    let ran = space.judge().gives(&verdicts);
    let languages = ["plain.sh", "own_line.sh", "project"].map(|name| ran.result(name)["language"].clone());
    assert_eq!(languages, ["bash", "executable", "c"]);
    // As a workspace may have done before Bash was built in.
    space.write("judge.toml", "[languages.bash]\nextensions = 'sh'\nrun = 'bash {main}'");
    assert_eq!(space.json(&["run", "-s", "own_line.sh"]).result("own_line.sh")["language"], "bash");
}
