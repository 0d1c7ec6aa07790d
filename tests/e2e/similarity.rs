//! Identical submissions, disguised copies and earlier work.

use serde_json::Value;

use crate::harness::*;

const GRADE: [&str; 4] = ["grade", "in", "--out", "out"];
const SHORT: &str =
    "total = 0\nfor word in input().split():\n    total += int(word) % 7\nprint(total, end='!')\n";
const OTHERS: [&str; 3] = [
    "import sys\nwhile text := sys.stdin.read(80):\n    sys.stdout.write(text[::-1] if text > 'a' else text * 2)\nsys.exit(3)\n",
    "for line in open(0):\n    print(line.rstrip(), end='\\n')\n    assert not line.isupper() or len(line) < 9, [line]\n",
    "import os\ntry:\n    os.write(1, os.read(0, 4096).lower())\nexcept OSError as why:\n    raise SystemExit({why: 5 ** 2})\n",
];

/// The sources are only compared, so no compiler is needed.
fn class(config: &str, programs: &[&str], extension: &str) -> Space {
    let languages = "[languages.python]\ncompile = []\nrun = 'cat'\n[languages.c]\ncompile = []\nrun = 'cat'";
    let space = Space::echo().config(&format!("{config}\n{languages}"));
    programs
        .iter()
        .enumerate()
        .for_each(|(number, program)| space.write(&format!("in/s{number}/main.{extension}"), program));
    space
}

fn pairs(document: &Value) -> Vec<String> {
    let shown = |pair: &Value| {
        let [a, b] = [0, 1].map(|side| text(&pair["sides"][side]["student_key"]));
        let earlier =
            pair.get("previous").map(|work| format!("{}/{}", text(&work["from"]), text(&work["student"])));
        format!(
            "{a} {} {}",
            if pair["identical"] == true { "=" } else { "~" },
            earlier.as_deref().unwrap_or(b)
        )
    };
    list(&document["class"]["similar"]).iter().map(shown).collect()
}

#[test]
fn short_identical_programs_are_pointed_out() {
    let space = class("", &[SHORT, OTHERS[0], &SHORT.replace('\n', " \r\n\r\n"), OTHERS[1]], "py");
    space.run(&GRADE).exits(0).says("1 similar pair, 1 identical");
    let document = space.json(&GRADE).document();
    assert_eq!(pairs(&document), ["s0 = s2"]);
    assert_eq!(document["class"]["similar"][0]["score"], 1.0);
}

#[test]
fn neither_one_line_nor_a_rare_language_is_evidence() {
    let c = |body: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{\n\tint n;\n\tscanf(\"%d\", &n);\n\t{body}\n\treturn 0;\n}}\n"
        )
    };
    let space = class("", &[&["print(input())"; 2][..], &OTHERS, &[SHORT]].concat(), "py")
        .file("in/c1/main.c", c("printf(\"%d\", n * n);"))
        .file("in/c2/main.c", c("while (n--) puts(\"x\");"));
    let document = space.json(&GRADE).document();
    assert_eq!(document["class"]["similar_groups"], serde_json::json!([]));
    assert!(!pairs(&document).contains(&"s0 = s1".into()));
}

#[test]
fn what_was_given_or_most_have_is_no_copy() {
    let listed = |space: Space| pairs(&space.file("given.py", SHORT).json(&GRADE).exits(0).document());
    assert_eq!(listed(class("starter = 'given.py'", &[SHORT, SHORT, OTHERS[0], OTHERS[1]], "py")), [""; 0]);
    assert_eq!(listed(class("", &[SHORT, SHORT, SHORT, SHORT, SHORT, OTHERS[0]], "py")), [""; 0]);
    let few_began = [[SHORT; 4].as_slice(), &[OTHERS[0]; 3]].concat();
    assert_eq!(listed(class("starter = 'given.py'", &few_began, "py")), ["s4 = s5", "s4 = s6", "s5 = s6"]);
    let provided = class("provide = 'given.py'", &OTHERS[..2], "py").file("given.py", SHORT);
    assert_eq!(provided.json(&GRADE).exits(0).document()["problems"][0]["starter"][0]["text"], SHORT);
}

