//! `report.html`, in a real browser.

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::harness::*;

#[test]
fn the_sample_class_can_be_explored_by_keyboard() {
    if !has(&["chromium", "python3", "gcc"]) {
        return;
    }
    let space = Space::new().copy("docs/class", "class").copy("testdata/ddr", "testdata/ddr");
    let space = space.file(
        "judge.toml",
        "[problems.ddr]\nreference = 'builtin:ddr'\ntime_limit = 1\n[languages.python]\ntime_factor = 3",
    );
    space.run(&["grade", "class/submissions", "--roster", "class/roster.csv", "--out", "out"]).exits(0);
    let mut page = Browser::open(&space.path("out/report.html"));
    assert_eq!(page.texts("#grid tbody th").len(), 10);
    assert_eq!(page.texts("#overview figure").len(), 3);
    page.focus("#grid th:nth-child(3) button");
    page.press("Enter");
    page.press("Enter");
    assert_eq!(
        page.texts("#grid tbody td:nth-child(3)")[..4],
        ["100", "100", "100", "90.91"],
        "sorted by total"
    );

    page.focus("#grid input");
    page.type_text("Charlie Sample");
    assert_eq!(page.texts("#grid tbody th"), ["Sample, Charlie"]);
    page.focus("#grid th:last-child button");
    ["Tab", "ArrowRight"].into_iter().for_each(|key| page.press(key));
    assert!(
        text(&page.evaluate("document.activeElement.textContent")).starts_with("✗ WA"),
        "a verdict is more than a colour"
    );
    page.press("Enter");
    assert_eq!(
        [page.texts("dialog[open] .expected"), page.texts("dialog[open] .printed")]
            .map(|lines| lines[0].clone()),
        ["-8", "+10"]
    );
    assert!(page.texts("dialog[open] .source")[0].contains("PRICE"));

    page.reload();
    page.shows("dialog[open] h2", "Sample, Charlie (1003)");
    assert_eq!(page.texts("#grid tbody th"), ["Sample, Charlie"]);
    assert_eq!(page.texts("[aria-sort=descending]"), ["Total"]);
    page.shows("dialog[open] .result", "ddr, group edge: ");
    let in_group = page.texts("dialog details").len();
    page.click("#rest", "All of ddr");
    assert!(page.texts("dialog details").len() > in_group);
    page.evaluate("history.back()");
    page.until("document.querySelector('#rest') !== null");
    page.evaluate("history.back()");
    page.until("!document.querySelector('dialog').open");
    assert_eq!(page.texts("#grid tbody th"), ["Sample, Charlie"]);

    page.shows("#legend", "TLE time limit exceeded");
    page.holds("document.querySelector('#grid').offsetTop < document.querySelector('#overview').offsetTop");
    page.shows("#overview figure:nth-child(1)", "; leaves out ");
    page.shows("#overview figure:nth-child(2)", "100% is 1 s for c; 3 s for python.");
    page.click("#overview td button", "edge/look-ahead");
    page.shows("dialog[open]", "Failed by 1 of the 7 students judged on it.");
    page.click("dialog[open] .failed button", "Sample, Charlie");
    page.shows("dialog[open] .result", "✗ WA ddr, case edge/look-ahead");
    page.close_dialog();

    page.resize(320, 500);
    page.holds("document.documentElement.scrollWidth <= document.documentElement.clientWidth");
    page.holds("(box => (box.scrollLeft = 999, box.scrollLeft > 0 && box.querySelector('tbody th').getBoundingClientRect().left > 0))(document.querySelector('#grid .scroll'))");
    page.click("#grid tbody th button", "Charlie");
    page.holds("dialog.scrollWidth <= dialog.clientWidth && dialog.getBoundingClientRect().right <= 320");
    page.holds("dialog.scrollTop = 300, dialog.scrollTop > 0");
    page.close_dialog();
    page.shows("#similar .group summary", "2 alike · ddr: Sample, Alfa (1001); Sample, Bravo (1002)");
    page.click("#similar .group tbody button", "");
    page.holds("dialog.scrollTop == 0 && dialog.scrollHeight > dialog.clientHeight");
    page.close_dialog();

    assert_eq!(
        page.texts("#similar .group tbody td")[1..4],
        ["ddr", "Sample, Alfa (1001)", "Sample, Bravo (1002)"]
    );
    page.focus("#similar .group tbody button");
    page.press("Enter");
    assert!(page.texts("dialog[open] .source").len() == 2 && page.texts("dialog[open] .shared").len() > 20);
    assert_eq!(page.troubles(), Vec::<&Value>::new());
}

