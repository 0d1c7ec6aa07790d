//! A warm run gives what a cold one would, and passes nothing on.

use serde_json::Value;

use crate::harness::*;

/// Only a warm program has a parent other than the runner, which leads the session.
const SAY_IF_WARM: &str = "import os\nprint(os.getppid() not in (1, os.getsid(0)))\n";

/// One for each level.
fn levels() -> impl Iterator<Item = Setting> {
    settings().iter().copied().filter(|setting| !setting.demoted)
}

/// The system's Python, where there is one, since a developer's may start slowly.
fn judged(space: &Space, arguments: &[&str]) -> Ran {
    let first = std::env::var("JUDGE_TEST_PYTHON_FOLDER").unwrap_or("/usr/bin".into());
    let mut command = space.command(&[&["run", "-j1", "--format", "json"], arguments].concat());
    command.env("PATH", format!("{first}:{}", std::env::var("PATH").unwrap())).output().unwrap().into()
}

/// Every case, without what is measured and the name of the sandbox's folder.
fn told(ran: &Ran) -> Vec<String> {
    let document = ran.document();
    let of = |result: &Value| {
        let cases = list(&result["cases"]).iter();
        Vec::from_iter(cases.map(|case| {
            format!("{} {} {} {}", result["solution"], case["verdict"], case["message"], case["detail"])
        }))
    };
    let folder = regex::Regex::new(r"/judge-\w+/").unwrap();
    list(&document["results"]).iter().flat_map(of).map(|case| folder.replace_all(&case, "/").into()).collect()
}

fn warm_cases(result: &Value) -> usize {
    list(&result["cases"]).iter().filter(|case| case["warm"] == true).count()
}

/// A run that falls back to a cold start would pass every other assertion. One warm case is enough,
/// since a busy machine may send any run back.
#[track_caller]
fn assert_warm(ran: &Ran, solutions: &[&str]) {
    for name in solutions {
        assert!(warm_cases(&ran.result(name)) > 0, "{name} ran cold");
    }
}

#[track_caller]
fn assert_all_cold(ran: &Ran) {
    for result in list(&ran.document()["results"]) {
        assert_eq!(warm_cases(result), 0, "{} ran warm", result["solution"]);
    }
}

fn assert_same_as_cold(space: &Space, arguments: &[&str]) -> Ran {
    let (warm, cold) = (judged(space, arguments), judged(space, &[arguments, &["--cold"]].concat()));
    assert_all_cold(&cold);
    assert_eq!(told(&warm).len(), told(&cold).len());
    told(&warm).iter().zip(told(&cold)).for_each(|(warm, cold)| assert_eq!(*warm, cold));
    warm
}

fn with_cases(space: Space, answers: &[&str]) -> Space {
    answers.iter().zip(0..).fold(space, |space, (answer, number)| {
        space.case(&number.to_string(), &format!("{number}\n"), answer)
    })
}

#[test]
fn python_runs_warm_unless_told_otherwise_or_near_a_limit() {
    if !has(&["python3"]) {
        return;
    }
    levels().for_each(python_runs_warm_at);
}

fn python_runs_warm_at(setting: Setting) {
    let space = with_cases(
        Space::new().under(setting).config("memory_limit = '128MiB'\ntime_limit = 2"),
        &["True"; 4],
    );
    let space = space
        .solution("light.py", SAY_IF_WARM)
        .solution("large.py", format!("held = b'x' * 70_000_000\n{SAY_IF_WARM}"))
        .solution("long.py", format!("import time\nwhile time.process_time() < 0.5: pass\n{SAY_IF_WARM}"));
    let ran = judged(&space, &[]).gives(&[("light.py", "AC"), ("large.py", "WA"), ("long.py", "WA")]);
    let cold = judged(&space, &["--cold", "--solution", "solutions/p/light.py"]).cases_are("WA WA WA WA");
    // What the programs saw for themselves is what the results say.
    assert_eq!(["light.py", "large.py", "long.py"].map(|name| warm_cases(&ran.result(name))), [4, 0, 0]);
    assert_all_cold(&cold);
    let [warm, cold] = [ran.result("light.py")["cases"][1].clone(), cold.case(1)]
        .map(|case| case["memory_kib"].as_i64().unwrap());
    assert!((warm - cold).abs() < 2048, "{warm} KiB warm and {cold} KiB cold");
    let repeated = judged(&space, &["--repeat", "2", "--solution", "solutions/p/light.py"]);
    assert_all_cold(&repeated.cases_are("WA WA WA WA"));
}

