//! What the judge and a language's call driver say to each other.
//!
//! Standard input holds a line of words: a mark, the function's name, `typed` or `untyped`, the arguments as one list,
//! whether to report them afterwards, and a dict of what only Python takes, if any. The case's `stdin` follows that line.
//! A value is `n`, `b0`, `b1`, `i` or `f` and a number, `s` or `o` and UTF-8 in hexadecimal, or one of
//! `l`, `t`, `e`, `a` and `d` (list, tuple, set, array, dict) and a count, followed by its items.
//! The driver answers on standard output, in lines of the mark, a word and a value. All else is the solution's own.

use std::fmt::Write;
use std::io::{self, BufRead, BufReader, Read};
use std::str::SplitAsciiWhitespace;

use crate::build::Program;
use crate::model::call::{
    Call, CallAnswer, CallOptions, DEEPEST, Ending, Feature, LONGEST_LITERAL, MOST_ITEMS, Sequence, Value,
};
use crate::model::judging::CallRules;

const SEQUENCES: [(&str, Sequence); 4] =
    [("l", Sequence::List), ("t", Sequence::Tuple), ("e", Sequence::Set), ("a", Sequence::Array)];
const LONGEST_LINE: u64 = 4 * LONGEST_LITERAL.0;
const KEPT_OF_PRINTED: usize = LONGEST_LITERAL.0 as usize + 1;

pub struct Request {
    mark: String,
    has_code: bool,
    pub text: String,
}

pub enum Reply {
    Returned(Value),
    /// Every name of the error's class, its own first.
    Raised(Vec<String>),
    /// The functions that there are.
    Missing(Vec<String>),
    /// It cannot be called with these arguments, and why.
    Mismatch(String),
    /// `setup` raised an error of this class.
    SetupFailed(String),
    /// The case's own code does not compile, and why.
    Invalid(String),
}

#[derive(Default)]
pub struct CallReport {
    /// The code outside the function has run, and the call has begun.
    pub was_loaded: bool,
    /// That code stopped with an error, or asked for input.
    pub load_stumbled: bool,
    /// The first error of that code.
    pub first_error: Option<String>,
    /// The start of what was printed, during the call if it began.
    pub printed: Vec<u8>,
    pub reply: Option<Reply>,
    /// Only an expression's, which the judge cannot know.
    pub arguments_before: Option<Vec<Value>>,
    pub arguments_after: Vec<Value>,
    /// From then on the solution has run, and may be the one who speaks.
    pub is_past_compiling: bool,
}

impl Request {
    pub fn new(question: &Question, is_typed: bool) -> Self {
        let (options, text) = (&question.options, |text: &str| Value::Str(text.into()));
        let mut words = format!("l{}", question.arguments().len());
        question.arguments().iter().for_each(|argument| encode(argument, &mut words));
        encode(&Value::Bool(question.wants_arguments), &mut words);
        let mut extras = Vec::from_iter(options.setup.as_deref().map(|setup| (text("setup"), text(setup))));
        extras.extend(options.seed.map(|seed| (text("seed"), Value::Int(seed.to_string()))));
        let name = match &question.code {
            Code::Call(call) => {
                let keywords =
                    Vec::from_iter(call.keywords.iter().map(|(name, value)| (text(name), value.clone())));
                extras.extend((!keywords.is_empty()).then(|| (text("keywords"), Value::Dict(keywords))));
                &call.function
            }
            Code::Expression(expression) => {
                extras.push((text("expression"), text(expression)));
                "-"
            }
        };
        if !extras.is_empty() {
            encode(&Value::Dict(extras), &mut words);
        }
        let mark = format!("call-{}", &blake3::hash(words.as_bytes()).to_hex()[..24]);
        let (typing, stdin) =
            (if is_typed { "typed" } else { "untyped" }, options.stdin.as_deref().unwrap_or_default());
        Self {
            text: format!("{mark} {name} {typing} {words}\n{stdin}"),
            mark,
            has_code: options.setup.is_some(),
        }
    }

