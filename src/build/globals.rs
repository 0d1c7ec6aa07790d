//! Global variables so large that the program cannot be linked or loaded.

use std::fs::{self, File};

use object::LittleEndian;
use object::elf::PT_LOAD;

use super::binary::segments_of;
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
        let loaded = segments_of(&file).ok()?.into_iter().filter(|it| it.p_type.get(LittleEndian) == PT_LOAD);
        let largest = loaded.map(|segment| segment.p_memsz.get(LittleEndian)).max()?;
        let memory = fs::read_to_string("/proc/meminfo").ok()?;
        let kib = |name| {
            memory
                .lines()
                .find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse::<u64>().ok())
        };
        (largest / 1024 > kib("MemTotal:")? + kib("SwapTotal:")?).then_some(Bytes(largest))
    }
}
