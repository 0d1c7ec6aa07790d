//! SQL is judged by its tables.

use std::process::Command;

use crate::harness::{Ran, Space, has, list};
use crate::submissions::{class, graded};

const PETS: &str = "CREATE TABLE pet(name TEXT, kind TEXT, kg REAL);
INSERT INTO pet VALUES ('Rex', 'dog', 10), ('Tom', 'cat', 0.1), ('Max', 'dog', 20), ('Kit', 'cat', 0.2);";

fn pets(config: &str, cases: &str) -> Space {
    Space::new()
        .config(&format!("database = 'pets.sql'\n{config}"))
        .file("pets.sql", PETS)
        .file("testdata/p/cases.toml", cases)
}

/// Writes a database and two worksheets, and prints for each part whether Python's `sqlite3` gives them equal rows.
const ORACLE: &str = r#"
import random, sqlite3
random.seed(29)
db = sqlite3.connect("t.db")
db.execute("CREATE TABLE t(a TEXT, b TEXT, n INTEGER, x REAL)")
texts = ["", " a", "a", "a b", "a|b", "a\nb", "it's", "é", "a,b", "007", "NULL", "\tq\x01", None]
db.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", [(*random.choices(texts, k=2), n % 5 - 1, n / 8) for n in range(24)])
db.commit()
alike = [["a", "trim(a)", "lower(a)", "a || ''", "ifnull(a, '')"], ["n", "n * 1.0", "abs(n)", "n + 0"], ["x", "round(x, 3)", "round(x, 2)"],
         ["a, b", "a || '|' || b", "a || ' ' || b", "b, a", "t.a, t.b"], ["n + 9007199254740993", "n + 9007199254740992"]]
rests = ["", "WHERE n > 0", "WHERE a = 'a'", "WHERE a = ''", "WHERE n > 9", "ORDER BY x DESC", "LIMIT 1"]
sheets, cases = ["", ""], open("testdata/p/cases.toml", "w")
for part in range(150):
    columns, rest = random.sample(alike, random.choice([1, 1, 2])), random.choice(rests)
    pair = [f"SELECT {', '.join(map(random.choice, columns))} FROM t {random.choice([rest] * 8 + rests[:1])};" for _ in sheets]
    sheets = [f"{sheet}-- Question {part}\n{query}\n" for sheet, query in zip(sheets, pair)]
    rows = [db.execute(query).fetchall() for query in pair]
    print(rows[0] == rows[1])
    print(f"[[case]]\npart = {part}", "" if rows[0] else "stdout = ''", sep="\n", file=cases, flush=True)
open("model.sql", "w").write(sheets[0])
open("other.sql", "w").write(".headers on\n.mode box\n" + sheets[1])
"#;

#[test]
fn it_agrees_with_pythons_sqlite3() {
    if !has(&["python3", "sqlite3"]) {
        return;
    }
    let space =
        Space::new().config("database = 't.db'\nreference = 'model.sql'\nsplit = '^-- Question (\\d+)'");
    space.write("testdata/p/cases.toml", "");
    let mut python = Command::new("python3");
    let said =
        Ran::from(python.args(["-c", ORACLE]).current_dir(space.path("")).output().unwrap()).exits(0).stdout;
    space.write("solutions/p/other.sql", space.read("other.sql"));
    let result = space.judge().result("other.sql");
    let verdicts = Vec::from_iter(list(&result["cases"]).iter().map(|case| case["verdict"] == "AC"));
    assert_eq!(verdicts, Vec::from_iter(said.lines().map(|line| line.starts_with("True"))));
    assert!((30..120).contains(&verdicts.iter().filter(|is| **is).count()));
}