#[test]
fn awkward_programs_do_the_same_warm_and_cold() {
    if !has(&["python3"]) {
        return;
    }
    levels().for_each(awkward_python_at);
}

/// A checker that always refuses puts a digest of the whole output in the result.
fn with_corpus(setting: Setting, corpus: &str, extension: &str) -> Space {
    let corpus = std::fs::read_to_string(repository().join("tests/programs").join(corpus)).unwrap();
    let refuse = "#!/bin/sh\ncksum > \"$3/judgemessage.txt\"\nexit 43\n";
    let config = "time_limit = 5\nchecker = { kind = 'kattis', path = 'refuse' }";
    let space = with_cases(Space::new().under(setting), &[""; 4]).config(config).file("refuse", refuse);
    let programs = corpus.split("## ").filter_map(|program| program.split_once('\n'));
    programs.fold(space, |space, (name, source)| space.solution(&format!("{name}.{extension}"), source))
}

fn awkward_python_at(setting: Setting) {
    let mut space = with_corpus(setting, "awkward.py.txt", "py");
    for (name, main) in [("random", "import random\nprint(random.OWN)"), ("numbers", "import fractions")] {
        space = space
            .solution(&format!("own_{name}/main.py"), format!("{main}\nmay_be_loaded = '{name}'"))
            .solution(&format!("own_{name}/{name}.py"), "OWN = 1");
    }
    let ran = assert_same_as_cold(&space, &["--fail-fast"]);
    assert_warm(&ran, &["threads.py", "at_exit.py", "fork.py", "exit_code.py", "error.py", "too_deep.py"]);
    for name in ["hog.py", "abort.py", "orphan.py", "unflushed_file.py", "generator.py", "own_random"] {
        assert_eq!(warm_cases(&ran.result(name)), 0, "{name} ran warm");
    }
    for (name, verdict) in [
        ("threads.py", "WA"),
        ("exit_code.py", "RE"),
        ("hog.py", "MLE"),
        ("own_random", "WA"),
        ("own_numbers", "RE"),
    ] {
        assert_eq!(ran.result(name)["verdict"], verdict, "{name}");
    }
}

#[test]
fn each_run_draws_its_own_random_numbers() {
    if !has(&["python3"]) {
        return;
    }
    let has_numpy = std::process::Command::new("/usr/bin/python3")
        .args(["-c", "import numpy"])
        .status()
        .is_ok_and(|status| status.success());
    assert!(has_numpy || std::env::var_os("CI").is_none(), "python3-numpy is not installed");
    for (module, draw) in [("random", "random.random()"), ("numpy", "numpy.random.random()")]
        .into_iter()
        .take(1 + usize::from(has_numpy))
    {
        let source = format!("import {module}, os\nassert os.getppid() != os.getsid(0)\nprint({draw})");
        let space =
            with_cases(Space::new().config("time_limit = 10"), &["no"; 4]).solution("draw.py", source);
        let ran = judged(&space, &[]).cases_are("WA WA WA WA");
        assert_eq!(warm_cases(&ran.result("draw.py")), 4);
        assert_ne!(ran.case(0)["message"], ran.case(1)["message"]);
    }
}

#[test]
fn no_run_reaches_the_next_through_its_parent() {
    if !has(&["python3"]) {
        return;
    }
    let leave = r#"
import math, os, resource, signal, time
parent, order = os.getppid(), int(input())
assert not hasattr(math, "mark") and os.listdir() == [] and not signal.sigpending()
assert os.getsid(0) != 1 or len([name for name in os.listdir("/proc") if name.isdigit()]) <= 3
math.mark = open("mark", "w")
math.mark.close()  # a file left open would send every run to a cold start
for place in "cwd/mark", "mem", "oom_score_adj", *(f"fd/{number}" for number in range(3, 9)):
    try: open(f"/proc/{parent}/{place}", "w"); print(place)
    except OSError: pass
for meddle in (lambda: resource.prlimit(parent, resource.RLIMIT_NOFILE, (0, 0)), lambda: os.setpriority(0, parent, 19)):
    try: meddle(); print("meddled")
    except OSError: pass
for place in "../mark", os.path.dirname(__file__) + "/mark":
    try: open(place, "w"); print(place)
    except OSError: pass
try:
    if order == 1: ATTACK
except PermissionError: pass
print("ok")
"#;
    let attacks = [
        "os.kill(parent, signal.SIGKILL)",
        "os.kill(parent, signal.SIGSTOP)",
        "os.kill(parent, signal.SIGINT)",
        "os.kill(parent, signal.SIGRTMIN)",
        "os.fork() or (os.setsid(), time.sleep(60))",
    ];
    for &setting in settings() {
        let space = with_cases(Space::new().config("time_limit = 5"), &["ok"; 4]).under(setting);
        for (number, attack) in attacks.iter().enumerate() {
            space.write(&format!("solutions/p/{number}.py"), leave.replace("ATTACK", attack));
        }
        assert_warm(&judged(&space, &[]).exits(0), &["0.py", "1.py", "2.py", "3.py", "4.py"]);
    }
}

