//! Custom checkers and interactors under both protocols.

use serde_json::json;

use crate::harness::*;

/// The problem `p` judged by a shell script. Each case's input is a command for that script to run.
fn obeying(key: &str, settings: &str, commands: &[&str]) -> Space {
    let space = Space::new()
        .file("jury", "#!/bin/sh\n. \"./$1\"")
        .config(&format!("jury_time_limit = '500ms'\n{key} = {{ path = 'jury', {settings} }}"));
    commands
        .iter()
        .enumerate()
        .fold(space, |space, (number, command)| space.case(&number.to_string(), command, "the answer\n"))
}

fn scores(ran: &Ran) -> Vec<f64> {
    list(&ran.document()["results"][0]["cases"]).iter().map(|case| case["score"].as_f64().unwrap()).collect()
}

#[test]
fn testlib_exit_codes() {
    let commands = [
        "cmp $1 $2 && grep -q 'the answer' $3",
        "echo 'wrong answer 1st differs' >&2; exit 1",
        "exit 2",
        "echo 'points 2.5 so so' >&2; exit 7",
        "echo 'partially correct (0) nothing' >&2; exit 0",
    ];
    for &setting in settings() {
        let ran = obeying("checker", "kind = 'testlib', full_points = 10", &commands)
            .solution("cat", ECHO_SH)
            .under(setting)
            .judge();
        assert_eq!(scores(&ran.cases_are("AC WA WA WA WA").says("1st differs")), [20.0, 0.0, 0.0, 5.0, 0.0]);
    }
}

#[test]
fn kattis_exit_codes_and_feedback() {
    let commands = [
        "cmp - $1 && grep -q 'the answer' $2 && [ $4 = flag ] && exit 42",
        "echo for-all > $3teammessage.txt; echo for-staff > $3judgemessage.txt; exit 43",
        "echo 0.5 > $3score_multiplier.txt; exit 42",
        "echo 7 > $3score.txt; exit 42",
    ];
    let ran = obeying("checker", "kind = 'kattis', args = 'flag'", &commands)
        .solution("cat", ECHO_SH)
        .judge()
        .cases_are("AC WA AC AC");
    assert_eq!(scores(&ran), [25.0, 0.0, 12.5, 7.0]);
    assert_eq!(
        (&ran.case(1)["message"], &ran.case(1)["detail"]["checker"]),
        (&json!("for-all"), &json!("for-staff"))
    );
}

#[test]
fn a_failing_checker_is_je_and_no_score() {
    let both = ["kill -SEGV $$", "while :; do :; done", "sleep 30", "exit 99"];
    let testlib =
        ["exit 3", "echo 'Traceback (most recent call last):' >&2; exit 1", "echo points 9 >&2; exit 7"];
    let kattis = [
        "exit 0",
        "echo 1000 > $3score.txt; exit 42",
        "echo x > $3score.txt; exit 42",
        "echo 1 > $3nextpass.in; exit 42",
    ];
    for (kind, commands) in [("testlib", [&both[..], &testlib].concat()), ("kattis", [both, kattis].concat())]
    {
        let ran = obeying("checker", &format!("kind = '{kind}'"), &commands)
            .solution("cat", ECHO_SH)
            .judge()
            .exits(3);
        assert!(
            ran.cases_are(vec!["JE"; commands.len()].join(" ").as_str()).result("cat")["score"].is_null()
        );
    }
}

#[test]
fn a_checkers_links_and_fifos_are_not_followed() {
    let space = obeying("checker", "kind = 'kattis'", &[]).file("secret", "leaked").solution("cat", ECHO_SH);
    let link = format!(
        "ln -s {} $3teammessage.txt; mkfifo $3judgemessage.txt; exit 43",
        space.path("secret").display()
    );
    assert!(!space.case("1", &link, "").judge().cases_are("WA").stdout.contains("leaked"));
}