#[test]
fn a_copy_survives_new_names_order_and_loops() {
    let original = r#"int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
int digits(long n) { int d = 0; for (; n > 0; n /= 10) d++; return d; }
int main() { int n; long sum = 0; int best = -1; scanf("%d", &n);
  for (int i = 1; i <= n; i++) { sum += gcd(i, n) * 3; if (i % 7 > best) best = i % 7; }
  printf("%ld %d\n", sum + best, digits(sum)); }"#;
    let copy = r#"int main() { int top = -1; long all = 0; int m; scanf("%d", &m); int k = 1;
  while (k <= m) { if (k % 7 > top) { top = k % 7; } all += common(k, m) * 3; k++; }
  printf("%ld %d\n", all + top, width(all)); }
int width(long v) { int w = 0; while (v > 0) { w++; v /= 10; } return w; }
int common(int x, int y) { return y ? common(y, x % y) : x; }"#;
    let read = |path: &str| std::fs::read_to_string(repository().join(path)).unwrap();
    let others = ["solutions/ddr/try_both_feet.c", "solutions/locker/modular/main.c"].map(read);
    let document = class("", &[original, &others[0], copy, &others[1]], "c").json(&GRADE).exits(0).document();
    assert_eq!(pairs(&document), ["s0 ~ s2"]);
    assert!(
        document["class"]["similar"][0]["score"].as_f64() > Some(0.85),
        "{}",
        document["class"]["similar"]
    );
}

#[test]
fn a_group_shares_what_is_rare_and_a_common_solution_is_none() {
    let common = "def search(x, seq):\n    for i, e in enumerate(seq):\n        if x <= e:\n            return i\n    return len(seq)\n";
    let own = "# walk untill we pass it\ndef search(needle,hay):\n  spot=0\n  while spot<len(hay) and hay[spot]<needle:\n    \
        spot+=1  # not yet!!\n  assert spot>=0,'cant happen'\n  return spot\n";
    let renamed = own.replace("spot", "at").replace("hay", "items");
    let programs = [[common; 8].as_slice(), &OTHERS, &[own, &renamed, own, "print(1)", "print(1)"]].concat();
    let space = class("", &programs, "py");
    let document = space.json(&GRADE).exits(0).document();
    let [group] = list(&document["class"]["similar_groups"]) else { panic!("{}", document["class"]) };
    assert_eq!(group["students"], serde_json::json!(["s11", "s12", "s13"]));
    assert_eq!(list(&group["links"]).len(), 2);
    let comments = &group["reasons"][0];
    assert_eq!(comments["kind"], "comment");
    assert_eq!(
        comments["examples"][0],
        serde_json::json!({ "text": "# walk untill we pass it", "others": 0 })
    );
    assert!(pairs(&document).contains(&"s0 = s1".into()), "the common solution is a weaker match");

    space.write("in/s12/main.py", common);
    assert_eq!(list(&space.json(&GRADE).document()["class"]["similar_groups"][0]["students"]).len(), 2);

    let given = class("starter = 'given.py'", &programs, "py").file("given.py", own);
    assert_eq!(given.json(&GRADE).document()["class"]["similar_groups"], serde_json::json!([]));
}

#[test]
fn earlier_work_is_compared_and_never_graded() {
    let space = class("[grade]\nprevious = ['2024', '2025.zip']", &[SHORT, OTHERS[0], OTHERS[1]], "py")
        .file("2024/old/main.py", SHORT)
        .file("2024/twin/main.py", OTHERS[2])
        .file(
            "2025.zip",
            zip(&[("older/main.py", OTHERS[1].replace("line", "row")), ("twin/main.py", OTHERS[2].into())]),
        );
    let document = space.json(&GRADE).exits(0).document();
    assert_eq!(pairs(&document), ["s0 = 2024/old", "s2 ~ 2025.zip/older"]);
    assert_eq!(document["class"]["similar"][0]["previous"]["sources"][0]["text"], SHORT);
    assert_eq!(columns(&space.read("out/gradebook.csv"), &["total"]), ["100"; 3]);
    for (shard, out) in [("1/2", "a"), ("2/2", "b")] {
        space.run(&["grade", "in", "--shard", shard, "--out", out]).exits(0);
    }
    assert_eq!(
        space.json(&["merge", "a", "b", "--out", "merged"]).exits(0).document()["class"],
        document["class"]
    );
    let with = |path| [&GRADE[..], &["--previous", path]].concat();
    assert_eq!(pairs(&space.json(&with("2024")).exits(0).document()), ["s0 = 2024/old"]);
    let twice = [with("2024"), vec!["--previous", "./2024"]].concat();
    assert_eq!(pairs(&space.json(&twice).exits(0).document()), ["s0 = 2024/old"]);
    space.run(&with("in/s0")).exits(2).says("apart from the submissions");
    space.run(&with("2023")).exits(2).says("2023");
}
