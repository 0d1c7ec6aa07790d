//! What the judge and a language's call driver say to each other.
//!
//! Standard input holds words: a mark, the function's name, `typed` or `untyped`, and the arguments as one list.
//! A value is `n`, `b0`, `b1`, `i` or `f` and a number, `s` or `o` and UTF-8 in hexadecimal, or one of
//! `l`, `t`, `e`, `a` and `d` (list, tuple, set, array, dict) and a count, followed by its items.
//! The driver answers on standard output, in lines of the mark, a word and a value. All else is the solution's own.

use std::fmt::Write;
use std::io::{self, BufRead, BufReader, Read};
use std::str::SplitAsciiWhitespace;

use crate::model::call::{Call, DEEPEST, LONGEST_LITERAL, MOST_ITEMS, Sequence, Value};

const SEQUENCES: [(&str, Sequence); 4] =
    [("l", Sequence::List), ("t", Sequence::Tuple), ("e", Sequence::Set), ("a", Sequence::Array)];
const LONGEST_LINE: u64 = 4 * LONGEST_LITERAL.0;
const KEPT_OF_PRINTED: usize = 2048;

pub struct Request {
    mark: String,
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
}

#[derive(Default)]
pub struct Heard {
    /// The code outside the function has run, and the call has begun.
    pub was_loaded: bool,
    /// That code stopped with an error, or asked for input.
    pub load_stumbled: bool,
    /// The start of what was printed, during the call if it began.
    pub printed: Vec<u8>,
    pub reply: Option<Reply>,
}

impl Request {
    pub fn new(call: &Call, is_typed: bool) -> Self {
        let mut arguments = format!("l{}", call.arguments.len());
        call.arguments.iter().for_each(|argument| encode(argument, &mut arguments));
        let mark = format!("call-{}", &blake3::hash(arguments.as_bytes()).to_hex()[..24]);
        let text =
            format!("{mark} {} {} {arguments}\n", call.function, if is_typed { "typed" } else { "untyped" });
        Self { mark, text }
    }

    /// Reads a driver's output to its end, in bounded memory.
    pub fn hear(&self, output: impl Read) -> io::Result<Heard> {
        let (mut output, mut heard, mut line) = (BufReader::new(output), Heard::default(), Vec::new());
        while (&mut output).take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
            let marked = memchr::memmem::find(&line, self.mark.as_bytes());
            if heard.reply.is_none() {
                let room = KEPT_OF_PRINTED - heard.printed.len();
                heard.printed.extend(&line[..marked.unwrap_or(line.len()).min(room)]);
                if let Some(at) = marked {
                    heard.note(&String::from_utf8_lossy(&line[at + self.mark.len()..]));
                }
            }
            line.clear();
        }
        Ok(heard)
    }
}

impl Heard {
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
        self.reply = match kind {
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