#[test]
fn a_rejection_beats_the_crash_that_follows_every_time() {
    for (kind, code) in [("kattis", 43), ("testlib", 1)] {
        // The solution dies on reading the refusal, before the interactor has exited.
        let rejection = format!("read guess; echo no; sleep 0.01; exit {code}");
        let space = obeying("interactor", &format!("kind = '{kind}'"), &[rejection.as_str(); 100]);
        let ran =
            space.solution("crash", "#!/bin/sh\necho 1; read reply; kill -SEGV $$").json(&["run", "-j4"]);
        let case = ran.cases_are(["WA"; 100].join(" ").as_str()).case(0);
        // On a busy machine it may be stopped before it reads.
        assert!(["> 1\n< no\n", "> 1\n"].contains(&text(&case["detail"]["transcript"])), "{case}");
    }
}

#[test]
fn a_transcript_leaves_out_what_the_solution_never_read() {
    let space =
        obeying("interactor", "kind = 'kattis'", &["echo one; echo two; read a; echo three; exit 43"]);
    let ran = space.solution("deaf", "#!/bin/sh\nread first; echo $first").judge();
    assert_eq!(ran.cases_are("WA").case(0)["detail"]["transcript"], "< one\n> one\n");
}

#[test]
fn an_interactive_solution_answers_for_its_own_faults() {
    for &setting in settings() {
        let space = obeying(
            "interactor",
            "kind = 'kattis'",
            &["echo ping; read reply; [ \"$reply\" = pong ] && exit 42; exit 43"],
        )
        .solution("right", "#!/bin/sh\nread word < /dev/stdin; echo pong")
        .solution("crash-first", "#!/bin/sh\nkill -SEGV $$")
        .solution("crash-after", "#!/bin/sh\nread word; echo pong; exit 1")
        .solution("silent", "#!/bin/sh\nread word")
        .solution("waits", "#!/bin/sh\nread word; read word");
        let space = if setting.level == "landlock" {
            space.solution("floods", "#!/bin/sh\necho pong; exec yes")
        } else {
            space
        };
        let mut verdicts = vec![
            ("right", "AC"),
            ("crash-first", "RE"),
            ("crash-after", "RE"),
            ("silent", "WA"),
            ("waits", "TLE"),
        ];
        verdicts.extend((setting.level == "landlock").then_some(("floods", "OLE")));
        space.under(setting).judge().gives(&verdicts).says("flush standard output");
    }
}

#[test]
fn a_failing_interactor_is_je() {
    let space = obeying("interactor", "kind = 'kattis'", &["exit 1", "while :; do :; done", "sleep 60"]);
    space.solution("waits", "#!/bin/sh\nread word").judge().exits(3).cases_are("JE JE JE");
}

#[test]
fn a_testlib_interactors_file_goes_to_the_checker_and_transcripts_are_bounded() {
    let long = "i=0; while [ $i -lt 500 ]; do echo $i; read reply; i=$((i+1)); done; echo other > $2";
    let space =
        obeying("interactor", "kind = 'testlib'", &["echo the answer; read reply; echo $reply > $2", long])
            .solution("cat", ECHO_SH);
    space.judge().cases_are("AC AC");
    space.write("judge.toml", space.read("judge.toml") + "checker = { kind = 'tokens' }");
    let case = space.judge().cases_are("AC WA").case(1);
    let transcript: Vec<_> = text(&case["detail"]["transcript"]).lines().collect();
    assert_eq!((transcript.len(), transcript[0], transcript[10], transcript[20]), (21, "< 0", "…", "> 499"));
}

#[test]
fn a_testlib_interactors_points_need_the_checkers_consent() {
    let commands =
        ["the answer", "other"].map(|file| format!("echo {file} > $2; echo points 0.5 >&2; exit 7"));
    let space = obeying("interactor", "kind = 'testlib'", &commands.each_ref().map(String::as_str));
    space.write("judge.toml", space.read("judge.toml") + "checker = { kind = 'tokens' }");
    assert_eq!(scores(&space.solution("cat", ECHO_SH).judge()), [25.0, 0.0]);
}
