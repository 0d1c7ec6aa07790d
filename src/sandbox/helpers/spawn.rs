//! Starting one program as cheaply as the kernel allows.

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::Path;
use std::sync::atomic::{AtomicI32, AtomicU32, Ordering};
use std::time::Duration;

use rustix::process::{Resource, Signal, set_parent_process_death_signal, setpgid};
use rustix::thread::{self, CapabilitySet, CpuSet, futex};

use super::children::Children;
use crate::sandbox::confinement::jail::WORK;
use crate::sandbox::confinement::landlock::{Confinement, Prepared};
use crate::sandbox::confinement::privileges::drop_privileges;
use crate::sandbox::confinement::seccomp::Filter;
use crate::sandbox::level::Level;
use crate::sandbox::protocol::{HOME_DIR, Launch, PROGRAM_DIR};
use crate::sandbox::sys::{self, Step};
use crate::sandbox::tracing::tracer::Tracer;

const CHILD_STACK: usize = 64 << 10;

pub struct Spawner {
    level: Level,
    work: CString,
    program: String,
    /// At the `user` level. At `landlock`, the confinement takes care of the user.
    run_as: Option<u32>,
    confinement: Option<Confinement>,
    pub children: Children,
    stack: Vec<u8>,
}

/// Everything that the child needs, made beforehand since it must not allocate.
struct Plan<'a> {
    level: Level,
    launch: &'a Launch,
    stdio: [BorrowedFd<'a>; 3],
    work: &'a CString,
    executable: CString,
    argv: Vec<*const c_char>,
    envp: Vec<*const c_char>,
    run_as: Option<u32>,
    confinement: Option<&'a Prepared>,
    filters: Vec<Filter>,
    /// The child goes no further than this until it is traced.
    is_untraced: AtomicU32,
    /// The kernel clears it when the child has executed or exited.
    is_borrowed: AtomicU32,
    /// The error number with which the child gave up.
    failure: AtomicI32,
}

