//! One class gets one gradebook at every sandbox level, warm and cold.
//!
//! Each student doubles a number by way of something that the levels once treated differently. A `partly` twin of
//! each is wrong for 3.

use crate::harness::*;
use crate::suites::{SYSTEM_PYTHON, has_junit, has_pytest};

const PYTHON: [(&str, &str); 12] = [
    ("plain", "value = 2 * n"),
    (
        "temporary",
        "import tempfile\n    with tempfile.TemporaryFile('w+') as f: f.write(str(2 * n)); f.seek(0); value = int(f.read())",
    ),
    (
        "named",
        "import os\n    open('/tmp/judge-test-n', 'x').write(str(2 * n))\n    value = int(open('judge-test-n').read()); os.remove('/tmp/judge-test-n')",
    ),
    (
        "logging",
        "import logging\n    logging.basicConfig(filename='log'); logging.error('x')\n    value = 2 * n * len(open('log').readlines())",
    ),
    (
        "locks",
        "import fcntl, multiprocessing\n    with multiprocessing.Lock(), open('lock', 'w') as f: fcntl.flock(f, fcntl.LOCK_EX); value = 2 * n",
    ),
    (
        "pool",
        "import multiprocessing\n    with multiprocessing.Pool(2) as pool: value = sum(pool.map(abs, [n, -n]))",
    ),
    (
        "threads",
        "from concurrent.futures import ThreadPoolExecutor\n    value = sum(ThreadPoolExecutor(2).map(abs, [n, -n]))",
    ),
    (
        "children",
        "import subprocess\n    value = int(subprocess.check_output(f'grep -q Name /proc/self/status && mkdir -p $HOME/a/b && cd a/b && expr 2 \\\\* {n}', shell=True))",
    ),
    (
        "copies",
        "import os, shutil\n    open('a', 'w').close(); os.chmod('a', 0o604); os.utime('a', (n, 2 * n)); shutil.copy2('a', 'b')\n    value = int(os.stat('b').st_mtime) + (os.stat('b').st_mode & 0o777) - 0o604",
    ),
    (
        "host",
        "import mimetypes, os\n    mimetypes.guess_type('a.txt')\n    value = 2 * n + os.path.exists('/etc/passwd') + os.path.exists('/dev/tty') + (os.getcwd() != '/tmp')",
    ),
    (
        "links",
        "import os\n    os.symlink('/tmp/a', 'link'); open('link', 'w').close()\n    value = n * ('a' in os.listdir('/tmp')) + n * (os.readlink('link') == '/tmp/a')",
    ),
    (
        "outside",
        "value = 0\n    try: open('/var/tmp/judge-test-outside', 'w')\n    except FileNotFoundError: value = 2 * n",
    ),
];