#[test]
fn a_run_is_explained_and_markup_stays_text() {
    if !has(&["chromium", "python3"]) {
        return;
    }
    let markup = "</script><!--<img src=x onerror=f()>";
    let config = "[problems.p]\ngroups.a.points = 40\ngroups.b = { points = 60, requires = 'a' }\n\
        [problems.talk]\ntime_limit = '200ms'\ninteractor = { kind = 'kattis', path = 'talk' }";
    let space = Space::new()
        .file("judge.toml", config)
        .case("a/1", "one\n", "one\n")
        .case("b/1", "two\n", "two\n")
        .solution("<b>", ECHO_SH)
        .file("talk", "#!/bin/sh\necho ping; read word; exit 43")
        .file("testdata/talk/1.in", "7\n")
        .file("solutions/talk/hang", "#!/bin/sh\nread word; read word")
        .file("testdata/f/cases.toml", "[[case]]\ncall = 'twice(2)'\nreturns = 4")
        .file("solutions/f/f.py", "def twice(x): return 5")
        .file("testdata/g/cases.toml", "[[case]]\nargs = ['-n', 'x y']\nstdout = 'x'")
        .file("solutions/g/quiet", "#!/bin/sh");
    space.run(&["run", "p", "--report", "json=old.json"]).exits(0);
    let space = space.solution("<b>", format!("#!/bin/sh\nsed 's|one|{markup}|'"));
    space.run(&["run", "--baseline", "old.json", "--report", "html=page.html"]).exits(1);
    let mut page = Browser::open(&space.path("page.html"));
    page.shows("#changes", "✗ worsep/<b>");
    assert_eq!(page.texts("#changes tbody tr:first-child td")[3..], ["AC", "WA"]);
    page.click("tbody th button", "<b>");
    assert_eq!(page.texts("dialog[open] .printed"), [format!("+{markup}")]);
    assert_eq!(page.texts("#dialog-title"), ["<b>"]);
    assert!(page.texts("img, b").is_empty());
    page.close_dialog();
    page.click("td .noted", "⊘ 0, needs a");
    page.shows("dialog[open]", "group b earns nothing until a is passed");
    for (solution, wanted) in [
        ("hang", " s wall"),
        ("hang", "The interactor's input7Conversation"),
        ("f.py", "Calltwice(2)Expected4Returned5"),
        ("quiet", "Arguments-n 'x y'"),
    ] {
        page.close_dialog();
        page.click("tbody th button", solution);
        page.shows("dialog[open] details[open]", wanted);
    }

    let stored = repository().join("tests/formats/v1/scale.json");
    space.run(&["report", stored.to_str().unwrap(), "--report", "html=scale.html"]).exits(0);
    page.visit(&space.path("scale.html"), "");
    page.shows("#scaling figcaption", "logarithmic");
    page.shows("#scaling .label", "pairs.py: n^1.32");
    let ticks = page.texts("#scaling .tick");
    let is_round = |tick: &String| {
        matches!(tick.replace(|c: char| !matches!(c, '1'..='9'), "").as_str(), "1" | "2" | "5")
    };
    assert!(ticks.len() > 8 && ticks.iter().all(is_round), "{ticks:?}");
    assert_eq!(page.troubles(), Vec::<&Value>::new());
}

