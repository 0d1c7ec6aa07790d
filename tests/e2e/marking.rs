//! Marking in the staff page, and grading with the files that it saves.

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::firefox::Firefox;
use crate::harness::*;

const CONFIG: &str = "[grade]\nmarks = 'marks/*.json'\nroster = 'roster.csv'\nlayout = 'folders'\n\
    [[grade.rubric]]\nname = 'Style'\npoints = 10\nitems = { 'Unclear names' = -2, 'No comments' = -3 }\n";
const WRONG: &str = "#!/bin/sh\necho no # why\n";
pub const GRADE: [&str; 4] = ["grade", "in", "--out", "out"];

pub fn class() -> Space {
    Space::echo()
        .file("judge.toml", CONFIG)
        .file("roster.csv", "name,id,section\nann,11,Lab 1\nbo,12,Lab 10\ncy,21,Lab 1\n")
        .file("in/ann/p", "#!/bin/sh\ncat\n")
        .file("in/bo/p", WRONG)
        .file("in/cy/p", WRONG)
}

pub fn totals(space: &Space) -> Vec<String> {
    columns(&space.read("out/gradebook.csv"), &["total"])
}

pub trait Page {
    fn value(&mut self, expression: &str) -> Value;
    /// Real keys. A line break is Enter, and `↓` the arrow.
    fn keys(&mut self, keys: &str);
    fn refresh(&mut self);

    fn waits_for(&mut self, selector: &str, wanted: &str) {
        let text =
            format!("[...document.querySelectorAll({selector:?})].map(node => node.textContent).join()");
        eventually(&format!("{selector} has {wanted}"), || {
            crate::harness::text(&self.value(&text)).contains(wanted)
        });
    }

    fn enter(&mut self, selector: &str) {
        self.value(&format!("document.querySelector({selector:?}).focus()"));
        self.keys("\n");
    }

    fn load(&mut self, content: &str) {
        self.value(&format!(
            "((input, chosen) => {{ chosen.items.add(new File([{}], 'm.json')); input.files = chosen.files; \
             input.dispatchEvent(new Event('change')) }})(document.querySelector('[type=file]'), new DataTransfer())",
            json!(content)
        ));
    }
}

impl Page for Browser {
    fn value(&mut self, expression: &str) -> Value {
        self.evaluate(expression)
    }

    fn keys(&mut self, keys: &str) {
        for key in keys.chars() {
            match key {
                '\n' => self.press("Enter"),
                '↓' => self.press("ArrowDown"),
                _ => drop(
                    self.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": key, "text": key})),
                ),
            }
        }
    }

    fn refresh(&mut self) {
        self.reload();
    }
}

impl Page for Firefox {
    fn value(&mut self, expression: &str) -> Value {
        self.call("ExecuteScript", json!({"script": format!("return {expression}"), "args": []}))
    }

    fn keys(&mut self, keys: &str) {
        let keys = keys.replace('\n', "\u{e006}").replace('↓', "\u{e015}");
        let strokes =
            keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        self.call(
            "PerformActions",
            json!({"actions": [{"type": "key", "id": "keys", "actions": Vec::from_iter(strokes)}]}),
        );
    }

    fn refresh(&mut self) {
        self.call("Refresh", json!({}));
    }
}

fn whole_round(space: &Space, page: &mut impl Page) {
    page.value("nameMarker('me')");
    page.enter("#mistakes .action");
    page.keys("Read the input\n");
    page.enter("#marking .action");
    page.waits_for("#dialog-title", "ann");
    page.keys("1c↓\n<b>f1</b>\nn");
    page.waits_for("#dialog-title", "bo");
    page.waits_for("code.comment", "# why");
    page.keys("12c\n");
    page.enter(".earlier button:last-child");
    page.refresh();
    page.waits_for("legend", "Style: 5 / 10");
    page.waits_for("#progress", "2 of 3 marked. Not saved to a file: your work on 3 students.");
    page.waits_for(".code .note", "<b>f1</b>");
    page.keys("nfs");
    page.waits_for("#progress", "3 of 3 marked. Your work on 3 students is in the file");
    let file = space.path("marks/marks-p-me.json");
    eventually("the download", || std::fs::read(&file).is_ok_and(|bytes| bytes.ends_with(b"\n}")));

    space.run(&GRADE).exits(0);
    assert_eq!(totals(space), ["108", "5", "10"]);
    let feedback = space.read("out/feedback/ann_11.txt");
    assert!(feedback.contains("  Style: 8 / 10\n    Unclear names: -2\n"), "{feedback}");
    assert!(feedback.contains("p, p:2\n  | cat\n  > <b>f1</b>\n"), "{feedback}");
    assert!(space.read("out/feedback/cy_21.txt").contains("p\n  > Read the input\n"));

    page.value("localStorage.clear()");
    page.refresh();
    page.waits_for("#progress", "3 of 3 marked. Nothing to save yet.");
    let saved = space.read("marks/marks-p-me.json");
    page.load(&saved[..40]);
    page.waits_for("#loaded", "is damaged");
    page.load(&saved.replace("\"p\"", "\"q\""));
    page.waits_for("#loaded", "another assignment");
    page.load(&saved);
    page.waits_for("#loaded", "Loaded 3 students.");
    page.keys("j");
    page.waits_for(".note", "<b>f1</b>");
    assert_eq!(page.value("document.querySelectorAll('b').length"), 0);

    space.write("in/ann/p", WRONG);
    space.run(&GRADE).exits(0);
    page.refresh();
    page.waits_for(".desk", "changed after it was marked");
    page.waits_for("legend", "Style: not marked");
}

