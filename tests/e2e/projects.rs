//! Projects as IDEs and tutorials lay them out. Each prints `hello`.

use crate::harness::*;

type Project<'a> = (&'a str, &'a [(&'a str, &'a str)]);

fn totals(projects: &[Project]) -> (Vec<String>, Space) {
    let space = Space::echo().config("time_limit = 10");
    for (project, files) in projects {
        files.iter().for_each(|(name, text)| space.write(&format!("in/{project}/{name}"), text));
    }
    space.run(&["grade", "in", "--layout", "folders", "--out", "out"]).exits(0);
    (columns(&space.read("out/gradebook.csv"), &["total"]), space)
}

#[track_caller]
fn all_pass(projects: &[Project]) {
    let (totals, space) = totals(projects);
    assert_eq!(
        totals,
        vec!["100"; projects.len()],
        "{}",
        space.run(&["report", "out", "--report", "junit=-"]).stdout
    );
}

#[test]
fn python() {
    const SAY: &str = "def say(): print(input())\n";
    if !has(&["python3"]) {
        return;
    }
    all_pass(&[
        (
            "package",
            &[
                ("echo/__init__.py", ""),
                ("echo/__main__.py", "from .core import say\nsay()"),
                ("echo/core.py", SAY),
            ],
        ),
        ("bare-package", &[("__main__.py", "from . import core\ncore.say()"), ("core.py", SAY)]),
        (
            "from-root",
            &[
                ("app/start.py", "from common.text import say\nimport random\nrandom.random\nsay()"),
                ("common/text.py", SAY),
            ],
        ),
        (
            "src-layout",
            &[
                ("run.py", "import tool.cli as c\nc.say()"),
                ("src/tool/__init__.py", ""),
                ("src/tool/cli.py", SAY),
                ("setup.py", "import setuptools"),
                ("pyproject.toml", ""),
            ],
        ),
        (
            "pycharm",
            &[
                ("main.py", "def print_hi(name):\n    print(f'Hi, {name}')\nprint_hi('PyCharm')"),
                ("echo.py", "print(input())"),
                ("scratch_1.py", "def ("),
            ],
        ),
        (
            "data",
            &[
                (
                    "hw/src/main.py",
                    "print(open('data/a.csv').read() + open('b.txt').read()); str(10 ** 5000)",
                ),
                ("hw/data/a.csv", "hel"),
                ("hw/src/b.txt", "lo"),
            ],
        ),
    ]);
}

#[test]
fn java() {
    const APP: &str = "package a.b; public class App { public static void main(String[] x) { System.out.println(a.util.Text.get()); } }";
    const TEXT: &str = "package a.util; public class Text { public static String get() { return new java.util.Scanner(Text.class.getResourceAsStream(\"/word.txt\")).next(); } }";
    const ECHO: &str = "public class Echo { public static void main(String[] x) { System.out.println(new java.util.Scanner(System.in).next()); } }";
    if !has(&["javac"]) {
        return;
    }
    all_pass(&[
        (
            "gradle",
            &[
                ("app/build.gradle", ""),
                ("app/src/main/java/a/b/App.java", APP),
                ("app/src/main/java/a/util/Text.java", TEXT),
                ("app/src/main/resources/word.txt", "hello"),
                ("app/src/test/java/a/b/AppTest.java", "import org.junit.Test; class AppTest {}"),
            ],
        ),
        (
            "eclipse",
            &[
                ("src/a/b/App.java", APP),
                ("src/a/util/Text.java", TEXT),
                ("src/word.txt", "hello"),
                ("src/module-info.java", "module m { requires javafx.base; }"),
                ("src/a/util/Text_old.java", "package a.util; public class Text { broken }"),
            ],
        ),
        (
            "intellij",
            &[
                (
                    "src/Main.java",
                    "public class Main { public static void main(String[] a) { System.out.println(\"Hello world!\"); } }",
                ),
                ("src/Echo.java", ECHO),
                ("src/Try.java", "class Try { int x = \"\"; }"),
            ],
        ),
    ]);
}

