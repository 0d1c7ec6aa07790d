//! What the judge and a language's suite driver say to each other.
//!
//! Standard input holds lines: a mark, the [`Mode`], the test file, and for each test wanted its id, family,
//! position and the family's size, with tabs between. The driver answers on standard output, in lines of the mark and
//! a [`SuiteResult`] in JSON. All else is the solution's own.

use std::io::{self, BufRead, BufReader, Read};
use std::time::{Duration, Instant};

use serde::Deserialize;

use crate::model::suite::UnitTest;
use crate::sandbox::Run;

const LONGEST_LINE: u64 = 16 << 20;
const KEPT_OF_PRINTED: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// Describe the file's tests.
    List,
    /// Run one test, in the process that collected it.
    Alone,
    /// Run each test from a fresh state, and stop without a word at one that ends in an unusual way.
    Apart,
    /// Run all of the file's tests in order.
    File,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    /// An assertion failed.
    Failed,
    /// Something else was thrown.
    #[default]
    Error,
    Skipped,
    /// The tests that were collected with this solution do not include it.
    Absent,
    /// The test does not compile with the solution.
    Uncompiled,
    /// The framework is not installed, or cannot start.
    Missing,
    /// No result: the tests are collected, or one that was not asked for has ended.
    Ready,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct SuiteResult {
    /// In the request. Without one, it is the result of every test that has none. A later result replaces an earlier.
    pub index: Option<usize>,
    pub status: Status,
    pub message: String,
    pub trace: String,
    /// The test used a name that the solution does not define.
    pub is_lacking: bool,
    /// What the test awarded of its weight.
    pub score: Option<f64>,
    /// In seconds, with the framework's start.
    pub cpu: f64,
    /// In bytes, where the test had a process of its own.
    pub memory: u64,
    pub stderr: String,
    pub tests: Vec<Listed>,
    #[serde(skip)]
    pub printed: Printed,
    #[serde(skip)]
    pub wall: Duration,
}

#[derive(Clone, Default)]
pub struct Printed {
    pub start: Vec<u8>,
    pub length: u64,
}

#[derive(Clone, Deserialize)]
pub struct Listed {
    #[serde(default)]
    pub family: String,
    /// As the framework shows it, where the test's name has only its position.
    #[serde(default)]
    pub parameter: String,
    #[serde(flatten)]
    pub test: UnitTest,
}

impl SuiteResult {
    pub fn of(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), ..Self::default() }
    }
}

pub struct Request {
    mark: String,
    pub text: String,
    tests: usize,
}

#[derive(Default)]
pub struct SuiteReport {
    pub results: Vec<Option<SuiteResult>>,
    /// For all that have none of their own.
    pub whole: Option<SuiteResult>,
    pub was_ready: bool,
    /// After the last result.
    pub printed: Printed,
}

impl Request {
    pub fn new(mode: Mode, file: &str, tests: &[&UnitTest]) -> Self {
        let plain = |text: &str| text.replace(|c: char| c < ' ', " ");
        let line = |test: &&UnitTest| {
            let place = test.place.clone().unwrap_or_default();
            format!("{}\t{}\t{}\t{}\n", plain(&test.id), plain(&place.family), place.position, place.size)
        };
        let rest = format!(
            "{}\n{file}\n{}",
            format!("{mode:?}").to_lowercase(),
            String::from_iter(tests.iter().map(line))
        );
        let mark = format!("test-{}", &blake3::hash(rest.as_bytes()).to_hex()[..24]);
        Self { text: format!("{mark}\n{rest}"), mark, tests: tests.len() }
    }

    pub fn empty_report(&self) -> SuiteReport {
        SuiteReport { results: vec![None; self.tests], ..SuiteReport::default() }
    }

    /// Reads a driver's output to its end. Each of the first `renewals` answers gives what follows its own time.
    pub fn hear(
        &self,
        run: &mut Run,
        mut renewals: usize,
        report: &mut SuiteReport,
        on_result: &dyn Fn(),
    ) -> io::Result<()> {
        let (mut output, mut line, mut lap) = (BufReader::new(run), Vec::new(), Instant::now());
        while (&mut output).take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
            let marked = memchr::memmem::find(&line, self.mark.as_bytes());
            let (own, printed) = (&line[..marked.unwrap_or(line.len())], &mut report.printed);
            printed.start.extend(&own[..own.len().min(KEPT_OF_PRINTED - printed.start.len())]);
            printed.length += own.len() as u64;
            let said = marked.map(|at| String::from_utf8_lossy(&line[at + self.mark.len()..]));
            if let Some(mut result) = said.and_then(|said| serde_json::from_str::<SuiteResult>(&said).ok()) {
                if renewals > 0 {
                    renewals -= 1;
                    output.get_ref().renew()?;
                }
                if result.status == Status::Ready {
                    report.was_ready = true;
                } else {
                    (result.printed, result.wall, lap) =
                        (std::mem::take(printed), lap.elapsed(), Instant::now());
                    let slot = result
                        .index
                        .and_then(|index| report.results.get_mut(index))
                        .unwrap_or(&mut report.whole);
                    if slot.replace(result).is_none() {
                        on_result();
                    }
                }
            }
            line.clear();
        }
        Ok(())
    }
}