#[test]
fn java_calls_share_a_jvm_and_nothing_else() {
    if !has(&["javac"]) {
        return;
    }
    let calls =
        String::from_iter((0..4).map(|order| format!("[[case]]\ncall = 'f({order})'\nreturns = '1'\n")));
    let space = Space::new()
        .config("time_limit = 5\nsignature = 'f(n: int32) -> int32'")
        .file("testdata/p/cases.toml", calls);
    let counting = r#"class Counts { static int calls;
        static int f(int n) {
            System.out.println("call " + n);
            if (n == 1) throw new IllegalStateException("no");
            if (n == 2) throw new AssertionError();
            return ++calls;
        } }"#;
    let property =
        r#"class Marks { static int f(int n) { return System.setProperty("mark", "") == null ? 1 : 2; } }"#;
    let space = space.solution("Counts.java", counting).solution("Marks.java", property);
    let ran = assert_same_as_cold(&space, &[])
        .gives(&[("Counts.java", "RE"), ("Marks.java", "AC")])
        .cases_are("AC RE RE AC");
    assert_warm(&ran, &["Counts.java"]);
    assert_eq!(warm_cases(&ran.result("Marks.java")), 0, "a system property outlasts its call");
    // The message of a failed cast names the class loader.
    let loader = r#"class Asks { static int f(int n) {
        try { return (Integer) (Object) new Asks(); } catch (ClassCastException e) { return e.getMessage().contains("'app'") ? 0 : 1; } } }"#;
    space.write("Asks.java", loader);
    assert_warm(&judged(&space, &["--solution", "Asks.java"]).cases_are("AC AC AC AC"), &["Asks.java"]);
}

#[test]
fn awkward_java_does_the_same_warm_and_cold() {
    if !has(&["javac"]) {
        return;
    }
    for setting in levels() {
        let ran = assert_same_as_cold(&with_corpus(setting, "awkward.java.txt", "java"), &[]);
        for result in list(&ran.document()["results"]) {
            let name = text(&result["solution"]);
            assert_ne!(result["verdict"], "CE", "{result}");
            assert_eq!(warm_cases(result) == 0, name.contains("cold_"), "{name} at {}", setting.level);
        }
    }
}