#[test]
fn a_whole_round_in_chromium() {
    if !has(&["chromium"]) {
        return;
    }
    let space = class();
    space.run(&GRADE).exits(0);
    let mut page = Browser::open(&space.path("out/report.html"));
    page.call("Page.setDownloadBehavior", json!({"behavior": "allow", "downloadPath": space.path("marks")}));
    whole_round(&space, &mut page);
    page.close_dialog();

    page.focus("#grid input");
    page.type_text("lab 1");
    assert_eq!(page.texts("#grid tbody th"), ["ann", "cy"]);
    page.shows("#grid [role=status]", "2 of 3 shown: 1 needs attention, 1 graded.");
    page.shows("#overview", "Counts 2 students.");
    page.shows("#marking", "1 of 2 marked in Lab 1.");
    page.click("#marking label", "Hide names");
    page.click("#marking .action", "Mark");
    page.shows("#dialog-title", "Student ");
    page.holds(r"!/\bann/.test(dialog.innerText + location.hash)");
    assert_eq!(page.troubles(), Vec::<&Value>::new());
}

#[test]
fn a_whole_round_in_firefox() {
    if !has(&["firefox-esr"]) {
        return;
    }
    let space = class().file("marks/.keep", "");
    space.run(&GRADE).exits(0);
    whole_round(&space, &mut Firefox::open(&space.path("out/report.html"), &space.path("marks")));
}

fn marked_class() -> Space {
    class().copy("tests/formats/marks-v1", "marks")
}

#[test]
fn a_saved_file_follows_the_rubric_and_the_source_that_was_read() {
    let space = marked_class()
        .file("a.csv", "id,adjust\n11,1\n")
        .file("b.csv", "id,Style /10,Oral /5\n11,8,5\n21,4,0\n");
    space.run(&GRADE).exits(0);
    assert_eq!(totals(&space), ["108", "5", ""]);
    space.run(&[&GRADE[..], &["--marks=a.csv", "--marks=marks/a.json", "--marks=b.csv"]].concat()).exits(0);
    assert_eq!(totals(&space), ["114", "", "4"]);
    space.write("judge.toml", CONFIG.replace("-2", "-9"));
    space.run(&GRADE).exits(0);
    assert_eq!(totals(&space), ["101", "0", ""]);
    space.write("in/ann/p", "#!/bin/sh\ncat -\n");
    space.run(&GRADE).exits(0).says("changed after it was marked");
    assert_eq!(totals(&space), ["", "0", ""]);
    assert!(!space.read("out/feedback/ann_11.txt").contains("Well done"));
}

#[test]
fn marks_that_cannot_be_trusted_change_nothing() {
    let space = marked_class();
    space.run(&GRADE).exits(0);
    let (saved, before) = (space.read("marks/a.json"), space.read("out/results.json"));
    for (content, why) in [
        (saved[..90].into(), "marks/b.json: is damaged"),
        (saved.replace("\"schema\": 1", "\"schema\": 3"), "upgrade the judge"),
        (saved.replace("\"p\"", "\"q\""), "another assignment"),
        (saved.replace("ann_11", "di_13"), "no student `di_13`"),
        (saved.replace("Unclear", "Odd"), "no item `Odd names`"),
        (saved.replace("Style", "Form"), "no part `Form`"),
    ] {
        space.write("marks/b.json", content);
        space.run(&GRADE).exits(2).says(why);
    }
    space.write("a.csv", "id,Style /10\n11,7\n");
    space.write("b.csv", "id,Style /10\n11,6\n");
    for other in ["marks/a.json", "b.csv"] {
        let arguments = [&GRADE[..], &["--marks=a.csv", "--marks", other]].concat();
        space.run(&arguments).exits(2).says(&format!("a.csv and {other} disagree"));
    }
    space.write("judge.toml", CONFIG.replace("-2", "2"));
    space.run(&GRADE).exits(2).says("an item takes points away");
    assert_eq!(space.read("out/results.json"), before);
}