impl Spawner {
    pub fn new(
        level: Level,
        [work, program]: [&Path; 2],
        run_as: Option<u32>,
        confinement: Option<Confinement>,
        tracer: Option<Tracer>,
    ) -> io::Result<Self> {
        Ok(Self {
            level,
            work: CString::new(&*work.to_string_lossy())?,
            program: program.to_string_lossy().into_owned(),
            run_as: run_as.filter(|_| level == Level::User),
            confinement,
            children: Children::new(tracer)?,
            stack: vec![0; CHILD_STACK],
        })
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

    pub fn spawn(&mut self, launch: &Launch, stdio: [BorrowedFd; 3]) -> io::Result<i32> {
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

    fn environment(&self, launch: &Launch) -> Vec<String> {
        let fixed = ["PATH=/usr/local/bin:/usr/bin:/bin", "LANG=C.UTF-8", "ONLINE_JUDGE=1"].map(String::from);
        let fixed = fixed.into_iter().chain([format!("HOME={HOME_DIR}"), format!("TMPDIR={HOME_DIR}")]);
        let is_unset =
            |fixed: &String| launch.env.iter().all(|own| own.split('=').next() != fixed.split('=').next());
        launch.env.iter().cloned().chain(fixed.filter(is_unset)).collect()
    }

    fn try_spawn(&mut self, launch: &Launch, stdio: [BorrowedFd; 3]) -> io::Result<i32> {
        let home = if launch.is_redirected { WORK.into() } else { self.work.to_string_lossy() };
        let strings = |texts: &[String]| -> io::Result<Vec<CString>> {
            let filled = |text: &String| text.replace(PROGRAM_DIR, &self.program).replace(HOME_DIR, &home);
            texts.iter().map(|text| Ok(CString::new(filled(text))?)).collect()
        };
        let (arguments, environment) = (strings(&launch.argv)?, strings(&self.environment(launch))?);
        let pointers =
            |texts: &[CString]| texts.iter().map(|text| text.as_ptr()).chain([std::ptr::null()]).collect();
        let mut executable = arguments.first().cloned().unwrap_or_default();
        if let Some(tracer) = &mut self.children.tracer {
            tracer.begin(launch);
            executable = tracer.first_executable(executable)?;
        }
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
        let audit = input_size.map(|size| Filter::for_memory_audit(size as u64));
        let plan = Plan {
            level: self.level,
            launch,
            stdio,
            work: &self.work,
            executable,
            argv: pointers(&arguments),
            envp: pointers(&environment),
            run_as: self.run_as,
            confinement: prepared,
            filters: audit.into_iter().chain(launch.is_redirected.then(Filter::for_redirection)).collect(),
            is_untraced: u32::from(self.level.traces()).into(),
            is_borrowed: 1.into(),
            failure: 0.into(),
        };
        let pid = clone_child(&mut self.stack, &plan, &mut self.children).step("starting a process")?;
        match plan.failure.load(Ordering::Acquire) {
            0 => Ok(pid),
            error => {
                super::meter::kill_descendants(|_| {});
                let program =
                    launch.argv.first().map(|name| name.replace(PROGRAM_DIR, ".")).unwrap_or_default();
                Err(io::Error::from_raw_os_error(error)).step(format_args!("cannot execute {program}"))
            }
        }
    }
}

/// Returns once the child has executed or exited.
fn clone_child(stack: &mut [u8], plan: &Plan, children: &mut Children) -> io::Result<i32> {
    let is_traced = plan.level.traces();
    if is_traced {
        sys::become_traceable()?;
    }
    // A parent that `vfork` has put to sleep could not take hold of its child.
    let flags = libc::CLONE_VM
        | libc::SIGCHLD
        | if is_traced { libc::CLONE_CHILD_CLEARTID } else { libc::CLONE_VFORK };
    let stack_top = stack.as_mut_ptr_range().end.map_addr(|address| address & !15);
    let (argument, none) = (std::ptr::from_ref(plan).cast_mut().cast(), std::ptr::null_mut::<c_void>());
    // SAFETY: the runner handles no signal, and does not return until the child has executed or exited. So the child
    // has the stack to itself, and the plan outlives its use.
    let pid = sys::check(unsafe {
        libc::clone(child_main, stack_top.cast(), flags, argument, none, none, plan.is_borrowed.as_ptr())
    })? as i32;
    if !is_traced {
        return Ok(pid);
    }
    let seized = Tracer::seize(pid).inspect_err(|_| sys::kill(pid));
    plan.is_untraced.store(u32::from(seized.is_err()), Ordering::Release);
    let _ = futex::wake(&plan.is_untraced, futex::Flags::PRIVATE, 1);
    let patience = futex::Timespec { tv_sec: 0, tv_nsec: 50_000_000 };
    while plan.is_borrowed.load(Ordering::Acquire) != 0 {
        if futex::wait(&plan.is_borrowed, futex::Flags::empty(), 1, Some(&patience))
            == Err(rustix::io::Errno::TIMEDOUT)
        {
            // A signal from outside may have stopped it.
            children.resume_if_stopped(pid);
        }
    }
    seized.map(|()| pid)
}

extern "C" fn child_main(plan: *mut c_void) -> c_int {
    // SAFETY: this is the `Plan` of `try_spawn`, which lives until this process lets go.
    let plan = unsafe { &*plan.cast::<Plan>() };
    let error = become_program(plan).err().and_then(|error| error.raw_os_error());
    plan.failure.store(error.unwrap_or(libc::ENOTSUP), Ordering::Release);
    127
}

/// Returns only on failure.
fn become_program(plan: &Plan) -> io::Result<()> {
    let launch = plan.launch;
    // SAFETY: the path outlives the call.
    unsafe { sys::exempt(libc::SYS_chdir, [plan.work.as_ptr() as u64, 0, 0, 0]) }?;
    // Just over the limit, so that runaway recursion or writing is MLE and not a crash.
    let room = launch.memory + (1 << 20);
    sys::soft_limit(Resource::Stack, room)?;
    sys::limit(Resource::Fsize, room + launch.staged)?;
    if plan.level == Level::None {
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
    sys::block_only(&[]);
    rustix::stdio::dup2_stdin(plan.stdio[0])?;
    rustix::stdio::dup2_stdout(plan.stdio[1])?;
    rustix::stdio::dup2_stderr(plan.stdio[2])?;
    if plan.level != Level::Namespaces {
        set_parent_process_death_signal(Some(Signal::KILL))?;
    }
    while plan.is_untraced.load(Ordering::Acquire) != 0 {
        let _ = futex::wait(&plan.is_untraced, futex::Flags::PRIVATE, 1, None);
    }
    match plan.confinement {
        Some(confinement) => confinement.enter()?,
        None if plan.run_as.is_some() => drop_privileges(plan.run_as, CapabilitySet::empty())?,
        None => {}
    }
    plan.filters.iter().try_for_each(Filter::install_on_top)?;
    let arguments =
        [plan.executable.as_ptr() as u64, plan.argv.as_ptr() as u64, plan.envp.as_ptr() as u64, 0];
    // SAFETY: both arrays end in null, and point to strings that outlive the call.
    unsafe { sys::exempt(libc::SYS_execve, arguments) }.map(drop)
}
