//! What is shown of a wrong output or value.

use crate::harness::*;

#[test]
fn output_is_shown_as_it_was_printed() {
    for checker in ["{ kind = 'contains' }", "{ kind = 'kattis', path = 'no' }"] {
        let ran = Space::echo()
            .config(&format!("checker = {checker}"))
            .file("no", "#!/bin/sh\nexit 43")
            .solution("a", "#!/bin/sh\necho debug; echo +7")
            .run(&["run"])
            .says("printed:\n  | debug\n  | +7\n");
        assert!(!ran.stdout.contains("difference"), "{ran:?}");
    }
}

#[test]
fn a_long_line_is_cut_around_its_difference() {
    let long = "x".repeat(3000);
    for kind in ["tokens", "lines", "exact", "float"] {
        Space::new()
            .config(&format!("checker.kind = '{kind}'"))
            .case("1", "", &format!("{long}right{long}\n"))
            .solution("a", format!("#!/bin/sh\necho {long}wrong{long}"))
            .run(&["run"])
            .says("xrightx")
            .says("xwrongx");
    }
}

#[test]
fn a_long_value_is_cut_around_its_first_real_difference() {
    let returns = format!("[{}'right']", "0.3, ".repeat(300));
    let ran = Space::new()
        .config("")
        .file("testdata/p/cases.toml", format!("[[case]]\ncall = 'f()'\nreturns = \"{returns}\""))
        .solution("a.py", "def f(): return [0.1 + 0.2] * 300 + ['wrong']")
        .judge();
    let case = ran.case(0);
    assert!(text(&case["message"]).contains("wrong") && text(&case["message"]).contains("right"), "{case}");
    assert!(text(&case["detail"]["expected"]).contains("right"), "{case}");
    assert!(text(&case["detail"]["returned"]).contains("wrong"), "{case}");
}

#[test]
fn a_long_counterexample_is_cut_around_its_difference() {
    Space::new()
        .config("generator = 'make'\nreference = 'model'")
        .file("make", "#!/bin/sh\necho $1")
        .file("model", "#!/bin/sh\nseq 200; echo right")
        .solution("a", "#!/bin/sh\nseq 200; echo wrong")
        .run(&["stress", "-s", "a", "--runs", "1"])
        .exits(1)
        .says("  | 200\n  | right\n")
        .says("  | 200\n  | wrong\n");
}
