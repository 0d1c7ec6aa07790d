//! A case on a terminal. Only one terminal for both output and errors keeps their order, and only two streams tell
//! them apart, so a case that needs both is run twice.

use std::io;

use super::attempt::{Attempt, Test};
use crate::model::case::Step;
use crate::model::verdict::Verdict;
use crate::run::{Conversation, Execution, Executor, LastWait, Observation};

fn observe_with(
    executor: &mut Executor,
    execution: &mut Execution,
    shows_errors: bool,
) -> io::Result<Observation> {
    execution.typing.iter_mut().for_each(|typing| typing.shows_errors = shows_errors);
    executor.observe(execution)
}

pub fn observe(
    executor: &mut Executor,
    execution: &mut Execution,
    test: &Test,
    last_wait: LastWait,
) -> io::Result<Observation> {
    execution.typing.iter_mut().for_each(|typing| typing.last_wait = last_wait);
    let expects = |step: &Step| matches!(step, Step::Expect(_));
    let Some(checks) = test.options.checks().filter(|checks| checks.dialog.iter().any(expects)) else {
        return observe_with(executor, execution, false);
    };
    let together = observe_with(executor, execution, true)?;
    let needs_streams = !checks.has_no_answer
        || checks.stderr.is_some()
        || !(checks.patterns.is_empty() && checks.stderr_patterns.is_empty());
    let Some(first) = together.conversation.as_ref().filter(|it| needs_streams && it.fault.is_none()) else {
        return Ok(together);
    };
    let mut apart = observe_with(executor, execution, false)?;
    if let Some(conversation) = &mut apart.conversation {
        (conversation.shown, conversation.is_order_unknown) = (first.shown.clone(), false);
    }
    Ok(apart)
}

/// The session of a failed attempt, as a person would have seen it.
pub fn as_seen(
    executor: &mut Executor,
    execution: &mut Execution,
    known: Conversation,
    attempt: &Attempt,
) -> io::Result<String> {
    if !known.is_order_unknown || !matches!(attempt.ruling.verdict, Verdict::Wa | Verdict::Re) {
        return Ok(known.shown);
    }
    Ok(observe_with(executor, execution, true)?.conversation.unwrap_or(known).shown)
}
