//! Several markers, each in a browser of their own.

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::harness::*;
use crate::marking::{GRADE, Page, class, totals};

fn marker(space: &Space, name: &str) -> Browser {
    let mut page = Browser::open(&space.path("out/report.html"));
    page.evaluate(&format!("nameMarker('{name}')"));
    page
}

fn save(space: &Space, page: &mut Browser) {
    let saved = page.evaluate("savedMarks()");
    space.write(&format!("marks/{}.json", text(&saved["marker"])), saved.to_string());
}

fn load(page: &mut Browser, content: &str) {
    page.evaluate("document.getElementById('loaded').textContent = ''");
    page.load(content);
    page.waits_for("#loaded", "Loaded");
}

#[test]
fn nothing_is_lost_and_nothing_deleted_returns() {
    if !has(&["chromium"]) {
        return;
    }
    let space = class();
    space.run(&GRADE).exits(0);
    let mut pages = ["a", "b", "c"].map(|name| marker(&space, name));
    let (mut random, mut standing, mut gone) =
        (ChaCha8Rng::seed_from_u64(3), BTreeSet::new(), BTreeSet::new());
    for step in 0..150 {
        let (page, row) =
            (&mut pages[random.random_range(0..3)], format!("markable[{}]", random.random_range(0..2)));
        let (new, notes) = (format!("note {step}"), page.evaluate(&format!("notesIn(markingOf({row}))")));
        let old = list(&notes).get(random.random_range(0..list(&notes).len().max(1))).cloned();
        match (random.random_range(0..10), old) {
            (0, _) => {
                let ticked = ["[]", "['No comments']", "undefined"][random.random_range(0..3)];
                page.evaluate(&format!("tick({row}, rubric[0], {ticked})"));
            }
            (kind @ 1..=3, Some(old)) => {
                let note = if kind == 1 {
                    "undefined".into()
                } else {
                    json!({"problem": "p", "text": new}).to_string()
                };
                page.evaluate(&format!("changeComment([{row}], {old}, {note})"));
                standing.remove(text(&old["text"]));
                gone.insert(text(&old["text"]).to_owned());
                standing.extend((kind > 1).then_some(new));
            }
            (4 | 5, _) => save(&space, page),
            (6, _) => {
                let file = space.path(&format!("marks/{}.json", ["a", "b", "c"][random.random_range(0..3)]));
                std::fs::read_to_string(file)
                    .iter()
                    .filter(|it| it.contains("digest"))
                    .for_each(|it| load(page, it));
            }
            (7, _) => {
                space.run(&GRADE).exits(0);
                page.reload();
            }
            _ => {
                page.evaluate(&format!(
                    "changeComment([{row}], undefined, {})",
                    json!({"problem": "p", "text": new})
                ));
                standing.insert(new);
            }
        }
    }
    pages.iter_mut().for_each(|page| save(&space, page));
    let graded = space.json(&GRADE).exits(0).document();
    let page = &mut pages[0];
    page.reload();
    let (mut shown, mut conflicts) = (BTreeSet::new(), 0);
    for (at, student) in list(&graded["class"]["students"])[..2].iter().enumerate() {
        let of_page =
            |page: &mut Browser, what: &str| page.evaluate(&what.replace('@', &format!("markable[{at}]")));
        let texts =
            |notes: &Value| BTreeSet::from_iter(list(notes).iter().map(|it| text(&it["text"]).to_owned()));
        let marks = &student["marks"];
        assert_eq!(texts(&of_page(page, "notesIn(markingOf(@))")), texts(&marks["comments"]));
        assert_eq!(of_page(page, "tickedIn(@, rubric[0]) ?? null"), marks["ticked"]["Style"]);
        assert_eq!(of_page(page, "conflictsIn(markingOf(@)).length > 0"), marks["conflicts"].is_array());
        conflicts += usize::from(marks["conflicts"].is_array());
        shown.extend(texts(&of_page(
            page,
            "markingOf(@).threads.flatMap(it => it.sides.flatMap(side => side.comment ?? []))",
        )));
    }
    assert_eq!(shown, standing);
    assert!(conflicts > 0 && gone.len() > 10 && shown.len() > 10, "{conflicts} {gone:?} {shown:?}");
}

#[test]
fn a_colleague_corrects_a_file_of_version_1_and_a_conflict_is_settled_in_the_page() {
    if !has(&["chromium"]) {
        return;
    }
    let space = class();
    space.run(&GRADE).exits(0).says("Waiting to be marked: 3 students.");
    let mut page = marker(&space, "second");
    page.enter("#marking .action");
    page.keys("2c\nunfinished f");
    page.click(".desk .action", "Next j");
    page.keys("k");
    page.shows(".note", "unfinished f");
    let space = space.copy("tests/formats/marks-v1", "marks");
    load(&mut page, &space.read("marks/a.json"));
    page.shows(".conflict", "second:No comments");
    save(&space, &mut page);
    space.run(&GRADE).exits(0).says("markers disagree about Style");
    assert_eq!(totals(&space), ["", "5", ""]);
    page.click(".conflict .action", "Keep this");
    page.shows("#running-total", "Total: 107");
    page.evaluate("[...dialog.querySelectorAll('.note')].at(-1).lastChild.click()");
    save(&space, &mut page);
    space.run(&["grade", "in", "--out", "moved"]).exits(0);
    let feedback = space.read("moved/feedback/ann_11.txt");
    assert!(
        feedback.contains("Total: 107") && feedback.contains("unfinished") && !feedback.contains("Well done"),
        "{feedback}"
    );

    let before = page.evaluate("Object.values(savedMarks().students).flat().map(edit => edit.id).sort()");
    let mut elsewhere = Browser::open(&space.path("moved/report.html"));
    elsewhere.evaluate("nameMarker('second')");
    assert_eq!(
        elsewhere.evaluate("Object.values(savedMarks().students).flat().map(edit => edit.id).sort()"),
        before
    );

    space.write("in/ann/p", "#!/bin/sh\n./ann_solution\n");
    space.run(&GRADE).exits(0);
    page.reload();
    page.shows("#again", "unfinished f");
    assert_eq!(page.troubles(), Vec::<&Value>::new());
}

#[test]
fn version_2_opens_and_follows_new_names() {
    let space = class().copy("tests/formats/marks-v2", "marks");
    space.run(&GRADE).exits(0);
    assert_eq!(totals(&space), ["108", "7", ""]);
    assert!(!space.read("out/feedback/ann_11.txt").contains("Deleted"));
    let config = space.read("judge.toml").replace("Unclear names", "Names");
    let space = space.file("judge.toml", &config).file("roster.csv", "name,id\nann,11\ncy,21\n");
    std::fs::remove_dir_all(space.path("in/bo")).unwrap();
    space.run(&GRADE).exits(2).says("dropped = [\"bo_12\"]");
    let config = config.replace("[grade]", "[grade]\ndropped = ['bo_12']");
    space.write("judge.toml", &config);
    space.run(&GRADE).exits(2).says("renamed = { \"Unclear names\" = \"NEW\" }");
    space.write("judge.toml", config.replace("[grade]", "[grade]\nrenamed = { 'Unclear names' = 'Names' }"));
    space.run(&GRADE).exits(0);
    assert_eq!(totals(&space), ["108", ""]);
}
