//! The interpreters that a script's `#!` line may ask for by name.

use std::path::PathBuf;

use crate::text::file_name;

const LONGEST_LINE: usize = 1000;

/// A tool is asked for its version outside the sandbox, so a script must not choose just any program.
const KNOWN: &str = "bash sh dash zsh ksh python pypy node nodejs perl ruby lua php awk gawk tclsh";

/// The names to look for on PATH, best first.
pub fn installed_names(wanted: &str) -> Vec<&str> {
    let family = wanted.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if !KNOWN.split(' ').any(|known| known == family) {
        return Vec::new();
    }
    let usual = match wanted {
        "nodejs" => Some("node"),
        _ => (wanted == "python" || wanted.starts_with("python3.")).then_some("python3"),
    };
    [wanted].into_iter().chain(usual).collect()
}

/// A script's `#!` line.
pub struct Shebang {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// The variables that the line has `env` set.
    pub env: Vec<String>,
}

impl Shebang {
    pub fn of(script: &[u8]) -> Option<Self> {
        let line = script.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
        let text =
            str::from_utf8(line).ok().filter(|text| text.len() <= LONGEST_LINE && !text.contains('\0'))?;
        let (mut words, mut env) = (shlex::split(text.trim_end())?.into_iter().peekable(), Vec::new());
        if words.next_if(|word| file_name(word.as_ref()) == "env").is_some() {
            while let Some(word) = words.next_if(|word| word.starts_with('-') || word.contains('=')) {
                env.extend(Some(word).filter(|word| !word.starts_with('-')));
            }
        }
        Some(Self { program: words.next()?.into(), arguments: words.collect(), env })
    }

    pub fn is_plain(&self) -> bool {
        self.arguments.is_empty() && self.env.is_empty()
    }

    /// What the interpreter is called on PATH, unless the line asks for one version of it.
    pub fn usual_name(&self) -> String {
        match file_name(&self.program).as_str() {
            "python" => "python3".into(),
            "nodejs" => "node".into(),
            name => name.into(),
        }
    }
}
