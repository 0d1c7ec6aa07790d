//! `judge stress` and `judge scale`.

use crate::harness::*;

fn shipped() -> Space {
    Space::new().copy("judge.toml", "judge.toml").copy("solutions", "solutions")
}

#[test]
fn built_in_problems_shrink_to_the_shortest_input() {
    if !has(&["python3"]) {
        return;
    }
    let space = shipped();
    let ran = space
        .json(&[
            "stress",
            "ddr",
            "--solution",
            "solutions/ddr/greedy.py",
            "--runs",
            "5000",
            "--shrink-for",
            "1h",
            "--save",
        ])
        .exits(1);
    let found = ran.document();
    assert_eq!(
        ["input", "expected", "actual", "verdict"].map(|key| text(&found[key]).trim()),
        ["1 2 3 2 0", "8", "10", "WA"]
    );
    assert_eq!(space.read(&format!("{}/expected.txt", text(&found["saved"]))), "8\n");
    space.json(&["run", "ddr", "--solution", "greedy.py"]).cases_are("WA");

    let found = space
        .json(&["stress", "locker", "-s", "each_wheel.py", "--runs", "5000", "--shrink-for", "1h"])
        .exits(1)
        .document();
    assert_eq!(Vec::from_iter(text(&found["input"]).split_whitespace().map(str::len)), [2, 2]);
    let repeat: Vec<_> = text(&found["command"]).split(' ').skip(1).collect();
    space.run(&repeat).exits(1).says(text(&found["input"])).says("an optimal plan");
}

#[test]
fn a_right_solution_survives_and_a_broken_one_is_not_a_find() {
    let space = shipped();
    let found = space.json(&["stress", "ddr", "-s", "rolling.rs", "--runs", "300"]).exits(0).document();
    assert_eq!((found["found"].as_bool(), found["runs"].as_u64()), (Some(false), Some(300)));
    space.run(&["stress", "ddr", "-s", "no_steps.rs"]).exits(1).says("input:\n  | 0\n");
    space
        .file("bad.rs", "fn main(")
        .run(&["stress", "ddr", "-s", "bad.rs"])
        .exits(2)
        .says("does not compile");
}

#[test]
fn other_problems_shrink_by_size_and_tokens_the_same_at_any_j() {
    let generator = "#!/bin/sh\nx=$1; echo $2; for i in $(seq $2); do x=$(((x * 75 + 74) % 65537)); printf '%s ' $((x % 100)); done; echo";
    let sum = |skip: &str| {
        format!("#!/bin/sh\nread n; read all; s=0; for x in $all; do {skip} s=$((s + x)); done; echo $s")
    };
    let space = Space::new()
        .config("generator = 'gen'\nvalidator = 'valid'\nreference = 'model'")
        .file("gen", generator)
        .file("model", sum(""));
    let space = space.file(
        "valid",
        "#!/bin/sh\nread n; read all; set -- $all; [ $n -ge 2 ] && [ $n = $# ] || [ $n$# = 11 ]",
    );
    let space = space.file("mine", sum("[ $n -lt 3 ] || [ $x -lt 90 ] &&"));
    let finds = ["-j1", "-j7"].map(|jobs| {
        let found = space
            .json(&["stress", "-s", "mine", "--seed", "5", "--runs", "900", "--shrink-for", "1h", jobs])
            .exits(1)
            .document();
        (found["input"].clone(), found["runs"].clone())
    });
    assert_eq!(finds[0], finds[1]);
    let mut numbers: Vec<u32> =
        text(&finds[0].0).split_whitespace().map(|number| number.parse().unwrap()).collect();
    numbers.sort_unstable();
    assert_eq!(numbers, [0, 0, 3, 90]);
    space
        .file("gen", "#!/bin/sh\necho 5; echo 1")
        .run(&["stress", "-s", "mine"])
        .exits(2)
        .says("the generator made an invalid input");
}

#[test]
fn scale_tells_linear_memory_from_quadratic() {
    // Memory is the same on every machine. The fit of time is tested on fixed samples, beside its code.
    let solution = |power: u32| {
        let source =
            std::fs::read_to_string(repository().join("docs/class/submissions/sampledelta_1004_5004_ddr.c"))
                .unwrap();
        let waste = format!(
            "static long n; long bytes = {} * ++n / 1000 + {}; memset(kept = malloc(bytes), 1, bytes);",
            [0, 2][power as usize - 1] * 1000,
            [3999, 999][power as usize - 1]
        );
        format!(
            "#include <stdlib.h>\nvoid *volatile kept;\n{}",
            source.replace("&& pad;) {", &format!("&& pad;) {{ {waste}"))
        )
    };
    let space = Space::new()
        .config("reference = 'builtin:ddr'\ntime_limit = 20\nmemory_limit = '1GiB'")
        .solution("a_square.c", solution(2))
        .solution("line.c", solution(1));
    let ran = space.json(&["scale", "--max-size", "20000", "--report", "html=page.html"]).exits(0).document();
    let curves = list(&ran["scaling"]);
    assert_eq!([0, 1].map(|rank| text(&curves[rank]["solution"])), ["line.c", "a_square.c"]);
    assert_eq!([0, 1].map(|rank| curves[rank]["memory_exponent"].as_f64().unwrap().round()), [1.0, 2.0]);
    if has(&["chromium"]) {
        let mut page = crate::browser::Browser::open(&space.path("page.html"));
        assert!(page.texts("#scaling polyline").len() == 4 && page.troubles().is_empty());
        page.holds(
            "[...document.querySelectorAll('#scaling svg')].every((plot) => {
                const boxes = [...plot.querySelectorAll('text')].map((label) => label.getBoundingClientRect());
                const apart = (a, b) => a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top;
                return boxes.every((a, at) => boxes.slice(at + 1).every((b) => apart(a, b)));
            })",
        );
    }
}