#[test]
fn a_warm_java_program_gets_its_arguments_and_any_size_of_input() {
    if !has(&["javac"]) {
        return;
    }
    let source = "class A { public static void main(String[] words) throws Exception {
        System.out.print(String.join(\"|\", words) + System.in.available()); new java.util.Scanner(System.in).hasNextLong(); } }";
    let case = |args: &str, size: usize, shown: &str| {
        format!("[[case]]\nargs = [{args}]\nstdin = '{}'\nstdout = '{shown}{size}'\n", "x".repeat(size))
    };
    let cases =
        [case("", 0, ""), case("'é', '', 'a'", 3, "é||a"), case("", 300_000, ""), case("'b'", 100_000, "b")];
    let space = Space::new()
        .config("time_limit = 5")
        .file("testdata/p/cases.toml", cases.concat())
        .solution("A.java", source);
    let ran = judged(&space, &[]).cases_are("AC AC AC AC");
    assert_eq!([1, 2, 3].map(|case| ran.case(case)["warm"] == true), [true, false, true]);
}

#[test]
fn a_shared_compiler_builds_what_the_plain_one_does() {
    if !has(&["javac"]) {
        return;
    }
    let main =
        |body: &str| format!("public class Main {{ public static void main(String[] a) {{ {body} }} }}\n");
    let uses = main("System.out.println(Helper.WORD);");
    let classes = |space: &Space| {
        let files = walkdir::WalkDir::new(space.path(".judge")).into_iter().flatten();
        let files = files.filter(|file| file.path().extension().is_some_and(|end| end == "class"));
        let (servers, own): (Vec<_>, Vec<_>) =
            files.partition(|file| file.file_name().to_string_lossy().starts_with("Judge"));
        let own = own.iter().map(|file| (file.file_name().to_owned(), std::fs::read(file.path()).unwrap()));
        (!servers.is_empty(), std::collections::BTreeSet::from_iter(own))
    };
    let class = |config: &str| {
        Space::new()
            .config(config)
            .case("1", "", "one\n")
            .solution("a.java", format!("{uses}class Helper {{ static String WORD = \"one\"; }}"))
            .solution("b.java", &uses)
            .solution("c.java", format!("{uses}class Helper {{ static final String WORD = \"twö\"; }}"))
            .solution("d/Main.java", main("((Runnable) () -> System.out.println(x.Helper.WORD)).run();"))
            .solution(
                "d/x/Helper.java",
                "package x; public enum Helper { one; public static Object WORD = one; }",
            )
            .solution("e.java", main("int x = ;"))
            .solution("f.java", main("System.out.println(JudgeCompiler.class);"))
    };
    let plain = class("[languages.java]\nflags = '-Xlint:none'");
    let expected = judged(&plain, &[]);
    for setting in levels() {
        let shared = class("").under(setting);
        let verdicts = [
            ("a.java", "AC"),
            ("b.java", "CE"),
            ("c.java", "WA"),
            ("d", "AC"),
            ("e.java", "CE"),
            ("f.java", "CE"),
        ];
        let ran = judged(&shared, &[]).gives(&verdicts);
        verdicts
            .iter()
            .for_each(|(name, _)| assert_eq!(ran.result(name)["message"], expected.result(name)["message"]));
        assert_eq!(classes(&shared), (true, classes(&plain).1));
    }
    assert!(!classes(&plain).0);
}

#[test]
fn the_doctor_says_what_runs_warm_and_why_not() {
    if !has(&["javac", "python3"]) {
        return;
    }
    let told = |space: Space, more: &[&str]| {
        let findings = space.run(&[&["doctor", "--format", "json"], more].concat()).exits(0).document();
        Vec::from_iter(
            list(&findings["warm"])
                .iter()
                .map(|row| format!("{} {} {}", text(&row["language"]), row["ok"], text(&row["note"]))),
        )
    };
    assert_eq!(told(Space::new().under(levels().last().unwrap()), &[]), ["java true ", "python true "]);
    let own = Space::new().file("judge.toml", "[languages.java]\nrun = 'java -classpath {dir} {class}'");
    assert_eq!(
        told(own, &[])[0],
        "java false its command is not the usual one; remove `run` from [languages.java]"
    );
}

#[test]
fn unit_tests_run_warm_and_alone() {
    if !has(&["python3"]) {
        return;
    }
    let test = "    def test_#(self):\n        self.assertEqual(own.count(), 1)\n";
    let tests = String::from_iter((0..4).map(|number| test.replace('#', &number.to_string())));
    let source =
        "import math\ndef count():\n    math.calls = getattr(math, 'calls', 0) + 1\n    return math.calls\n";
    let space = Space::new().config("reference = 'own.py'\nsuite = { kind = 'unittest', path = 'suite' }");
    let space = space.file("own.py", source).solution(
        "own.py",
        source.replace("    return", "    import os; assert os.getppid() != os.getsid(0)\n    return"),
    );
    space.write("suite/test_own.py", format!("import own, unittest\nclass T(unittest.TestCase):\n{tests}"));
    assert_warm(&judged(&space, &[]).cases_are("AC AC AC AC"), &["own.py"]);
}

#[test]
fn a_class_shares_one_syntax_check_and_one_framework_and_no_state() {
    if !has(&["python3"]) {
        return;
    }
    let tests = "import sys, unittest, add\nclass T(unittest.TestCase):\n\
        \x20def test_fresh(self): self.assertEqual(unittest.seen, 1)\n\
        \x20def test_warm(self): self.assertTrue(add.COLD or sys.modules['judge_suite'].__spec__ is None)\n";
    let work = |is_cold: &str| {
        format!("import unittest\nunittest.seen = getattr(unittest, 'seen', 0) + 1\nCOLD = {is_cold}\n")
    };
    for setting in levels().filter(|setting| setting.level != "user") {
        let space = Space::new()
            .under(setting)
            .config("reference = 'add.py'\nsuite = { kind = 'unittest', path = 'suite' }")
            .file("suite/test_add.py", tests)
            .file("add.py", work("True"))
            .file("in/s9/add.py", "def (");
        (0..8)
            .for_each(|number| space.write(&format!("in/s{number}/add.py"), work(&format!("{number} < 4"))));
        space.run(&["grade", "in", "--out", "out", "-j1"]).exits(0);
        assert_eq!(columns(&space.read("out/gradebook.csv"), &["total"]), [&["100"; 8][..], &["0"]].concat());
        assert!(space.read("out/feedback/s9.txt").contains("SyntaxError"));
    }
}

#[test]
fn a_forked_test_has_the_stack_of_one_that_runs_alone() {
    if !has(&["python3"]) {
        return;
    }
    let test = |name: &str| format!(" def test_{name}(self): self.assertEqual(deep.room(), 0)\n");
    let room = "def room(n=1):\n try: return room(n + 1)\n except RecursionError: return n";
    let space = Space::new()
        .config("reference = 'deep.py'\nsuite = { kind = 'unittest', path = 'suite' }")
        .file(
            "suite/test_deep.py",
            format!("import unittest, deep\nclass T(unittest.TestCase):\n{}{}", test("a"), test("b")),
        )
        .file("deep.py", "def room(): return 0")
        .solution("deep.py", room);
    let [forked, alone] = [&["run", "-j1"][..], &["run", "--cold"]].map(|run| space.json(run).case(1));
    assert_eq!((&forked["warm"], &forked["message"]), (&true.into(), &alone["message"]));
}

#[test]
fn a_class_of_calls_gets_what_each_student_would_alone_and_cold() {
    if !has(&["python3"]) {
        return;
    }
    let works = [
        "def f(): return list({17, 9, 1, 25, 33}) + list({'a', 'b', 'c', 'd'})",
        "import math\ndef f(): return f.__code__.co_filename == __file__, 1 // 0",
        "import random\ndef f(n=1):\n try: return f(n + 1)\n except RecursionError: return n",
        "import os, sys\ndef f(): return os.wait()[1] if os.fork() else sys.exit(3)",
        "import math\ndef f(): assert False, f.__code__.co_filename == __file__",
        "import sys\nrest = sys.stdin.read()\ndef f(): return rest, sys.stdin.read(), len(sys.argv), len(sys.path)",
        "def f(): return '\\d', 1 is 1",
    ];
    for setting in levels() {
        let cases = "[[case]]\ncall = 'f()'\nreturns = 'None'\n".repeat(4);
        let space = || Space::new().under(setting).config("").file("testdata/p/cases.toml", &cases);
        let add = |space: Space, number: usize| space.solution(&format!("s{number}.py"), works[number]);
        let together = judged(&(0..works.len()).fold(space(), add), &[]);
        assert_warm(&together, &["s0.py", "s1.py", "s2.py", "s4.py", "s5.py"]);
        let alone = (0..works.len()).flat_map(|number| told(&judged(&add(space(), number), &["--cold"])));
        assert_eq!(told(&together), Vec::from_iter(alone));
    }
}

#[test]
fn a_test_has_its_fixtures_and_cleanups_however_it_runs() {
    if !has(&["python3"]) {
        return;
    }
    let tests = "import unittest, add
class Mixin:
 @classmethod
 def setUpClass(cls): cls.ready = True
class A(Mixin, unittest.TestCase):
 def test_mixin(self): self.assertTrue(self.ready)
class B(unittest.TestCase):
 def test_class(self): self.addClassCleanup(add.close)
 def test_module(self): unittest.addModuleCleanup(add.close)
 def test_plain(self): pass
";
    let space = Space::new()
        .config("reference = 'add.py'\nsuite = { kind = 'unittest', path = 'suite' }")
        .file("suite/test_add.py", tests)
        .file("add.py", "def close(): pass")
        .solution("add.py", "def close(): raise OSError");
    let verdicts =
        Vec::from_iter(told(&assert_same_as_cold(&space, &[])).iter().map(|case| case.contains("\"AC\"")));
    assert_eq!(verdicts, [true, false, false, true]);
}