const C: [(&str, &str); 5] = [
    ("climbs", r#"fclose(fopen("own", "w")); value = chdir("..") || access("tmp/own", R_OK) || access("tmp/../usr", F_OK) ? 0 : 2 * n;"#),
    ("tmpfile", r#"FILE *f = tmpfile(); fprintf(f, "%d", 2 * n); rewind(f); fscanf(f, "%d", &value);"#),
    ("looks", r#"fclose(fopen("own", "w")); value = access("/tmp/own", R_OK) || !access("/etc/passwd", F_OK) ? 0 : 2 * n;"#),
    ("fork", "if (!fork()) _exit(2 * n); wait(&value); value = WEXITSTATUS(value);"),
    ("stops", "int child = fork(); if (!child) { raise(SIGSTOP); _exit(2 * n); } waitpid(child, &value, WUNTRACED);
        usleep(20000); if (waitpid(child, &value, WNOHANG)) return 0; kill(child, SIGCONT); wait(&value); value = WEXITSTATUS(value);"),
];

const JAVA: [(&str, &str); 3] = [
    ("plain", "value = 2 * n;"),
    (
        "home",
        r#"var file = java.nio.file.Path.of(System.getProperty("user.home"), "n"); java.nio.file.Files.writeString(file, "" + 2 * n);
        value = file.isAbsolute() ? Integer.parseInt(java.nio.file.Files.readString(file)) : 0;"#,
    ),
    (
        "logger",
        r#"var log = java.util.logging.Logger.getLogger("bank");
        if (log.getHandlers().length == 0) log.addHandler(new java.util.logging.FileHandler("bank.log"));
        log.info("x"); value = new java.io.File("bank.log").exists() ? 2 * n : 0;"#,
    ),
];

fn python(body: &str, wrong: u32) -> String {
    format!(
        "def twice(n):\n    {body}\n    return value + (n == {wrong})\nif __name__ == '__main__': print(twice(int(input())))\n"
    )
}

fn c(body: &str, wrong: u32) -> String {
    format!(
        "#include <signal.h>\n#include <stdio.h>\n#include <sys/wait.h>\n#include <unistd.h>
        int twice(int n) {{ int value; {body} return value + (n == {wrong}); }}
        int main(void) {{ int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(n)); }}"
    )
}

fn java(body: &str, wrong: u32) -> String {
    format!(
        "public class Twice {{ public static int twice(int n) throws Exception {{ int value; {body} return value + (n == {wrong} ? 1 : 0); }}
        public static void main(String[] a) throws Exception {{ System.out.println(twice(new java.util.Scanner(System.in).nextInt())); }} }}"
    )
}

/// A file's name, how its source is made, and the students' own parts.
type Language = (&'static str, fn(&str, u32) -> String, &'static [(&'static str, &'static str)]);

const IN_PYTHON: Language = ("twice.py", python, &PYTHON);
const IN_C: Language = ("twice.c", c, &C);
const IN_JAVA: Language = ("Twice.java", java, &JAVA);
const IN_OTHERS: [Language; 2] = [
    (
        "twice.js",
        |body, wrong| {
            format!(
                "const fs = require('fs'), n = +fs.readFileSync(0); {body}\nconsole.log(value + (n == {wrong}))"
            )
        },
        &[("named", "fs.writeFileSync('/tmp/n', '' + 2 * n); const value = +fs.readFileSync('/tmp/n')")],
    ),
    (
        "twice.sh",
        |body, wrong| format!("read n; {body}\necho $((value + (n == {wrong})))"),
        &[("pipes", "f=$(mktemp); echo $((2 * n)) > $f; value=$(sort $f | tee /dev/stderr)")],
    ),
];

/// `each` is a case's text, with `<n>` and `<2n>`.
fn assert_same_everywhere(config: &str, [path, start, each, end]: [&str; 4], languages: &[Language]) {
    let cases = (1..=4).map(|n| each.replace("<n>", &n.to_string()).replace("<2n>", &(2 * n).to_string()));
    let cases = format!("{start}{}{end}", String::from_iter(cases));
    // The levels of an ordinary user are tried cold, and root's warm.
    for &setting in settings() {
        let space =
            Space::new().config(&format!("time_limit = 20\n{config}\n{SYSTEM_PYTHON}")).file(path, &cases);
        let mut wanted = Vec::new();
        for (file, source, students) in languages {
            space.write(&format!("model/{file}"), source(students[0].1, 0));
            for ((name, body), (kind, wrong, total)) in
                students.iter().flat_map(|it| [(it, ("right", 0, 100)), (it, ("partly", 3, 75))])
            {
                let student = format!("{}-{name}-{kind}", file.rsplit('.').next().unwrap());
                space.write(&format!("class/{student}/{file}"), source(body, wrong));
                wanted.push(format!("{student}|{total}"));
            }
        }
        let space = space.under(setting);
        let mut arguments = vec!["grade", "class", "--layout", "folders", "--out", "out"];
        arguments.extend(setting.demoted.then_some("--cold"));
        let ran = space.run(&arguments);
        let mut got = columns(&space.read("out/gradebook.csv"), &["student", "total"]);
        got.sort();
        wanted.sort();
        assert_eq!(got, wanted, "{setting:?}\n{}{}", ran.stdout, ran.stderr);
        let was_warm = space.read("out/results.json").contains("\"warm\"");
        assert_eq!(
            was_warm,
            !setting.demoted && !each.contains("dialog") && !config.contains("gtest"),
            "{setting:?}"
        );
    }
}

#[test]
fn programs() {
    if has(&["/usr/bin/python3", "gcc", "javac", "node"]) {
        let cases = ["testdata/p/cases.toml", "", "[[case]]\nstdin = '<n>'\nstdout = '<2n>'\n", ""];
        assert_same_everywhere("", cases, &[IN_PYTHON, IN_C, IN_JAVA, IN_OTHERS[0], IN_OTHERS[1]]);
    }
}

#[test]
fn dialogs_and_calls() {
    if has(&["/usr/bin/python3", "gcc"]) {
        let dialog = "[[case]]\ndialog = [{ type = <n> }, { expect = '^<2n>$' }]\n";
        assert_same_everywhere("", ["testdata/p/cases.toml", "", dialog, ""], &[IN_C]);
        let call = "[[case]]\ncall = 'twice(<n>)'\nreturns = '<2n>'\n";
        assert_same_everywhere(
            "signature = 'twice(n: int) -> int'",
            ["testdata/p/cases.toml", "", call, ""],
            &[IN_PYTHON, IN_C],
        );
    }
}

#[test]
fn python_suites() {
    if has_pytest() {
        let config =
            |kind| format!("reference = 'model/twice.py'\nsuite = {{ kind = '{kind}', path = 'suite' }}");
        let start = "import unittest\nfrom twice import twice\nclass Twice(unittest.TestCase):\n";
        let tests = [
            "suite/test_twice.py",
            start,
            "    def test_<n>(self): self.assertEqual(twice(<n>), <2n>)\n",
            "",
        ];
        assert_same_everywhere(&config("unittest"), tests, &[IN_PYTHON]);
        assert_same_everywhere(&config("pytest"), tests, &[("twice.py", python, &PYTHON[..2])]);
    }
}

#[test]
fn junit() {
    if has_junit() {
        let start = "import org.junit.jupiter.api.*;\nclass TwiceTest {\n";
        let each =
            "@Test void of<n>() throws Exception { Assertions.assertEquals(<2n>, Twice.twice(<n>)); }\n";
        let config = "reference = 'model/Twice.java'\nsuite = { kind = 'junit', path = 'suite' }";
        assert_same_everywhere(
            config,
            ["suite/TwiceTest.java", start, each, "}"],
            &[("Twice.java", java, &[JAVA[0], JAVA[2]])],
        );
    }
}

#[test]
fn googletest_with_captured_output() {
    if crate::frameworks::has_header("gtest/gtest.h") {
        let start = "#include <gtest/gtest.h>\nextern \"C\" int twice(int);\n";
        let each = r#"TEST(Twice, Of<n>) { testing::internal::CaptureStdout(); printf("%d", twice(<n>));
            EXPECT_EQ(testing::internal::GetCapturedStdout(), "<2n>"); EXPECT_DEATH(abort(), ""); }"#;
        let config = "reference = 'model/twice.c'\nsuite = { kind = 'gtest', path = 'suite' }";
        assert_same_everywhere(config, ["suite/twice_test.cpp", start, each, ""], &[("twice.c", c, &C[..1])]);
    }
}
