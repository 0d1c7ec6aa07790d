//! Measures a whole process tree: by sampling /proc while it runs, and by `wait4` as it ends.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, Read};
use std::os::fd::BorrowedFd;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use crate::model::limits::Usage;
use crate::sandbox::level::Level;
use crate::sandbox::scratch;
use crate::sandbox::sys::{self, Reaped};
use crate::text::units::Bytes;

pub struct Process {
    pub pid: i32,
    pub threads: Vec<i32>,
}

fn numbers_in(folder: &str) -> Vec<i32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// A process that ended meanwhile reads as empty.
fn read(path: String) -> String {
    read_proc(path).unwrap_or_default()
}

/// These files give no size, so `fs::read` would take them in many small pieces.
pub fn read_proc(path: String) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(4096);
    fs::File::open(path)?.take(u64::MAX).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Every process below this one, which is a subreaper or PID 1 and so loses none.
pub fn descendants() -> Vec<Process> {
    let process = |pid| Process { pid, threads: numbers_in(&format!("/proc/{pid}/task")) };
    let own = rustix::process::getpid().as_raw_pid();
    if own == 1 {
        return numbers_in("/proc").into_iter().filter(|&pid| pid != 1).map(process).collect();
    }
    let mut found = vec![process(own)];
    let mut next = 0;
    while let Some(parent) = found.get(next) {
        found.extend(children_of(parent).into_iter().map(process));
        next += 1;
    }
    found.split_off(1)
}

pub fn parent_of(pid: i32) -> Option<i32> {
    field(&read(format!("/proc/{pid}/status")), "PPid:").map(|parent| parent as i32)
}

fn children_of(Process { pid, threads }: &Process) -> Vec<i32> {
    static ARE_LISTED: LazyLock<bool> = LazyLock::new(|| fs::metadata("/proc/thread-self/children").is_ok());
    if !*ARE_LISTED {
        // The kernel was built without CONFIG_PROC_CHILDREN.
        let is_child = |other: &i32| parent_of(*other) == Some(*pid);
        return numbers_in("/proc").into_iter().filter(is_child).collect();
    }
    let lists =
        String::from_iter(threads.iter().map(|thread| read(format!("/proc/{pid}/task/{thread}/children"))));
    lists.split_whitespace().flat_map(str::parse).collect()
}

/// Kills and reaps until no child is left.
pub fn kill_descendants(mut account: impl FnMut(Reaped)) {
    while let Ok(ended) = sys::reap(false) {
        match ended {
            Some(reaped) if reaped.has_only_stopped() => sys::kill(reaped.pid),
            Some(reaped) => account(reaped),
            None => {
                descendants().iter().for_each(|process| sys::kill(process.pid));
                std::thread::sleep(Duration::from_micros(100));
            }
        }
    }
}

#[derive(Default)]
pub struct Sample {
    pub cpu: Duration,
    pub memory: u64,
    pub tasks: u32,
    pub running: bool,
    /// Some process is stopped by a signal.
    pub stopped: bool,
}

pub struct Meter {
    level: Level,
    work: PathBuf,
    staged: u64,
    first: i32,
    /// The first process is a server that has forked the program, and is no part of it.
    pub skips_first: bool,
    /// The wait status of the first process, once it has been reaped.
    pub status: Option<i32>,
    reaped_cpu: Duration,
    largest_rss: u64,
    /// The highest peak that a sample showed for any process but the first.
    largest_child: u64,
    /// Each process's own clock ticks when last seen, by id and start time. A parent that ignores
    /// SIGCHLD would otherwise make its children's time vanish.
    ticks: HashMap<(i32, u64), u64>,
    peak: u64,
    /// The most of its input that the program had mapped, which is cache and not its memory.
    mapped_input: u64,
    starved: Duration,
    /// A sample found the disk under the scratch folder nearly full.
    pub lacked_room: bool,
}

impl Meter {
    pub fn new(level: Level, work: PathBuf, staged: u64, first: i32) -> Self {
        Self {
            level,
            work,
            staged,
            first,
            skips_first: false,
            status: None,
            reaped_cpu: Duration::ZERO,
            largest_rss: 0,
            largest_child: 0,
            ticks: HashMap::new(),
            peak: 0,
            mapped_input: 0,
            starved: Duration::ZERO,
            lacked_room: false,
        }
    }

