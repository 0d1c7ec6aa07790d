//! The interpreters that a script's `#!` line may ask for by name.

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