#[test]
fn numbers_go_by_value_and_feedback_speaks_of_rows() {
    if !has(&["sqlite3"]) {
        return;
    }
    let files = [
        (
            "a/q.sql",
            ".headers on\n.mode column\nSELECT kind, sum(kg) FROM pet GROUP BY kind ORDER BY kind DESC;\n.quit",
        ),
        ("b/q.sql", "SELECT kind, sum(kg) + 0.001 FROM pet GROUP BY kind;"),
        ("c/q.sql", "SELECT kind || '|' || sum(kg) FROM pet GROUP BY kind;"),
    ];
    let cases = "[[case]]\nstdout = \"cat|0.3\\ndog|30\"";
    for (checker, totals, message) in [
        ("{}", ["0", "0", "0"], "row 1, column 2: expected `0.3`, got `0.301`"),
        ("{ any_order = true }", ["100", "0", "0"], "there is no row `cat|0.3`"),
        (
            "{ any_order = true, kind = 'float', tolerance = 0.01, exact_integers = false }",
            ["100", "100", "0"],
            "accepted",
        ),
    ] {
        let space = class(pets(&format!("checker = {checker}"), cases), &files);
        assert_eq!(graded(&space, &[], &["total"]), totals);
        assert!(space.read("out/feedback/b.txt").contains(message), "{}", space.read("out/feedback/b.txt"));
        assert!(space.read("out/feedback/c.txt").contains("expected 2 columns, got 1"));
    }
}

#[test]
fn each_part_and_each_check_is_judged_alone() {
    if !has(&["sqlite3"]) {
        return;
    }
    let cases = "[[case]]\npart = '1'\nstdout = '4'\n[[case]]\npart = 2\nstdin = 'SELECT max(kg) FROM pet;'\nstdout = '21'";
    let space = class(
        pets("split = '(?i)^-- *question (\\d+)'", cases),
        &[
            (
                "a/q.sql",
                "-- Question 2\nUPDATE pet SET kg = kg + 1;\nSELECT * FROM pet;\n--question 1\nSELECT count(*) FROM pet",
            ),
            ("b/q.sql", "-- Question 1\nSELEC;\n-- Question 2\nUPDATE pet SET kg = kg + 1"),
            (
                "ba/q.sql",
                "-- Question 01\rSELECT count(*)\r/\r1 FROM pet;\r/*\r-- Question 2\r*/\r.quit\r-- Question 2\r-- question 1 helped\rUPDATE pet SET kg = 21",
            ),
            ("bb/q.sql", "-- Question 1\nSELECT 'open;\n-- Question 2\nUPDATE pet SET kg = 21"),
            (
                "bc/q.sql",
                "/*\n-- Question 1\nCount them\n*/\nSELECT 4;\n/*\n-- Question 2\n*/\nUPDATE pet SET kg = 21",
            ),
            ("c/q.sql", "-- Question 2\nSELECT 'judge: check';\nSELECT 21;\nDELETE FROM pet;"),
        ],
    );
    assert_eq!(graded(&space, &[], &["total"]), ["100", "50", "100", "50", "100", "0"]);
    assert!(space.read("out/feedback/c.txt").contains("there is no part 1"));
    pets("", cases).run(&["run"]).exits(2).says("set split =");
}

#[test]
fn rows_in_the_write_ahead_log_count() {
    if !has(&["python3", "sqlite3"]) {
        return;
    }
    let space =
        Space::new().config("database = 't.db'").file("testdata/p/cases.toml", "[[case]]\nstdout = '7'");
    let edit = "import os, sqlite3\nd = sqlite3.connect('t.db')\nd.executescript('PRAGMA journal_mode = WAL; CREATE TABLE t(x); INSERT INTO t VALUES (7)')\nos._exit(0)";
    assert!(
        Command::new("python3").args(["-c", edit]).current_dir(space.path("")).status().unwrap().success()
    );
    let space = space.solution("q.sql", "SELECT x FROM t;");
    space.judge().gives(&[("q.sql", "AC")]);
    space.run(&["handout", "--out", "handout"]).exits(2).says("t.db-wal");
}
