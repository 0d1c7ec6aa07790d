//! Global variables so large that the program cannot be linked or loaded.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;

use super::program::Program;
use crate::lang::traits::hints::position;
use crate::text::units::Bytes;

/// Whether a linker's message says that globals pass the 2 GiB that code can address.
pub fn are_too_large_to_link(message: &str) -> bool {
    let linkers = r"^\S*\(\.text\S*\): relocation truncated to fit: .*(\.bss|\.data|COMMON)|^\S*ld: failed to convert GOTPCREL|^\S*ld: error: .*relocation \S+ out of range|^\S+: .*symbol too large|^too much data";
    position(linkers, message).is_some()
}

impl Program {
    /// The size of its globals, where that is more than the kernel grants: all memory and swap together.
    pub fn unloadable_globals(&self) -> Option<Bytes> {
        let file = File::open(self.folder.join(self.run.first()?.strip_prefix("{dir}/")?)).ok()?;
        let largest = largest_segment(&file)?;
        let memory = fs::read_to_string("/proc/meminfo").ok()?;
        let kib = |name| {
            memory
                .lines()
                .find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse::<u64>().ok())
        };
        (largest / 1024 > kib("MemTotal:")? + kib("SwapTotal:")?).then_some(Bytes(largest))
    }
}

/// In memory, of a 64-bit ELF file.
fn largest_segment(file: &File) -> Option<u64> {
    let number = |at: u64, size: usize| {
        let mut bytes = [0; 8];
        file.read_exact_at(&mut bytes[..size], at).ok().map(|()| u64::from_le_bytes(bytes))
    };
    number(0, 4).filter(|&start| start == u64::from(u32::from_le_bytes(*b"\x7fELF")))?;
    let (table, entry_size, entries) = (number(32, 8)?, number(54, 2)?, number(56, 2)?);
    let segments = (0..entries).filter_map(|index| table.checked_add(index * entry_size));
    segments
        .filter(|&at| number(at, 4) == Some(libc::PT_LOAD.into()))
        .filter_map(|at| number(at + 40, 8))
        .max()
}
