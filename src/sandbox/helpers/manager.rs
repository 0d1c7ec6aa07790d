//! The outer helper: builds the sandbox, starts the runner, and arranges what programs see.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::process::ExitCode;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{getpid, set_child_subreaper, umask};
use walkdir::WalkDir;

use super::footprint::Footprint;
use super::{meter, runner};
use crate::sandbox::confinement::jail::Jail;
use crate::sandbox::host::counter;
use crate::sandbox::level::Level;
use crate::sandbox::protocol::{Arrangement, Channel, ProgramFolder, Reply, Setup, ToManager};
use crate::sandbox::scratch;
use crate::sandbox::sys::{self, Step};

pub const HELPER_ARGUMENT: &str = "--sandbox-helper";

/// The judge passes the manager's socket as standard input, and the runner's as standard output.
pub fn helper_main() -> ExitCode {
    let Ok((mut manager, runner)) = take_sockets() else { return ExitCode::FAILURE };
    let Ok((ToManager::Setup(setup), mut cgroup)) = manager.receive() else { return ExitCode::FAILURE };
    let result = start(&setup, &mut manager, runner, cgroup.pop());
    if let Err(error) = &result {
        let _ = manager.send(&Reply::Failed(error.to_string()), &[]);
    }
    // The runner's orphans come here if it dies, and the runner itself goes if the judge has.
    meter::kill_descendants(|_| {});
    if setup.level != Level::Namespaces {
        let _ = scratch::remove(&setup.base);
    }
    ExitCode::from(u8::from(result.is_err()))
}

fn take_sockets() -> io::Result<(Channel, Channel)> {
    sys::close_inherited_descriptors()?;
    let manager = io::stdin().as_fd().try_clone_to_owned()?;
    let runner = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(io::stderr())?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok((Channel::new(manager), Channel::new(runner)))
}

fn start(setup: &Setup, judge: &mut Channel, runner: Channel, cgroup: Option<OwnedFd>) -> io::Result<()> {
    umask(rustix::fs::Mode::from_raw_mode(0o022));
    set_child_subreaper(Some(getpid()))?;
    // While the judge's own privileges, which may be what allows it, still count.
    let counter = setup.counts.then(counter::open).transpose()?;
    let mut run_as = None;
    if setup.level == Level::Namespaces {
        use libc::{CLONE_NEWIPC, CLONE_NEWNET, CLONE_NEWNS, CLONE_NEWPID, CLONE_NEWUSER, CLONE_NEWUTS};
        sys::unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS)
            .step("creating namespaces")?;
        judge.send(&Reply::Unshared, &[])?;
        if let (ToManager::Mapped { run_as: id }, _) = judge.receive()? {
            run_as = id;
        }
    } else {
        // A root judge's programs must pass through. At the `user` level, those of other sandboxes must not.
        let is_own = setup.level == Level::User;
        std::os::unix::fs::chown(&setup.base, None, setup.run_as.filter(|_| is_own))?;
        fs::set_permissions(&setup.base, Permissions::from_mode(if is_own { 0o710 } else { 0o711 }))?;
        run_as = setup.run_as;
    }
    let (mut built, mut tell_built) = io::pipe()?;
    // The runner holds one end for as long as it lives.
    let (runner_lives, sign_of_life) = io::pipe()?;
    // The fork also leaves the pages of start-up behind: a program's peak memory begins at the runner's.
    if sys::fork()?.is_none() {
        // The manager's socket must close when the manager dies.
        *judge = Channel::new(File::open("/dev/null")?.into());
        drop((tell_built, counter, runner_lives));
        // While the manager builds the jail.
        let prepare = || {
            cgroup.map_or(Ok(()), |procs| File::from(procs).write_all(b"0")).step("entering the cgroup")?;
            let footprint = Footprint::new()?;
            sys::reset_signals();
            built.read_exact(&mut [0])?;
            drop(built);
            Ok((footprint, run_as))
        };
        runner::main(setup, runner, prepare())
    }
    drop((runner, cgroup, built, sign_of_life));
    let mut jail = (setup.level == Level::Namespaces).then(|| Jail::build(&setup.system)).transpose()?;
    // If the runner has failed, it says why itself.
    let _ = tell_built.write_all(&[0]);
    judge.send(&Reply::Ready, &Vec::from_iter(counter.iter().map(AsFd::as_fd)))?;
    loop {
        let mut polled = [PollFd::new(&*judge, PollFlags::IN), PollFd::new(&runner_lives, PollFlags::IN)];
        rustix::io::retry_on_intr(|| poll(&mut polled, None))?;
        if !polled[1].revents().is_empty() {
            return Ok(());
        }
        let Ok((ToManager::Arrange(change), _)) = judge.receive() else { return Ok(()) };
        let scratch = match &mut jail {
            Some(jail) => jail.arrange(&change)?,
            None => arrange_folders(setup, &change)?,
        };
        judge.send(&Reply::Arranged, &[scratch.as_fd()])?;
        jail.iter_mut().try_for_each(Jail::clear_up)?;
    }
}

/// Without mounts, the program is copied to where an unprivileged user can reach it.
fn arrange_folders(Setup { base, run_as, .. }: &Setup, change: &Arrangement) -> io::Result<File> {
    if change.program.is_some() {
        let copy = base.join("program");
        scratch::remove(&copy)?;
        fs::create_dir(&copy)?;
    }
    if let Some(ProgramFolder::At(program)) = &change.program {
        for entry in WalkDir::new(program).min_depth(1) {
            let entry = entry?;
            let target =
                base.join("program").join(entry.path().strip_prefix(program).map_err(io::Error::other)?);
            if entry.file_type().is_dir() {
                fs::create_dir(target)?;
            } else {
                fs::copy(entry.path(), target).step("copying the program")?;
            }
        }
    }
    let work = base.join("work");
    scratch::remove(&work).step("emptying the scratch folder")?;
    fs::create_dir(&work).step("making the scratch folder")?;
    std::os::unix::fs::chown(&work, *run_as, *run_as)?;
    scratch::backdate(&work)
}
