//! Keeps the runner small, since a program's peak memory starts at that of the process it came from.
//!
//! Nearly all of the runner's memory is code and constants that the kernel maps ahead of use. Dropping
//! them costs a few page faults, so it is done only after a run long enough to have been sampled.

use std::fs::{self, File};
use std::io::{self, Write};

/// Each stripe costs a system call at start-up. A debug build scatters the runner's code more widely.
const STRIPE: usize = if cfg!(debug_assertions) { 8 << 10 } else { 32 << 10 };

pub struct Footprint {
    code: Vec<(usize, usize)>,
    clear_refs: Option<File>,
}

impl Footprint {
    /// Needs the host's /proc, which can be written.
    pub fn new() -> io::Result<Self> {
        let range = |line: &str| {
            let (start, end) = line.split(' ').next()?.split_once('-')?;
            Some((usize::from_str_radix(start, 16).ok()?, usize::from_str_radix(end, 16).ok()?))
        };
        let maps = String::from_utf8_lossy(&fs::read("/proc/self/smaps")?).into_owned();
        let (mut code, mut mapping) = (Vec::new(), "");
        for line in maps.lines() {
            if !line.starts_with(|c: char| c.is_ascii_uppercase()) {
                mapping = line;
            } else if line.strip_prefix("Anonymous:").is_some_and(|size| size.trim() == "0 kB") {
                // A read-only mapping that the loader has written to has anonymous pages.
                code.extend(range(mapping).filter(|_| mapping.contains(" r-") && mapping.contains('/')));
            }
        }
        // A fault maps a whole block of the page cache, up to 2 MiB, but never past its own mapping.
        // Marking every other stripe cuts the mappings into stripes.
        for &(start, end) in &code {
            for stripe in (start..end).step_by(2 * STRIPE) {
                // SAFETY: only a hint about read-ahead, on pages that are mapped.
                unsafe { libc::madvise(stripe as *mut _, STRIPE.min(end - stripe), libc::MADV_RANDOM) };
            }
        }
        Ok(Self { code, clear_refs: File::options().write(true).open("/proc/self/clear_refs").ok() })
    }

    pub fn shrink(&self) {
        for &(start, end) in &self.code {
            // SAFETY: these are unmodified pages of mapped files, which come back unchanged when next used.
            unsafe { libc::madvise(start as *mut _, end - start, libc::MADV_DONTNEED) };
        }
        // 5 resets the peak to the present size. Without it, small programs only look a little larger.
        let _ = self.clear_refs.as_ref().map(|mut file| file.write_all(b"5"));
    }
}
