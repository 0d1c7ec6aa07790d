//! Running again where the judge, and not the program, may be why a run went as it did.

use std::io;
use std::time::Instant;

use crate::model::limits::Outcome;
use crate::sandbox::{Interrupt, Job, Paused};

const TRIES: usize = 3;
/// Tries that a pause or an interrupted system call spoils are counted apart.
const MOST_SPOILED: usize = 20;

/// The first try that shows what `job` itself does. No verdict is looked at, so no retry can favour a program
/// that passes by chance. Where each try had a system call interrupted, the last is returned with that mark.
pub fn until_sound<T>(
    interrupt: &Interrupt,
    job: &Job,
    mut once: impl FnMut() -> io::Result<T>,
    outcome_of: impl Fn(&T) -> Outcome,
) -> io::Result<T> {
    let (started, mut failures, mut spoiled, mut was_excused) = (Instant::now(), 0, 0, false);
    while !interrupt.is_raised() {
        let tried = once();
        match tried.as_ref().map(&outcome_of) {
            Ok(outcome) if outcome.usage.syscall_was_interrupted => {
                spoiled += 1;
                if spoiled > MOST_SPOILED || (spoiled >= TRIES && started.elapsed() > job.wall) {
                    return tried;
                }
            }
            // Nothing tells who sent a signal, but a program that kills itself does so again.
            Ok(outcome) if outcome.exit.may_be_from_outside() && !was_excused => was_excused = true,
            Err(error) if Paused::caused(error) && spoiled < MOST_SPOILED => spoiled += 1,
            // A sandbox replaces a helper that has failed. What the surroundings do not allow would only fail again.
            Err(error) if error.kind() != io::ErrorKind::Unsupported && failures + 1 < TRIES => failures += 1,
            _ => return tried,
        }
    }
    Err(io::Error::other("interrupted"))
}