    pub fn add(&mut self, reaped: Reaped) {
        self.reaped_cpu += reaped.cpu;
        self.largest_rss = self.largest_rss.max(reaped.peak_rss);
        if reaped.pid == self.first {
            self.status.get_or_insert(reaped.status);
        }
    }

    /// Memory up to `negligible` is not recorded.
    pub fn sample(&mut self, negligible: u64) -> Sample {
        let mut sample = Sample::default();
        let (mut resident, mut live) = (0, Vec::new());
        let mut waited_for = 0;
        let skipped = self.skips_first.then_some(self.first);
        for Process { pid, threads } in
            descendants().into_iter().filter(|process| Some(process.pid) != skipped)
        {
            let stat = read(format!("/proc/{pid}/stat"));
            // The name in brackets is the program's own choice, and may hold anything.
            let fields: Vec<&str> = stat.rsplit(')').next().unwrap_or_default().split_whitespace().collect();
            let number =
                |field: usize| fields.get(field - 3).and_then(|text| text.parse::<u64>().ok()).unwrap_or(0);
            let own = number(14) + number(15);
            let seen = self.ticks.entry((pid, number(22))).or_default();
            sample.running |= own > *seen || matches!(fields.first(), Some(&"R" | &"D" | &"t"));
            sample.stopped |= fields.first() == Some(&"T");
            *seen = own.max(*seen);
            waited_for += own + number(16) + number(17);
            sample.tasks += threads.len() as u32;
            // The kernel's PF_FORKNOEXEC flag.
            let unexecuted = number(9) & 0x40 != 0;
            // The runner wakes just before `exec` replaces the memory that it has lent to the program.
            if unexecuted && pid == self.first {
                continue;
            }
            // A first thread that has exited shows no memory, though the others still hold it.
            let folder = match threads.last() {
                Some(thread) if fields.first() == Some(&"Z") => format!("/proc/{pid}/task/{thread}"),
                _ => format!("/proc/{pid}"),
            };
            let status = read(format!("{folder}/status"));
            let (rss, shared) = (kibibytes(&status, "VmRSS:"), kibibytes(&status, "RssShmem:"));
            let of_files = kibibytes(&status, "RssFile:");
            resident += rss;
            if pid != self.first {
                self.largest_child = self.largest_child.max(kibibytes(&status, "VmHWM:"));
            }
            live.push(Live { pid, parent: number(4) as i32, unexecuted, folder, rss, shared, of_files });
        }
        // A child that is waited for during the walk can be counted twice, so this is only trusted
        // with a single process; with more, what each was last seen to use is a sure lower bound.
        let exact = if live.len() == 1 { self.reaped_cpu + from_ticks(waited_for) } else { self.reaped_cpu };
        sample.cpu = exact.max(self.sampled_cpu());
        let files = self.files(live.iter().map(|process| process.folder.as_str()));
        self.lacked_room |= self.level != Level::Namespaces && files > 0 && scratch::may_fill(&self.work);
        if resident + files > self.peak.max(negligible) {
            // Adding up resident sizes counts shared pages many times, so look closer where it matters.
            if live.len() > 1 || live.iter().any(|process| process.shared > 0) {
                let separate = live.iter().filter(|process| !process.borrows_parents_memory(&live));
                resident =
                    separate.map(|process| self.own_share(&process.folder).unwrap_or(process.rss)).sum();
            }
            self.peak = self.peak.max(resident + files);
        }
        sample.memory = self.peak;
        sample
    }

    fn sampled_cpu(&self) -> Duration {
        from_ticks(self.ticks.values().sum())
    }

    /// A process's proportional share of its pages, without its input or files counted elsewhere.
    fn own_share(&mut self, folder: &str) -> Option<u64> {
        let maps = match fs::read(format!("{folder}/smaps")) {
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => return None,
            maps => String::from_utf8_lossy(&maps.unwrap_or_default()).into_owned(),
        };
        let in_scratch = format!(" {}/", self.work.display());
        let (mut share, mut mapping, mut proportional) = (0, "", 0);
        for line in maps.lines() {
            if !line.starts_with(|c: char| c.is_ascii_uppercase()) {
                mapping = line;
            } else if line.starts_with("Size:") && mapping.ends_with(" /memfd:judge (deleted)") {
                self.mapped_input = self.mapped_input.max(kibibytes(line, "Size:"));
            } else if line.starts_with("Pss:") {
                proportional = kibibytes(line, "Pss:");
            } else if line.starts_with("Anonymous:") {
                let is_file = mapping.ends_with(" /memfd:judge (deleted)") || mapping.contains(&in_scratch);
                share += if is_file { proportional.min(kibibytes(line, "Anonymous:")) } else { proportional };
            }
        }
        Some(share)
    }