    /// Reads a driver's output to its end, in bounded memory.
    pub fn hear(&self, output: impl Read) -> io::Result<CallReport> {
        let report = CallReport { is_past_compiling: !self.has_code, ..CallReport::default() };
        let (mut output, mut report, mut line) = (BufReader::new(output), report, Vec::new());
        while (&mut output).take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
            let marked = memchr::memmem::find(&line, self.mark.as_bytes());
            if report.reply.is_none() {
                let room = KEPT_OF_PRINTED - report.printed.len();
                report.printed.extend(&line[..marked.unwrap_or(line.len()).min(room)]);
            }
            if let Some(at) = marked {
                report.note(&String::from_utf8_lossy(&line[at + self.mark.len()..]));
            }
            line.clear();
        }
        Ok(report)
    }
}

impl CallReport {
    fn note(&mut self, line: &str) {
        let (mut words, mut items) = (line.split_ascii_whitespace(), 0);
        let kind = words.next();
        let value = decode(&mut words, 0, &mut items).filter(|_| line.ends_with('\n'));
        let texts = || match &value {
            Some(Value::Items(_, items)) => Vec::from_iter(items.iter().map(|item| match item {
                Value::Str(text) => text.clone(),
                other => other.to_string(),
            })),
            _ => Vec::new(),
        };
        match (kind, &value) {
            (Some("after"), Some(Value::Items(_, items))) => self.arguments_after.clone_from(items),
            (Some("before"), Some(Value::Items(_, items))) => self.arguments_before = Some(items.clone()),
            _ => {}
        }
        if self.reply.is_some() {
            return;
        }
        let is_first = !std::mem::replace(&mut self.is_past_compiling, true);
        self.reply = match kind {
            Some("invalid") if is_first => Some(Reply::Invalid(texts().concat())),
            Some("unready") => Some(Reply::SetupFailed(texts().into_iter().next().unwrap_or_default())),
            Some("ready") => {
                self.printed.clear();
                None
            }
            Some("stumbled") => {
                self.first_error = Some(crate::text::excerpt(texts().concat().as_bytes(), 200, 1));
                None
            }
            Some("loaded") => {
                (self.was_loaded, self.load_stumbled) = (true, value == Some(Value::Bool(false)));
                self.printed.clear();
                None
            }
            Some("raised") => Some(Reply::Raised(texts())),
            Some("missing") => Some(Reply::Missing(texts())),
            Some("mismatch") => Some(Reply::Mismatch(texts().concat())),
            Some("returned") => Some(Reply::Returned(
                value.unwrap_or_else(|| Value::Other("a value past the limits on size and nesting".into())),
            )),
            _ => None,
        };
    }
}

fn encode(value: &Value, words: &mut String) {
    // Writing to a string cannot fail.
    let _ = match value {
        Value::None | Value::Other(_) => write!(words, " n"),
        Value::Bool(is_so) => write!(words, " b{}", u8::from(*is_so)),
        Value::Int(digits) => write!(words, " i{digits}"),
        // Every language reads this spelling.
        Value::Float(number) => write!(words, " f{}", format!("{number:?}").replace("inf", "Infinity")),
        Value::Str(text) => {
            write!(words, " s").and_then(|()| text.bytes().try_for_each(|byte| write!(words, "{byte:02x}")))
        }
        Value::Items(kind, items) => {
            let tag = SEQUENCES.iter().find(|row| row.1 == *kind).map_or("l", |row| row.0);
            write!(words, " {tag}{}", items.len()).map(|()| items.iter().for_each(|item| encode(item, words)))
        }
        Value::Dict(pairs) => write!(words, " d{}", pairs.len()).map(|()| {
            pairs.iter().flat_map(|(key, value)| [key, value]).for_each(|item| encode(item, words))
        }),
    };
}

