//! The messages between the judge and its helpers, and the socket that carries them.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::time::Duration;

use rustix::io::retry_on_intr;
use rustix::net::{
    AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, SocketFlags, SocketType, recvmsg, sendmsg, socketpair,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::level::Level;
use crate::model::limits::Outcome;
use crate::model::warm::Serving;

/// In an argument, stands for wherever the program's folder appears in the sandbox.
pub const PROGRAM_DIR: &str = "\u{1}program";
/// The same for the working folder, as the program knows it.
pub const HOME_DIR: &str = "\u{1}home";

/// Whom programs run as, under a root judge.
pub const NOBODY: u32 = 65534;

#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub level: Level,
    /// What every program may read.
    pub system: Vec<PathBuf>,
    /// Below the `namespaces` level, the folder that holds `work/` and `program/`.
    pub base: PathBuf,
    /// Where programs are traced, the user that they take if the judge is root.
    pub run_as: Option<u32>,
    /// The manager opens a hardware counter, and sends it with [`Reply::Ready`].
    pub counts: bool,
}

#[derive(Serialize, Deserialize)]
pub enum ToManager {
    Setup(Setup),
    /// The judge has written the user namespace's maps; the runner is to take this id, if any.
    Mapped {
        run_as: Option<u32>,
    },
    /// Answered with the scratch folder's descriptor.
    Arrange(Arrangement),
}

/// What has to change before the next run.
#[derive(Default, Serialize, Deserialize)]
pub struct Arrangement {
    /// All that is to be readable, in place of what was.
    pub reads: Option<Vec<PathBuf>>,
    /// What takes the place of the program's folder, if that changes.
    pub program: Option<ProgramFolder>,
    /// The size of a fresh scratch folder.
    pub scratch: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub enum ProgramFolder {
    Absent,
    At(PathBuf),
}

#[derive(Serialize, Deserialize)]
pub enum ToRunner {
    /// Comes with standard input, output and error.
    Launch(Launch),
    /// The last launch, with new descriptors, in the scratch folder as that left it.
    Again,
    /// Starts a server, which makes every later run. The `argv` of such a run is what the server is told.
    Serve(Launch, Serving),
    Stop,
    /// The program has gone on to its next test, whose time starts now.
    Renew,
    /// Asks for [`Reply::Idle`] once the program has been blocked for a while.
    ReportIdle,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub argv: Vec<String>,
    pub env: Vec<String>,
    pub reads: Vec<PathBuf>,
    pub cpu: Duration,
    pub wall: Duration,
    pub renewals: u32,
    /// Time spent waiting for a CPU does not count against `wall`.
    pub ignores_cpu_waits: bool,
    pub memory: u64,
    pub reports_memory: bool,
    pub audits_memory: bool,
    /// What the judge put in the scratch folder, which is not the program's memory.
    pub staged: u64,
    pub pin: Option<usize>,
    /// It is a server whose children are runs. It adopts their orphans, to know that nothing is left behind.
    pub forks_runs: bool,
    /// Its input is a terminal, and it is idle once it waits for that.
    pub on_terminal: bool,
    /// It stops at every path, and `/tmp` leads to its working folder.
    pub is_redirected: bool,
    /// Under Landlock, a child process can read its own `/proc/self` only if it is redirected.
    pub redirects_after_fork: bool,
    /// Private folders, each with the folder that a redirected run finds in its place.
    pub mirrors: Vec<(PathBuf, PathBuf)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Unshared,
    Ready,
    /// With the CPU time of the server's start, which each of its runs includes.
    Serving(Duration),
    Arranged,
    Idle,
    /// `was_stopped`: a signal held the program still for a good part of its time.
    Done {
        outcome: Outcome,
        scratch_used: bool,
        was_stopped: bool,
        server_is_spent: bool,
        needs_redirection: bool,
    },
    Failed(String),
}

pub struct Channel {
    socket: OwnedFd,
    buffer: Vec<u8>,
}

impl Channel {
    const LARGEST_MESSAGE: usize = 192 << 10;

    pub fn new(socket: OwnedFd) -> Self {
        Self { socket, buffer: vec![0; Self::LARGEST_MESSAGE] }
    }

    /// A channel, and its far end.
    pub fn pair() -> io::Result<(Self, OwnedFd)> {
        let (near, far) = socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        Ok((Self::new(near), far))
    }

    pub fn send(&self, message: &impl Serialize, descriptors: &[BorrowedFd]) -> io::Result<()> {
        self.send_bytes(&serde_json::to_vec(message)?, descriptors)
    }

    pub fn send_bytes(&self, bytes: &[u8], descriptors: &[BorrowedFd]) -> io::Result<()> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(4))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if !descriptors.is_empty() {
            control.push(SendAncillaryMessage::ScmRights(descriptors));
        }
        retry_on_intr(|| sendmsg(&self.socket, &[IoSlice::new(bytes)], &mut control, SendFlags::NOSIGNAL))?;
        Ok(())
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<(T, Vec<OwnedFd>)> {
        let (bytes, descriptors) = self.receive_bytes()?;
        Ok((serde_json::from_slice(bytes)?, descriptors))
    }

    pub fn receive_bytes(&mut self) -> io::Result<(&[u8], Vec<OwnedFd>)> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(4))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let mut slices = [IoSliceMut::new(&mut self.buffer)];
        let received =
            retry_on_intr(|| recvmsg(&self.socket, &mut slices, &mut control, RecvFlags::CMSG_CLOEXEC))?;
        if received.bytes == 0 {
            return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the sandbox helper died"));
        }
        if received.flags.intersects(ReturnFlags::TRUNC | ReturnFlags::CTRUNC) {
            return Err(io::Error::other("a message to the sandbox helper was cut short"));
        }
        let mut descriptors = Vec::new();
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(passed) = message {
                descriptors.extend(passed);
            }
        }
        Ok((&self.buffer[..received.bytes], descriptors))
    }

    /// A helper's reply, with its failure as an error.
    pub fn reply(&mut self) -> io::Result<(Reply, Vec<OwnedFd>)> {
        match self.receive()? {
            (Reply::Failed(cause), _) => Err(io::Error::other(cause)),
            reply => Ok(reply),
        }
    }

    pub fn hang_up(&self) {
        // An error means that the other end has gone already.
        let _ = rustix::net::shutdown(&self.socket, rustix::net::Shutdown::Both);
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}
