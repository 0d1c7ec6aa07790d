//! Starting one program as cheaply as the kernel allows.

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::os::fd::{BorrowedFd, FromRawFd, OwnedFd};
use std::path::Path;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::time::Duration;

use rustix::process::{Resource, Signal, set_parent_process_death_signal, setpgid};
use rustix::thread::{self, CpuSet};

use super::launcher::{Child, Launcher};
use super::supervisor::Supervisor;
use crate::sandbox::confinement::interrupted_syscalls::InterruptedSyscalls;
use crate::sandbox::confinement::landlock::{Confinement, Prepared};
use crate::sandbox::confinement::seccomp::Filter;
use crate::sandbox::protocol::{Launch, PROGRAM_DIR};
use crate::sandbox::sys::{self, Step};

const CHILD_STACK: usize = 64 << 10;

pub struct Spawner {
    work: CString,
    program: String,
    environment: Vec<CString>,
    /// The confinement and the launcher exist at the `landlock` level only.
    confinement: Option<Confinement>,
    launcher: Option<Launcher>,
    stack: Vec<u8>,
}

/// Everything that the child needs, made beforehand since it must not allocate.
struct Plan<'a> {
    launch: &'a Launch,
    stdio: [BorrowedFd<'a>; 3],
    work: &'a CString,
    argv: Vec<*const c_char>,
    envp: Vec<*const c_char>,
    is_init: bool,
    confinement: Option<&'a Prepared>,
    audit: Option<Filter>,
    failure: Option<io::Error>,
}

impl Spawner {
    pub fn new(work: &Path, program: &Path, landlock: Option<(Confinement, Filter)>) -> io::Result<Self> {
        let (confinement, filter) = landlock.unzip();
        let launcher = filter.map(|filter| {
            let mut stack = vec![0; CHILD_STACK];
            Launcher::new(filter, move |plan| clone_child(&mut stack, plan))
        });
        let work = work.to_string_lossy();
        let fixed = ["PATH=/usr/local/bin:/usr/bin:/bin", "LANG=C.UTF-8", "ONLINE_JUDGE=1"].map(String::from);
        let environment = fixed.into_iter().chain([format!("HOME={work}"), format!("TMPDIR={work}")]);
        Ok(Self {
            environment: environment.map(CString::new).collect::<Result<_, _>>()?,
            work: CString::new(&*work)?,
            program: program.to_string_lossy().into_owned(),
            confinement,
            launcher: launcher.transpose()?,
            stack: vec![0; CHILD_STACK],
        })
    }

    pub fn supervisor(&mut self) -> Option<&mut Supervisor> {
        self.launcher.as_mut().map(|launcher| &mut launcher.supervisor)
    }

    pub fn interrupted_syscalls(&mut self) -> InterruptedSyscalls {
        self.launcher.as_mut().map(Launcher::interrupted_syscalls).unwrap_or_default()
    }

    /// Call unless the next launch is the last one again, in the same folders.
    pub fn forget_last_launch(&mut self) {
        self.confinement.iter_mut().for_each(Confinement::forget_rules);
    }

    /// The rules that a run which a server forks has to enter, at the `landlock` level.
    pub fn ruleset_for(&mut self, launch: &Launch) -> io::Result<Option<OwnedFd>> {
        self.confinement
            .as_mut()
            .map(|confinement| confinement.for_next_run(&launch.reads)?.descriptor())
            .transpose()
    }