fn decode(words: &mut SplitAsciiWhitespace, depth: usize, items: &mut usize) -> Option<Value> {
    *items += 1;
    let (tag, rest) =
        words.next().filter(|_| depth <= DEEPEST && *items <= MOST_ITEMS)?.split_at_checked(1)?;
    let bytes = || {
        (0..rest.len())
            .step_by(2)
            .map(|at| u8::from_str_radix(rest.get(at..at + 2)?, 16).ok())
            .collect::<Option<Vec<u8>>>()
    };
    let mut next = || decode(words, depth + 1, items);
    Some(match tag {
        "n" => Value::None,
        "b" => Value::Bool(rest == "1"),
        "i" => rest.parse().ok().filter(|value| matches!(value, Value::Int(_)))?,
        "f" => Value::Float(rest.parse().ok()?),
        "s" => String::from_utf8(bytes()?)
            .map_or_else(|_| Value::Other("a string that is not UTF-8".into()), Value::Str),
        "o" => Value::Other(String::from_utf8_lossy(&bytes()?).into()),
        "d" => Value::Dict(
            (0..rest.parse::<usize>().ok()?).map(|_| Some((next()?, next()?))).collect::<Option<_>>()?,
        ),
        _ => Value::Items(
            SEQUENCES.iter().find(|row| row.0 == tag)?.1,
            (0..rest.parse::<usize>().ok()?).map(|_| next()).collect::<Option<_>>()?,
        ),
    })
}

pub enum Code {
    Call(Call),
    /// In Python, after `setup`.
    Expression(String),
}

pub struct Question {
    pub code: Code,
    pub options: CallOptions,
    /// As the case wrote it.
    pub text: String,
    /// How many of its arguments the case gave by position.
    pub positional: usize,
    pub wants_arguments: bool,
}

impl Question {
    /// The reference is asked with nothing `expected`. What a language cannot do is no fault of a solution.
    pub fn new(
        mut code: Code,
        options: CallOptions,
        program: &Program,
        rules: &CallRules,
        expected: Option<&CallAnswer>,
    ) -> Result<Self, String> {
        let driver = program
            .language
            .call_driver
            .ok_or("a function can be called only in source code; give that instead")?;
        let can = |feature| !driver.lacks().contains(&feature);
        let (text, positional, mut has_keywords) = match &code {
            Code::Call(call) => (call.to_string(), call.arguments.len(), !call.keywords.is_empty()),
            Code::Expression(text) => (text.clone(), 0, false),
        };
        if let Code::Call(call) = &mut code {
            if let Some(signature) = rules.signature.as_ref().filter(|_| !can(Feature::Keywords)) {
                signature.place_keywords(call);
                has_keywords = false;
            }
            let returned = match expected.and_then(|expected| expected.ending.as_ref()) {
                Some(Ending::Returns(value)) => Some(value),
                _ => None,
            };
            let after = expected.and_then(|expected| expected.arguments_after.as_ref());
            if let Some(what) =
                call.arguments.iter().chain(returned).chain(after).find_map(|value| driver.cannot_hold(value))
            {
                return Err(format!("this case has {what}"));
            }
        }
        let wants_arguments =
            expected.map_or(can(Feature::ArgumentsAfter), |expected| expected.arguments_after.is_some());
        let used = [
            (Feature::Setup, options.setup.is_some()),
            (Feature::Seed, options.seed.is_some()),
            (Feature::Stdin, options.stdin.is_some()),
            (Feature::Keywords, has_keywords),
            (Feature::ArgumentsAfter, wants_arguments),
        ];
        match used.into_iter().find(|&(feature, is_used)| is_used && !can(feature)) {
            Some((feature, _)) => Err(format!(
                "this case needs {}, which cannot work in this solution's language",
                feature.name()
            )),
            None => Ok(Self { code, options, text, positional, wants_arguments }),
        }
    }

    /// What a message calls the function.
    pub fn function(&self) -> &str {
        match &self.code {
            Code::Call(call) => &call.function,
            Code::Expression(text) => text,
        }
    }

    pub fn arguments(&self) -> &[Value] {
        match &self.code {
            Code::Call(call) => &call.arguments,
            Code::Expression(_) => &[],
        }
    }
}