#[test]
fn a_large_class_with_marks_can_be_searched_sorted_and_printed() {
    if !has(&["chromium"]) {
        return;
    }
    let others = String::from_iter((1000..1595).map(|id| format!("Other {id},{id}\n")));
    let space = Space::echo()
        .file("judge.toml", "[grade]\nmarks = 'marks.csv'\nlate = '10%/day'\n")
        .file(
            "roster.csv",
            format!("name,id\n\"García, José\",101\nO’Test,102\nTwin,103\nTwin,104\nEd,105\n{others}"),
        )
        .file("marks.csv", "id,Style /20,adjust,days_late,comment\n101,15,-2,1,Neat\n102,20,,,\n")
        .file("in/garcia_LATE_101_9_p", ECHO_SH)
        .file("in/otest_102_9_p", "#!/bin/sh\necho no")
        .file("in/twin_103_9_p", ECHO_SH)
        .file("in/twin_104_9_p", "#!/bin/sh\necho no");
    let mut document =
        space.json(&["grade", "in", "--roster", "roster.csv", "--out", "out"]).exits(0).document();
    let results = document["results"].as_array_mut().unwrap();
    let broken = results.iter_mut().find(|result| text(&result["student_key"]).ends_with("103")).unwrap();
    (broken["verdict"], broken["score"], broken["message"]) =
        (json!("JE"), Value::Null, json!("the disk is full"));
    space.write("edited.json", document.to_string());
    space.run(&["report", "edited.json", "--report", "html=page.html"]);
    let mut page = Browser::open(&space.path("out/report.html"));
    page.visit(&space.path("page.html"), "#grid.sort=3&open=student&student=gone");
    page.shows("dialog[open]", "Not in this report");
    page.close_dialog();
    page.shows("#warnings", "596 of 600 students have no submission");
    page.shows("#attention li:first-child", "Twin (103): p: JE: the disk is full");
    page.shows("#overview figure:first-child", "1 with a judge error");
    for _ in 0..2 {
        assert_eq!(page.texts("#grid tbody td:nth-child(3)")[598..], ["–", "–"], "blanks are last");
        page.click("#grid thead button", "Total");
    }
    page.shows("#mistakes summary", "2 students");
    page.shows("#mistakes details[open]", "Smallest failing case: 1.");
    page.shows("#mistakes details[open]", "They fail case 1.");
    page.shows("#mistakes details[open] .printed", "+no");
    page.click("#mistakes .people button", "Twin (104)");
    page.shows("dialog[open] .result", "✗ WA p, case 1");
    page.close_dialog();
    page.focus("#grid tbody tr:nth-child(300) button");
    (0..20).for_each(|_| page.press("ArrowUp"));
    page.holds("(box => document.elementFromPoint(box.left + 2, box.top + 2) == document.activeElement)(document.activeElement.getBoundingClientRect())");
    let dark = json!([{"name": "prefers-color-scheme", "value": "dark"}]);
    let is_dark = "getComputedStyle(document.body).backgroundColor != 'rgb(255, 255, 255)'";
    page.call("Emulation.setEmulatedMedia", json!({"media": "screen", "features": dark}));
    page.holds(is_dark);
    page.call("Emulation.setEmulatedMedia", json!({"media": "print", "features": dark}));
    assert_eq!(page.evaluate(is_dark), false, "paper is white");
    assert_eq!(page.texts("#grid tbody tr").len(), 600);
    page.holds(
        "(box => box.clientHeight >= box.firstChild.offsetHeight)(document.querySelector('#grid .scroll'))",
    );
    page.call("Emulation.setEmulatedMedia", json!({"media": ""}));

    for (typed, name) in [("o'test", "O’Test"), ("otest", "O’Test"), ("jose GARCIA", "García, José")] {
        page.focus("#grid input");
        page.evaluate("document.activeElement.select()");
        page.type_text(typed);
        assert_eq!(page.texts("#grid tbody th"), [name]);
    }
    assert_eq!(
        page.texts("#grid tbody td")[3..],
        ["✓ AC 100", "100", "15", "−2", "−12"],
        "verdicts, then marks"
    );
    page.click("#grid tbody th button", "José");
    page.shows("#total", "Total: 101 · graded, late by 1 day · Automatic: 100 · Style /20: 15 · Adjustment: −2 · Late penalty: −12");
    page.shows("dialog[open]", "Comment: Neat");
    assert_eq!(page.troubles(), Vec::<&Value>::new());
}

#[test]
fn staff_see_deductions_assertions_and_an_interactors_secret() {
    if !has(&["chromium", "python3"]) {
        return;
    }
    let config = "[problems.largest]\nreference = 'model/largest.py'\nsuite = { kind = 'unittest', path = 'suite' }\n\
        rules = [{ forbid = ['sorted'], penalty = '25%' }]\n\
        [problems.talk]\ninteractor = { kind = 'kattis', path = 'talk' }";
    let suite = "import unittest, largest\nclass T(unittest.TestCase):\n    \
        def test_one(self): self.assertEqual(largest.of([1]), 1)\n    \
        def test_the_largest_is_found_when_it_comes_last(self): self.assertEqual(largest.of([1, 2]), 2)";
    let space = Space::new()
        .file("judge.toml", config)
        .file("model/largest.py", "def of(xs): return max(xs)")
        .file("suite/test_largest.py", suite)
        .file("talk", "#!/bin/sh\nread guess; exit 43")
        .file("testdata/talk/1.in", "swordfish\n")
        .file("in/ann/largest.py", "def of(xs):\n    return sorted(xs)[0]")
        .file("in/ann/talk.py", "print('trout')");
    space.run(&["grade", "in", "--layout", "folders", "--out", "out"]).exits(0);
    let feedback = std::fs::read_to_string(space.path("out/feedback/ann.txt")).unwrap();
    assert!(feedback.contains("trout") && !feedback.contains("swordfish"), "{feedback}");

    let mut page = Browser::open(&space.path("out/report.html"));
    page.shows("#legend", "⚑ a rule cost points");
    assert_eq!(page.texts("#grid tbody td:nth-child(3)"), ["25 ⚑"]);
    page.click("#grid td .noted", "⚑ −25");
    page.shows("dialog[open] .rules", "⚑ −25 forbid sorted (largest.py:2)");
    assert_eq!(page.texts("dialog[open] .source .broken"), ["    return sorted(xs)[0]"]);
    page.shows("dialog[open] details[open] pre", "self.assertEqual(largest.of([1, 2]), 2)");
    page.shows("dialog[open] details[open] pre", "AssertionError: 1 != 2");
    page.click("dialog[open] button", "Every problem");
    page.shows("dialog[open] details[open]", "The interactor's inputswordfish");
    page.close_dialog();

    // A long test name must not push its pass rate out of sight.
    page.resize(320, 500);
    page.holds("(box => box.scrollWidth <= box.clientWidth)(document.querySelector('#overview .scroll'))");
    assert_eq!(page.troubles(), Vec::<&Value>::new());
}
