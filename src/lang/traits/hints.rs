//! What a language knows about why its programs fail.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use regex::Regex;

use crate::syntax::tree::Syntax;
use crate::toolchain::plan::BuildPlan;

/// Rows of a regular expression, which is the evidence, and the hint to give. `^` and `$` match at each line.
pub type HintTable = &'static [(&'static str, &'static str)];

pub struct Hints {
    /// What the runtime says when the heap, which is sized from the memory limit, runs out.
    pub out_of_heap_marks: &'static [&'static str],
    /// How a line starts in which the runtime reports an uncaught error.
    pub crash_marks: &'static [&'static str],
    /// What the runtime says when a source cannot be imported.
    pub load_failure_marks: &'static [&'static str],
    /// Text that shows a source to open a file by name.
    pub file_opening_marks: &'static [&'static str],
    /// Hints for standard error. The first row that matches wins.
    pub crash_hints: HintTable,
    /// Another language's hint for standard error, where no row of this one's matches.
    pub other_crash_hint: fn(&str) -> Option<&'static str>,
    /// Hints for a compiler's message, with its quotation marks made `'`. The match nearest its start wins.
    /// In a hint, `{standard}` is the flag that chose the language's version.
    pub compile_hints: HintTable,
    /// Further rows of `compile_hints`, which a related language has too.
    pub shared_compile_hints: HintTable,
    pub warnings: Option<Warnings>,
    /// What standard error shows to have failed before the solution's own code began.
    pub setup_fault: fn(&[u8]) -> Option<&'static str>,
    /// What in these sources would explain a failed run.
    pub mistakes: fn(&[Syntax]) -> Vec<Mistake>,
    /// A trace or a compiler's message, without the frames of the judge and of the runtime.
    pub own_frames: fn(&str) -> String,
}

impl Hints {
    pub const NONE: Self = Self {
        out_of_heap_marks: &[],
        crash_marks: &[],
        load_failure_marks: &[],
        file_opening_marks: &[],
        crash_hints: &[],
        other_crash_hint: |_| None,
        compile_hints: &[],
        shared_compile_hints: &[],
        warnings: None,
        setup_fault: |_| None,
        mistakes: |_| Vec::new(),
        own_frames: |text| text.into(),
    };

    /// What standard error shows to have ended the run.
    pub fn crash_hint(&self, stderr: &str) -> Option<&'static str> {
        let own = self.crash_hints.iter().find(|row| position(row.0, stderr).is_some());
        own.map(|row| row.1).or_else(|| (self.other_crash_hint)(stderr))
    }

    /// What evidently caused a compile error.
    pub fn compile_hint(&self, plan: &BuildPlan, message: &str) -> Option<String> {
        let message = message.replace(['‘', '’'], "'");
        let rows = ANY_COMPILER.iter().chain(self.compile_hints).chain(self.shared_compile_hints);
        let found = rows.filter_map(|row| Some((position(row.0, &message)?, row.1)));
        Some(found.min_by_key(|found| found.0)?.1.replace("{standard}", &standard(&plan.compile)))
    }
}

/// A compiler's warnings that could explain a failed run.
#[derive(Clone, Copy)]
pub struct Warnings {
    /// The compilers that take these flags.
    pub compilers: &'static [&'static str],
    pub flags: &'static str,
    /// Matches the warnings that are worth showing.
    pub telling: &'static str,
}

/// Something in a source that is a hint only once a run shows its symptom.
pub struct Mistake {
    pub symptom: Symptom,
    pub hint: &'static str,
}

pub enum Symptom {
    /// An exit code other than 0, with nothing on standard error.
    SilentExit,
    /// Standard error matches this.
    Says(&'static str),
}

impl Mistake {
    pub fn explains(&self, stderr: &str, exited: bool) -> bool {
        match self.symptom {
            Symptom::SilentExit => exited && stderr.is_empty(),
            Symptom::Says(pattern) => position(pattern, stderr).is_some(),
        }
    }
}

pub const TOO_LARGE_A_REQUEST: &str = "it asked for more memory at once than the machine has";
pub const PAST_THE_END: &str = "it read past the end of the input; compare what it reads, line by line, with the input shown, and do not wait for a last key press";
pub const NO_SUCH_FILE: &str =
    "the source opens a file that is not there; read standard input and print to standard output instead";
pub const MISSING_MODULE: &str = "it imports something that is not here, and nothing can be installed from the network; check the spelling, hand in all of your own files, and otherwise use only the standard library";
pub const OUT_OF_RANGE: &str =
    "an index is out of range; n items have the indexes 0 to n - 1, so check the bounds of your loops";
pub const DIVISION_BY_ZERO: &str = "it divided by zero; handle the case in which the divisor is 0 first";
pub const ENDLESS_RECURSION: &str =
    "the calls nest too deeply; check that the recursion reaches its base case";

/// Bytes that are not UTF-8 have become U+FFFD before any of these compilers sees them.
const ANY_COMPILER: HintTable = &[(
    r"(?i)(illegal character|invalid character|unknown start of token).*(fffd|\u{fffd})",
    "the file is not UTF-8, so a letter such as ö or é cannot be read; save it again with the encoding set to UTF-8 (in Eclipse: Properties, Resource; in VS Code: Save with Encoding), or use only a to z in names",
)];

/// Where a pattern first matches. Each is compiled once, when a failure first needs it.
pub fn position(pattern: &'static str, text: &str) -> Option<usize> {
    static COMPILED: Mutex<BTreeMap<&str, Option<Regex>>> = Mutex::new(BTreeMap::new());
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    let regex = compiled.entry(pattern).or_insert_with(|| Regex::new(&format!("(?m){pattern}")).ok());
    debug_assert!(regex.is_some(), "{pattern}");
    Some(regex.as_ref()?.find(text)?.start())
}

pub fn without_lines(text: &str, pattern: &'static str) -> String {
    text.split_inclusive('\n').filter(|line| position(pattern, line).is_none()).collect()
}

/// A path below the folder in which a compiler ran, as it is from there. The folder depends on the sandbox level.
pub fn as_compiled(path: &str) -> &str {
    let below = path.rsplit_once("/work/").filter(|_| path.starts_with('/')).map(|split| split.1);
    below.or(path.strip_prefix("/tmp/")).unwrap_or(path)
}

/// Compilers obey the last such flag.
fn standard(command: &[String]) -> String {
    let flag = command.iter().enumerate().rev().find_map(|(at, word)| match word.as_str() {
        "--edition" | "--release" => Some(format!("{word} {}", command.get(at + 1)?)),
        _ => (word.starts_with("-std=") || word.starts_with("--edition=")).then(|| word.clone()),
    });
    flag.unwrap_or("the compiler's default".into())
}
