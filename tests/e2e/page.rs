//! `report.html`, in a real browser.

use crate::browser::Browser;
use crate::harness::*;

#[test]
fn the_sample_class_can_be_explored_by_keyboard() {
    if !has(&["chromium", "python3", "gcc"]) {
        return;
    }
    let space = Space::new().copy("docs/class", "class").copy("testdata/ddr", "testdata/ddr");
    let space = space.file("judge.toml", "[problems.ddr]\nreference = 'builtin:ddr'\ntime_limit = 2");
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
    page.type_text("charlie");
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
    page.press("Escape");
    assert!(page.texts("dialog[open]").is_empty());

    assert_eq!(
        page.texts("#similar tbody td")[..4],
        ["100%", "ddr", "Sample, Alfa, 1001", "Sample, Bravo, 1002"]
    );
    page.focus("#similar tbody button");
    page.press("Enter");
    assert!(page.texts("dialog[open] .source").len() == 2 && page.texts("dialog[open] .shared").len() > 20);
    assert_eq!(page.troubles(), Vec::<&serde_json::Value>::new());
}

#[test]
fn markup_from_candidates_stays_text() {
    if !has(&["chromium"]) {
        return;
    }
    let markup = "</script><!--<img src=x onerror=f()>";
    let space = Space::echo().solution("<b>", format!("#!/bin/sh\necho '{markup}'"));
    space.run(&["run", "--report", "html=page.html"]).exits(1);
    let mut page = Browser::open(&space.path("page.html"));
    page.focus("tbody th button");
    page.press("Enter");
    assert_eq!(page.texts("dialog[open] .printed"), [format!("+{markup}")]);
    assert_eq!(page.texts("#dialog-title"), ["<b>"]);
    assert!(page.texts("img, b").is_empty() && page.troubles().is_empty());
}
