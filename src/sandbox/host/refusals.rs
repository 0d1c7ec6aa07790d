//! Harmless things that only the `landlock` level refuses, known by what a failed program said.
//!
//! A program can print these words on purpose. All that it gains is JE, which has no score.

/// What the program was refused, if its standard error shows it.
pub fn only_at_landlock(stderr: &[u8]) -> Option<&'static str> {
    let said = String::from_utf8_lossy(stderr);
    let is_denial = |line: &&str| line.contains("Permission denied") || line.contains("AccessDenied");
    let mentions = |words: &[&str]| words.iter().any(|word| said.contains(word));
    let mut denials = said.lines().filter(is_denial).peekable();
    if denials.peek().is_some() && mentions(&["SemLock", "sem_open", "shm_open", "/dev/shm"]) {
        Some("semaphores and shared memory in /dev/shm")
    } else if denials.any(names_a_file_in_tmp) {
        Some("files in /tmp")
    } else if mentions(&["Operation not permitted"])
        && mentions(&["chmod", "utime", "setting times", "preserving", "permissions", "copystat", "copymode"])
    {
        Some("changes to a file's mode or dates")
    } else {
        None
    }
}

/// A deeper path is someone else's folder, which no level shows.
fn names_a_file_in_tmp(line: &str) -> bool {
    let mut words = line.split([' ', '\'', '"', ':', '‘', '’']);
    words.any(|word| word == "/tmp" || word.strip_prefix("/tmp/").is_some_and(|name| !name.contains('/')))
}
