//! Interactive runs that do not end in the usual way.

use crate::harness::{Ran, Space};

fn talk(interactor: &str, solution: &str) -> Ran {
    Space::echo()
        .config(
            "time_limit = '500ms'\njury_time_limit = '2s'\ninteractor = { kind = 'kattis', path = 'talk' }",
        )
        .file("talk", format!("#!/bin/sh\n{interactor}\n"))
        .solution("a", format!("#!/bin/sh\n{solution}\n"))
        .judge()
}

#[test]
fn closing_an_output_gives_the_other_side_its_end_of_file() {
    talk("echo hi; exec >&-; read word; [ $word = hi ] && exit 42", "word=$(cat); echo $word")
        .exits(0)
        .cases_are("AC");
    talk("word=$(cat); echo $word; exit 42", "echo hi; exec >&-; read word; [ $word = hi ]")
        .exits(0)
        .cases_are("AC");
}

#[test]
fn a_solution_that_never_stops_asking_is_too_slow_with_no_advice_to_flush() {
    let thinks = "while read word; do i=0; while [ $i -lt 500 ]; do i=$((i+1)); done; echo go on a little more; done; exit 43";
    let quick = "while read word; do echo go; done; exit 43";
    for (interactor, solution) in
        [(thinks, "exec yes"), (quick, "exec yes"), (thinks, "while echo more; do read word || exit; done")]
    {
        let ran = talk(interactor, solution).exits(1).cases_are("TLE");
        assert!(!ran.stdout.contains("flush"), "{ran:?}");
    }
}

#[test]
fn an_interactor_that_stops_serving_is_at_fault_even_in_a_flood() {
    for interactor in ["read word; while :; do :; done", "read word; sleep 60"] {
        talk(interactor, "exec yes").exits(3).cases_are("JE");
    }
}

#[test]
fn a_solution_that_closes_its_output_is_judged_by_how_it_ends() {
    for (ending, verdict) in
        [("sleep 0.3; exit 7", "RE"), ("while :; do :; done", "TLE"), ("sleep 0.3", "WA")]
    {
        talk("read word && exit 42; exit 43", &format!("exec >&-; {ending}")).exits(1).cases_are(verdict);
    }
}
