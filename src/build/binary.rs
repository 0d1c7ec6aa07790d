//! Whether a binary can be linked, loaded and started on this machine.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use object::elf::{self, FileHeader64, PT_LOAD, ProgramHeader64};
use object::{LittleEndian, pod};

use super::program::Program;
use super::tools::is_system_program;
use crate::lang::traits::hints::position;
use crate::model::limits::Limits;
use crate::run::{Execution, Executor};
use crate::text::excerpt;
use crate::text::units::Bytes;
use crate::toolchain::plan::Failure;

const DAMAGED: &str = "it is cut short or damaged";

type Header = FileHeader64<LittleEndian>;
type Segment = ProgramHeader64<LittleEndian>;

/// `is_ready_made` where it was not compiled here.
pub fn check(program: &Program, is_ready_made: bool, executor: &mut Executor) -> Result<(), Failure> {
    let Some(name) = program.run.first().and_then(|word| word.strip_prefix("{dir}/")) else { return Ok(()) };
    let unrunnable = |why: &str| {
        Failure::Unsupported(match is_ready_made {
            true => format!("this binary cannot run here: {why}; use its source instead"),
            false => format!("the build made nothing that can run: {why}"),
        })
    };
    let judge_failed = |cause: io::Error| Failure::Judge(format!("cannot examine the program: {cause}"));
    let file = match File::open(program.folder.join(name)) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            return Err(unrunnable(&format!("there is no `{name}`")));
        }
        opened => opened.map_err(judge_failed)?,
    };
    let Some(loader) = loader_of(&file).map_err(unrunnable)?.filter(|_| is_ready_made) else { return Ok(()) };
    if !is_system_program(&loader)
        || File::open(&loader).map_or(true, |loader| {
            loader_of(&loader) != Ok(None) || bytes_at(&loader, 0, 4) != Ok(b"\x7fELF".into())
        })
    {
        let loader = excerpt(loader.as_os_str().as_encoded_bytes(), 100, 1);
        return Err(unrunnable(&format!("it needs the loader {loader}")));
    }
    match missing_library(program, executor).map_err(judge_failed)? {
        Some(line) => Err(unrunnable(&format!("{line}, and a run sees only the system's libraries"))),
        None => Ok(()),
    }
}

fn bytes_at(file: &File, offset: u64, length: u64) -> Result<Vec<u8>, &'static str> {
    let mut bytes = vec![0; length as usize];
    file.read_exact_at(&mut bytes, offset).map(|()| bytes).map_err(|_| DAMAGED)
}

fn header_of(file: &File) -> Result<Header, &'static str> {
    let bytes = bytes_at(file, 0, size_of::<Header>() as u64)?;
    pod::from_bytes(&bytes).map(|found| *found.0).map_err(|()| DAMAGED)
}

/// The segments of a 64-bit ELF file. The kernel takes a table of at most one page.
pub(super) fn segments_of(file: &File) -> Result<Vec<Segment>, &'static str> {
    let header = header_of(file)?;
    let entry_size = usize::from(header.e_phentsize.get(LittleEndian));
    let table_size = entry_size * usize::from(header.e_phnum.get(LittleEndian));
    if header.e_ident.magic != elf::ELFMAG
        || entry_size != size_of::<Segment>()
        || !(1..=4096).contains(&table_size)
    {
        return Err(DAMAGED);
    }
    let table = bytes_at(file, header.e_phoff.get(LittleEndian), table_size as u64)?;
    pod::slice_from_all_bytes(&table).map(<[Segment]>::to_vec).map_err(|()| DAMAGED)
}

fn loader_of(file: &File) -> Result<Option<PathBuf>, &'static str> {
    loader_on(if cfg!(target_arch = "aarch64") { libc::EM_AARCH64 } else { libc::EM_X86_64 }, file)
}

/// Checks what the kernel of that ELF `machine` would. `None` for a script or a static binary.
pub fn loader_on(machine: u16, file: &File) -> Result<Option<PathBuf>, &'static str> {
    match &bytes_at(file, 0, 4)?[..] {
        [b'#', b'!', ..] => return Ok(None),
        b"\x7fELF" => {}
        _ => return Err("it is not a Linux program"),
    }
    let Header { e_ident, e_machine, e_type, e_entry, .. } = header_of(file)?;
    if (e_ident.class, e_ident.data) != (elf::ELFCLASS64, elf::ELFDATA2LSB)
        || e_machine.get(LittleEndian).0 != machine
    {
        return Err("it is for another kind of processor");
    } else if ![elf::ET_EXEC, elf::ET_DYN].contains(&e_type.get(LittleEndian))
        || e_entry.get(LittleEndian) == 0
    {
        return Err("it is a library or an object file, not a program");
    }
    let (length, mut loader) = (file.metadata().map_err(|_| DAMAGED)?.len(), None);
    for segment in segments_of(file)? {
        let kind = segment.p_type.get(LittleEndian);
        let (offset, size) = (segment.p_offset.get(LittleEndian), segment.p_filesz.get(LittleEndian));
        if kind == elf::PT_LOAD && size > 0 && offset.saturating_add(size) > length {
            return Err(DAMAGED);
        } else if kind == elf::PT_INTERP && loader.is_none() {
            let path = bytes_at(file, offset, size.min(4096))?;
            let path = path.strip_suffix(b"\0").filter(|_| size <= 4096).ok_or(DAMAGED)?;
            loader = Some(Path::new(String::from_utf8_lossy(path).trim_end_matches('\0')).into());
        }
    }
    Ok(loader)
}

/// Has the loader list the libraries instead of starting the program, as `ldd` does.
fn missing_library(program: &Program, executor: &mut Executor) -> io::Result<Option<String>> {
    let mut job = program.job(Limits::DEFAULT, &[]);
    job.is_redirected = true;
    job.env.push("LD_TRACE_LOADED_OBJECTS=1".into());
    let said = executor.observe(&Execution { keeps: 64 << 10, ..Execution::new(job) })?.all_printed();
    let said = String::from_utf8_lossy(&said);
    let missing = said.lines().find(|line| line.contains("not found") && !line.contains("weak version"));
    Ok(missing.map(|line| excerpt(line.trim().as_bytes(), 200, 1)))
}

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
        (largest / 1024 > memory_kib("MemTotal:")? + memory_kib("SwapTotal:")?).then_some(Bytes(largest))
    }
}

/// A line of `/proc/meminfo`.
pub fn memory_kib(name: &str) -> Option<u64> {
    let lines = fs::read_to_string("/proc/meminfo").ok()?;
    lines.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
}

impl Program {
    pub fn is_static(&self) -> bool {
        self.binary().and_then(|path| File::open(path).ok()).is_some_and(|file| loader_of(&file) == Ok(None))
    }
}