    /// The bytes that the program has written to its scratch folder.
    fn files<'a>(&self, processes: impl Iterator<Item = &'a str>) -> u64 {
        let mut total = scratch::used(&self.work, self.level);
        if self.level != Level::Namespaces {
            // Files that are open and have no name, which a walk cannot find.
            let device = fs::metadata(&self.work).map_or(0, |work| work.dev());
            let open = processes
                .flat_map(|folder| fs::read_dir(format!("{folder}/fd")).into_iter().flatten().flatten());
            let mut seen = HashSet::new();
            for file in open.filter_map(|entry| fs::metadata(entry.path()).ok()) {
                if file.nlink() == 0 && file.dev() == device && seen.insert(file.ino()) {
                    total += file.blocks() * 512;
                }
            }
        }
        total.saturating_sub(self.staged)
    }

    /// The longest that any live thread has waited for a CPU.
    pub fn measure_starvation(&mut self) -> Duration {
        for Process { pid, threads } in descendants() {
            for thread in threads {
                let waited = read(format!("/proc/{pid}/task/{thread}/schedstat"))
                    .split(' ')
                    .nth(1)
                    .and_then(|text| text.parse().ok());
                self.starved = self.starved.max(Duration::from_nanos(waited.unwrap_or(0)));
            }
        }
        self.starved
    }

    /// A program can map its input and end between two samples. Input that it never read from may
    /// therefore be in the kernel's peak, and must not be what passes the limit. Returns whether
    /// that is all that keeps it within the limit.
    pub fn allow_for_unseen_input(&mut self, limit: u64, input: BorrowedFd) -> bool {
        if self.largest_rss.saturating_sub(self.mapped_input) > limit
            && let (Ok(file), Ok(read)) = (rustix::fs::fstat(input), rustix::fs::tell(input))
        {
            self.mapped_input = self.mapped_input.max((file.st_size as u64).saturating_sub(read));
            return self.largest_rss.saturating_sub(self.mapped_input) <= limit;
        }
        false
    }

    /// The kernel discards the peak of a child whose parent ignores SIGCHLD, so such a child may have
    /// passed the limit after its last sample.
    pub fn lost_a_large_child(&self, limit: u64) -> bool {
        self.largest_child > self.largest_rss.max(limit / 8)
    }

    /// Call once everything has been reaped.
    pub fn finish(&self, wall: Duration, has_files: bool) -> Usage {
        let files = if has_files { self.files(std::iter::empty()) } else { 0 };
        let memory = self.peak.max(self.largest_rss.saturating_sub(self.mapped_input)).max(files);
        let cpu = self.reaped_cpu.max(self.sampled_cpu());
        Usage { cpu, wall, starved: self.starved, memory: Bytes(memory.min(1 << 40)), ..Usage::default() }
    }
}

struct Live {
    pid: i32,
    parent: i32,
    unexecuted: bool,
    folder: String,
    rss: u64,
    shared: u64,
    of_files: u64,
}

impl Live {
    /// Between `vfork` and `exec` a child shows its parent's memory as its own, while the thread
    /// that made it waits in state D. That thread may not have got so far, but a true copy starts with few pages of files.
    fn borrows_parents_memory(&self, all: &[Self]) -> bool {
        let is_twin =
            |other: &Self| (other.pid, other.rss, other.of_files) == (self.parent, self.rss, self.of_files);
        let parent = format!("/proc/{}", self.parent);
        let waits = |thread: &i32| {
            read(format!("{parent}/task/{thread}/status")).contains("\nState:\tD")
                && read(format!("{parent}/task/{thread}/children")).split_whitespace().last()
                    == Some(&self.pid.to_string())
        };
        self.unexecuted
            && (all.iter().any(is_twin) || numbers_in(&format!("{parent}/task")).iter().any(waits))
    }
}

fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

pub fn kibibytes(text: &str, name: &str) -> u64 {
    field(text, name).unwrap_or(0) * 1024
}

fn from_ticks(ticks: u64) -> Duration {
    Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second())
}
