//! `judge bless`: whatever it writes passes, and whatever passes stays.

use std::collections::BTreeMap;
use std::fs;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::harness::{Space, list, text};

const CASES: usize = 40;
/// Gives the case's own files as its output, its errors and the file that it writes.
const REPLAY: &str = "#!/bin/sh\ntail -c +2 out; tail -c +2 err >&2; tail -c +2 file > made\n";
/// Accepts the answer's bytes in any order.
const ANAGRAM: &str =
    "#!/bin/sh\nsorted() { od -An -v -tx1 -w1 \"$1\" | sort; }\n[ \"$(sorted $2)\" = \"$(sorted $3)\" ]\n";

fn bytes(random: &mut ChaCha8Rng) -> Vec<u8> {
    let plain: [&[u8]; 7] = [b"a", b"B", b"1", b"2.5", b" ", b"\n", b"\n"];
    let odd: [&[u8]; 8] = [b"\r\n", b"\r", b"\xef\xbb\xbf", b"\0", b"\xe9", b"nan", b"\"\"\"", b"\\"];
    let pieces = if random.random_ratio(1, 2) { plain.to_vec() } else { [&plain[..], &odd].concat() };
    (0..random.random_range(0..7)).flat_map(|_| pieces.choose(random).unwrap().to_vec()).collect()
}

/// A group for each case, so that each has a cases.toml and files of its own.
fn random_case(space: &Space, number: usize, random: &mut ChaCha8Rng) {
    let write = |name: &str, content: &[u8]| space.write(&format!("testdata/p/{number}/{name}"), content);
    let mut keys = "[[case]]\nfiles = ['out', 'err', 'file']\n".to_owned();
    for channel in ["out", "err", "file"] {
        let actual = [&b"7 "[..], &bytes(random)].concat();
        // The NUL, which the solution drops, keeps the file from being converted.
        write(channel, &[b"\0", &actual[..]].concat());
        let old = match random.random_range(0..4) {
            0 => actual.clone(),
            1 => [&actual[..], b"\n"].concat(),
            2 => actual.iter().rev().copied().chain(*b" 7").collect(),
            _ => [&b"7 "[..], &bytes(random)].concat(),
        };
        let quoted = serde_json::to_string(&String::from_utf8_lossy(&old)).unwrap();
        keys += &match (channel, random.random_ratio(1, 2)) {
            ("out", true) => format!("stdout = {quoted}\n"),
            ("out", false) => "stdout_file = 'want-out'\n".into(),
            ("err", true) => format!("stderr = {quoted}\n"),
            ("file", true) => "output_files = { made = 'want-file' }\n".into(),
            _ => String::new(),
        };
        write(&format!("want-{channel}"), &old);
    }
    keys += if random.random_ratio(1, 8) { "matches = 'a'\n" } else { "" };
    write("cases.toml", keys.as_bytes());
}

fn files_of(space: &Space, number: usize) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(space.path(&format!("testdata/p/{number}"))).unwrap().map(Result::unwrap);
    files.map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap())).collect()
}

#[test]
fn what_is_blessed_passes_and_what_passes_stays() {
    let (mut random, mut outcomes) = (ChaCha8Rng::seed_from_u64(1), [0; 3]);
    for config in [
        "",
        "checker = { kind = 'exact' }",
        "checker = { kind = 'exact' }\nraw = true",
        "checker = { kind = 'lines', any_order = true }",
        "checker = { kind = 'float' }",
        "checker = { kind = 'numbers' }",
        "checker = { kind = 'contains', ignore_case = true }",
        "checker = { kind = 'testlib', path = 'anagram' }",
    ] {
        let space = Space::new().config(config).solution("replay", REPLAY).file("anagram", ANAGRAM);
        (0..CASES).for_each(|number| random_case(&space, number, &mut random));
        let passing = || {
            let result = space.judge().result("replay");
            Vec::from_iter(list(&result["cases"]).iter().map(|case| case["verdict"] == "AC"))
        };
        let (passed, before) = (passing(), Vec::from_iter((0..CASES).map(|number| files_of(&space, number))));
        let blessed = space.json(&["bless", "-s", "replay"]).document();
        let passes = passing();
        for number in 0..CASES {
            let is_refused =
                list(&blessed["refused"]).iter().any(|it| text(&it["case"]) == format!("{number}/1"));
            let is_changed = files_of(&space, number) != before[number];
            let story = format!("{config}: case {number}: {:?}\n{blessed:#}", before[number]);
            assert_eq!(passes[number], !is_refused, "{story}");
            assert_eq!(is_changed, !passed[number] && !is_refused, "{story}");
            outcomes[usize::from(is_changed) + 2 * usize::from(is_refused)] += 1;
        }
        assert!(list(&space.json(&["bless", "-s", "replay"]).document()["changed"]).is_empty(), "{config}");
    }
    assert!(
        outcomes.iter().all(|&count| count > 20),
        "kept, changed and refused must all be common: {outcomes:?}"
    );
}

#[test]
fn line_ends_that_a_saved_file_would_lose_need_raw() {
    let with = |config: &str| {
        let space = Space::new().config(config).solution("rows", "#!/bin/sh\nprintf 'a,b\\r\\n'\n");
        space.file("testdata/p/cases.toml", "[[case]]\nstdout_file = 'rows.csv'")
    };
    let space = with("checker = { kind = 'exact' }");
    space.run(&["bless", "-s", "rows"]).exits(1).says("raw = true");
    assert!(!space.path("testdata/p/rows.csv").exists());
    let space = with("checker = { kind = 'exact' }\nraw = true");
    space.run(&["bless", "-s", "rows"]).exits(0);
    space.run(&["run"]).exits(0);
}

#[test]
fn an_input_and_the_answer_of_an_unselected_case_are_never_written() {
    let space = Space::new()
        .solution("same", "#!/bin/sh\ncat\n")
        .solution("upper", "#!/bin/sh\ntr a-z A-Z\n")
        .file("testdata/p/corpus/a.txt", "one\n")
        .file(
            "testdata/p/cases.toml",
            "[[case]]\neach = 'corpus/*'\nstdin_file = '{file}'\nstdout_file = '{file}'",
        );
    space.judge().gives(&[("same", "AC"), ("upper", "WA")]);
    space.run(&["bless", "-s", "upper"]).exits(1).says("an input of corpus/a.txt");
    assert_eq!(space.read("testdata/p/corpus/a.txt"), "one\n");
    let shared = "[[case]]\nstdin = 'one'\nstdout_file = 'corpus/a.txt'\n[[case]]\nstdin = 'two'\nstdout_file = 'corpus/a.txt'";
    space.write("testdata/p/cases.toml", shared);
    space.run(&["bless", "-s", "same", "--case", "2"]).exits(1).says("expected by 1, which is not selected");
    assert_eq!(space.read("testdata/p/corpus/a.txt"), "one\n");
    space.write("testdata/p/corpus/a.out", "one\n");
    space.write("testdata/p/cases.toml", "[[case]]\neach = 'corpus/*'\nstdout_file = '{dir}/{stem}.out'");
    space.run(&["run"]).exits(2).says("would be its own `stdout_file`");
}
