//! What the exit of a testlib or Kattis checker or interactor means.

use super::number;
use crate::lang;
use crate::model::judging::Scores;
use crate::model::verdict::{Credit, Ruling, Verdict};
use crate::text::excerpt;

fn fault(message: impl Into<String>) -> Ruling {
    Ruling::new(Verdict::Je, message)
}

fn rejection(said: String, by: &str) -> Ruling {
    Ruling::new(Verdict::Wa, if said.is_empty() { format!("rejected by the {by}") } else { said })
}

fn short(bytes: &[u8]) -> String {
    excerpt(bytes.trim_ascii_start(), 400, 4)
}

/// Less than full credit is WA with a score, so that it cannot pass for a correct solution.
pub fn testlib(code: i32, stderr: &[u8], full_points: f64) -> Ruling {
    let said = short(stderr);
    let number_after = |prefix: &str| {
        let text = String::from_utf8_lossy(stderr);
        let rest = text.lines().rev().find_map(|line| line.strip_prefix(prefix))?;
        number::parse(rest.split([' ', ')']).next()?.as_bytes())
    };
    // `_pc(n)` exits with n, which collides with every other code.
    let partial = number_after("partially correct (")
        .filter(|&n| [n as i32 & 255, (n as i32).wrapping_add(50) & 255].contains(&code));
    let share = match (code, partial) {
        (_, Some(percent)) => percent / 100.0,
        (0, _) => return Ruling::accepted(),
        (1 | 2 | 4 | 8, _) if crashed(stderr) => {
            return fault(format!("crashed\n{}", excerpt(stderr, 2000, 20)));
        }
        (1 | 2 | 4 | 8, _) => return rejection(said, "checker"),
        (3, _) => return fault(format!("reported its own failure: {said}")),
        (7, _) => match number_after("points ") {
            Some(points) => points / full_points,
            None => return fault(format!("exited with code 7 without `points N`: {said}")),
        },
        _ => return fault(format!("exited with code {code}, which testlib does not define: {said}")),
    };
    if !(0.0..=1.0 + 1e-9).contains(&share) {
        return fault(format!("gave a score outside 0 to full_points ({full_points}): {said}"));
    }
    let verdict = if share >= 1.0 - 1e-9 { Verdict::Ac } else { Verdict::Wa };
    Ruling { credit: Some(Credit::Fraction(share.min(1.0))), ..Ruling::new(verdict, said) }
}

/// For an `objective`: the ruling of either protocol on an output, with its raw value if it is valid.
pub fn with_value(code: i32, stderr: &[u8], feedback: Option<&Feedback>) -> Ruling {
    let text = String::from_utf8_lossy(stderr);
    let points = text.lines().rev().find_map(|line| line.strip_prefix("points ")?.split_whitespace().next());
    let written = match (code, feedback) {
        (42, Some(feedback)) => feedback.score.as_deref(),
        (_, Some(feedback)) => return kattis(code, stderr, feedback, Scores::Required),
        (7, None) => points.map(str::as_bytes),
        (_, None) => match testlib(code, stderr, 1.0) {
            ruling if ruling.verdict == Verdict::Ac || ruling.credit.is_some() => None,
            ruling => return ruling,
        },
    };
    match written.map(|text| (number::parse(text.trim_ascii()), short(text))) {
        Some((Some(value), _)) if value.is_finite() && value >= 0.0 => {
            Ruling { value: Some(value + 0.0), ..Ruling::accepted() }
        }
        Some((_, text)) => {
            fault(format!("gave the value `{text}`; an `objective` needs a finite number, 0 or more"))
        }
        None => fault("accepted an output and gave no value; report one with `quitp`, or in score.txt"),
    }
}

/// Managed runtimes exit with 1 or 2 on an uncaught error, the very codes of a rejection.
fn crashed(stderr: &[u8]) -> bool {
    const REJECTIONS: [&str; 3] = ["wrong answer", "wrong output format", "unexpected eof"];
    // A rejection may quote the solution's output, which must not be able to forge a crash.
    let text = String::from_utf8_lossy(stderr);
    let mut lines = text.lines().take_while(|line| !REJECTIONS.iter().any(|word| line.starts_with(word)));
    lines.any(|line| lang::marks(|language| language.hints.crash_marks).any(|mark| line.starts_with(mark)))
}

/// The files that a Kattis validator may leave in its feedback folder.
#[derive(Default)]
pub struct Feedback {
    pub team_message: Vec<u8>,
    pub score: Option<Vec<u8>>,
    pub multiplier: Option<Vec<u8>>,
}

pub fn kattis(code: i32, stderr: &[u8], feedback: &Feedback, scores: Scores) -> Ruling {
    let said = short(&feedback.team_message);
    let has_score = (feedback.score.is_some() || feedback.multiplier.is_some()) && scores != Scores::Ignored;
    let read = |text: &[u8]| number::parse(text.trim_ascii());
    let credit = match (code, &feedback.score, &feedback.multiplier) {
        (43, ..) if has_score && scores != Scores::Required => {
            return fault("wrote a score for a rejected output");
        }
        (43, ..) => return rejection(said, "validator"),
        (42, None, _) if scores == Scores::Required => return fault("wrote no score.txt"),
        (42, ..) if !has_score => None,
        (42, ..) if scores == Scores::Forbidden => {
            return fault("wrote a score for a case that is pass-fail");
        }
        (42, Some(score), None) => match read(score) {
            Some(points) if points >= 0.0 || scores == Scores::Required => Some(Credit::Points(points)),
            _ => return fault(format!("wrote `{}` to score.txt, which is not a score", short(score))),
        },
        (42, None, Some(multiplier)) => match read(multiplier) {
            Some(share @ 0.0..=1.0) => Some(Credit::Fraction(share)),
            _ => {
                return fault(format!(
                    "wrote `{}` to score_multiplier.txt, which is not from 0 to 1",
                    short(multiplier)
                ));
            }
        },
        (42, ..) => return fault("wrote both score.txt and score_multiplier.txt"),
        _ => {
            return fault(format!(
                "exited with code {code} instead of 42 or 43: {}",
                excerpt(stderr, 2000, 20)
            ));
        }
    };
    Ruling { credit, ..Ruling::new(Verdict::Ac, said) }
}