    pub fn spawn(&mut self, launch: &Launch, stdio: [BorrowedFd; 3]) -> io::Result<Child> {
        // A thread of the judge may have forked while another was writing this program.
        for _ in 0..50 {
            match self.try_spawn(launch, stdio) {
                Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                    std::thread::sleep(Duration::from_millis(10))
                }
                result => return result,
            }
        }
        self.try_spawn(launch, stdio)
    }

    fn try_spawn(&mut self, launch: &Launch, stdio: [BorrowedFd; 3]) -> io::Result<Child> {
        let strings = |texts: &[String]| -> io::Result<Vec<CString>> {
            texts.iter().map(|text| Ok(CString::new(text.replace(PROGRAM_DIR, &self.program))?)).collect()
        };
        let (arguments, own_environment) = (strings(&launch.argv)?, strings(&launch.env)?);
        let name =
            |variable: &CString| variable.as_bytes().split(|&byte| byte == b'=').next().map(<[u8]>::to_vec);
        let inherited = self
            .environment
            .iter()
            .filter(|fixed| own_environment.iter().all(|own| name(own) != name(fixed)));
        let prepared = self
            .confinement
            .as_mut()
            .map(|confinement| match launch.forks_runs {
                true => confinement.for_server(&launch.reads),
                false => confinement.for_next_run(&launch.reads),
            })
            .transpose()?;
        let input_size =
            launch.audits_memory.then(|| rustix::fs::fstat(stdio[0])).transpose()?.map(|input| input.st_size);
        let mut plan = Plan {
            launch,
            stdio,
            work: &self.work,
            argv: arguments.iter().map(|text| text.as_ptr()).chain([std::ptr::null()]).collect(),
            envp: own_environment
                .iter()
                .chain(inherited)
                .map(|text| text.as_ptr())
                .chain([std::ptr::null()])
                .collect(),
            is_init: rustix::process::getpid().is_init(),
            confinement: prepared,
            audit: input_size.map(|size| Filter::for_memory_audit(size as u64)),
            failure: None,
        };
        let child = match &mut self.launcher {
            Some(launcher) => launcher.start((&raw mut plan).cast()),
            None => clone_child(&mut self.stack, &AtomicPtr::new((&raw mut plan).cast())),
        }
        .step("starting a process")?;
        match plan.failure {
            None => Ok(child),
            Some(error) => {
                sys::reap(true)?;
                let program =
                    launch.argv.first().map(|name| name.replace(PROGRAM_DIR, ".")).unwrap_or_default();
                Err(error).step(format_args!("cannot execute {program}"))
            }
        }
    }
}

/// Returns once the child has executed or exited. By the time that it exists, `plan` points to a [`Plan`].
fn clone_child(stack: &mut [u8], plan: &AtomicPtr<c_void>) -> io::Result<Child> {
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_PIDFD | libc::SIGCHLD;
    let stack_top = stack.as_mut_ptr_range().end.map_addr(|address| address & !15);
    let (plan, mut pidfd): (_, c_int) = (std::ptr::from_ref(plan).cast_mut(), -1);
    // SAFETY: the runner handles no signal, and this thread sleeps until the child has executed or
    // exited, so the child has the stack to itself.
    let pid =
        sys::check(unsafe { libc::clone(child_main, stack_top.cast(), flags, plan.cast(), &raw mut pidfd) })?;
    // SAFETY: a successful `clone` stored a new descriptor there.
    Ok(Child { pid: pid as i32, pidfd: unsafe { OwnedFd::from_raw_fd(pidfd) } })
}

extern "C" fn child_main(plan: *mut c_void) -> c_int {
    // SAFETY: this leads to the `Plan` of `try_spawn`, which does not touch it until this process lets go.
    let plan = unsafe { &mut *(*plan.cast::<AtomicPtr<c_void>>()).load(Ordering::Acquire).cast::<Plan>() };
    plan.failure = Some(become_program(plan).err().unwrap_or_else(io::Error::last_os_error));
    127
}

/// Returns only on failure.
fn become_program(plan: &mut Plan) -> io::Result<()> {
    let launch = plan.launch;
    rustix::process::chdir(plan.work)?;
    // Just over the limit, so that runaway recursion or writing is MLE and not a crash.
    let room = launch.memory + (1 << 20);
    sys::soft_limit(Resource::Stack, room)?;
    sys::limit(Resource::Fsize, room + launch.staged)?;
    if !plan.is_init {
        // Only matters if both helpers are killed, and nobody is left to watch the clock.
        sys::limit(Resource::Cpu, launch.cpu.saturating_mul(launch.renewals + 1).as_secs() + 5)?;
    }
    // The kernel ignores SIGTSTP in a group that has no parent in its session, as a session of its own would not.
    setpgid(None, None)?;
    if launch.forks_runs {
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    }
    if let Some(cpu) = launch.pin {
        let mut only = CpuSet::new();
        only.set(cpu);
        thread::sched_setaffinity(None, &only)?;
    }
    if let Some(confinement) = plan.confinement {
        confinement.enter()?;
        // The launcher blocks SIGCHLD.
        sys::block_only(&[]);
    }
    if !plan.is_init {
        set_parent_process_death_signal(Some(Signal::KILL))?;
    }
    if let Some(filter) = &plan.audit {
        filter.install_on_top()?;
    }
    rustix::stdio::dup2_stdin(plan.stdio[0])?;
    rustix::stdio::dup2_stdout(plan.stdio[1])?;
    rustix::stdio::dup2_stderr(plan.stdio[2])?;
    // SAFETY: both arrays end in null, and point to strings that outlive the call.
    unsafe { libc::execve(plan.argv[0], plan.argv.as_ptr(), plan.envp.as_ptr()) };
    Ok(())
}