#[test]
fn c_and_cpp() {
    const SAY: &str = "#include <stdio.h>\n#include \"say.h\"\nvoid say(void) { puts(\"hello\"); }\n";
    const MAIN: &str = "#include \"say.h\"\nint main(void) { int sum = 0; say(); return sum; }\n";
    if !has(&["gcc", "g++"]) {
        return;
    }
    all_pass(&[
        (
            "headers",
            &[
                ("code/main.c", MAIN),
                ("code/say.c", SAY),
                ("inc/say.h", "void say(void);\n"),
                ("code/say2.c", "void say(void) {}\n"),
                ("code/try.c", "int sum(void) { return nothing; }\n"),
            ],
        ),
        (
            "windows",
            &[
                ("Source Files/prog.c", &MAIN.replace("say.h", "Say.H")),
                ("Source Files/impl.c", SAY),
                ("Header Files/say.h", "void say(void);\n"),
                ("prog - Copy.c", MAIN),
            ],
        ),
        (
            "cmake",
            &[
                ("CMakeLists.txt", ""),
                (
                    "app/main.cpp",
                    "#include <lib/word.hpp>\nint main() { std::cout << text::Word() << '\\n'; }\n",
                ),
                (
                    "include/lib/word.hpp",
                    "#include <iostream>\nnamespace text { struct Word { Word(); static int made; }; std::ostream& operator<<(std::ostream&, const Word&); }\n",
                ),
                (
                    "src/make.cpp",
                    "#include \"lib/word.hpp\"\nint text::Word::made; text::Word::Word() { made++; }\n",
                ),
                (
                    "src/print.cpp",
                    "#include \"lib/word.hpp\"\nnamespace text { std::ostream& operator<<(std::ostream& out, const Word&) { return out << \"hello\"; } }\n",
                ),
            ],
        ),
    ]);
    let two: Project = (
        "two",
        &[
            ("main.c", "void say(void);\nint main(void) { say(); }"),
            ("a.c", "void say(void) {}"),
            ("b.c", "void say(void) { ; }"),
        ],
    );
    let broken: Project = ("broken", &[("main.c", "int main(void) { if ( }"), ("try.c", ECHO_C)]);
    let (totals, space) = totals(&[broken, two]);
    assert_eq!(totals, ["100", "0"]);
    assert!(space.read("out/gradebook.csv").contains("a.c was judged, and not b.c, which scores the same"));
}

#[test]
fn rust_go_and_node() {
    const CARGO: &str = "[package]\nname = 'my-echo'\nedition = '2018'\n[dependencies]\nrand = '0.8'\n";
    if !has(&["rustc", "go", "node"]) {
        return;
    }
    all_pass(&[
        (
            "cargo",
            &[
                ("Cargo.toml", CARGO),
                ("build.rs", "fn main() {}"),
                ("src/lib.rs", "pub mod text;"),
                (
                    "src/text.rs",
                    "pub fn say() { for word in [\"hello\"].into_iter() { let _: &&str = word; println!(\"{}\", word) } }",
                ),
                ("src/main.rs", "fn main() { my_echo::text::say() }"),
            ],
        ),
        (
            "module",
            &[
                ("hw/go.mod", "module example.org/hw\n\ngo 1.18.1\n"),
                (
                    "hw/cmd/echo/main.go",
                    "package main\nimport \"example.org/hw/internal/text\"\nfunc main() { text.Say(word()) }",
                ),
                ("hw/cmd/echo/word.go", "package main\nfunc word() string { return \"hello\\n\" }"),
                ("hw/cmd/echo/try.go", "package main\nfunc try() { broken() }"),
                (
                    "hw/internal/text/say.go",
                    "package text\nimport \"os\"\nfunc Say(s string) { os.Stdout.WriteString(s) }",
                ),
            ],
        ),
        (
            "npm",
            &[
                ("package.json", "{\"type\": \"module\"}"),
                ("eslint.config.js", ""),
                ("src/index.js", "import { say } from './lib/say.js'; say()"),
                ("src/lib/say.js", "export const say = () => console.log('hello')"),
            ],
        ),
    ]);
    let (totals, space) = totals(&[
        ("crate", &[("Cargo.toml", CARGO), ("src/main.rs", "fn main() { rand::random::<u8>(); }")]),
        ("go", &[("main.go", "package main\nimport \"example.org/x/y\"\nfunc main() { y.Z() }")]),
    ]);
    assert_eq!(totals, ["0", "0"]);
    assert!(
        ["crate", "go"]
            .iter()
            .all(|name| space.read(&format!("out/feedback/{name}.txt")).contains("from the network"))
    );
}

#[test]
fn sources_that_are_huge_or_deep_are_still_planned() {
    let deep = format!(
        "class Main {{ int x = {}1; public static void main(String[] a) {{}} }}",
        "(".repeat(15 << 20)
    );
    let space = Space::echo().file("in/ann/Main.java", deep).file("in/ann/Other.java", "class Other {}");
    let space =
        space.file("in/bo/table.c", "int a[] = {1,2};\n".repeat(900_000) + ECHO_C).file("in/bo/more.c", "");
    space.run(&["grade", "in", "--dry-run"]).exits(0).says("p: Main.java").says("p: table.c");
}
