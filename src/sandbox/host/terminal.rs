//! A terminal for a program's input and output, which passes bytes as they are.

use std::io::{self, PipeReader};
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, ptsname, unlockpt};
use rustix::termios::{
    InputModes, LocalModes, OptionalActions, OutputModes, SpecialCodeIndex, Winsize, tcgetattr, tcsetattr,
    tcsetwinsize,
};

use crate::sandbox::sys::Step;

/// It ends a line that has no line feed, and by itself the input.
pub const END_OF_INPUT: u8 = 4;
/// The kernel cuts a typed line at 4,095 bytes.
pub const LONGEST_TYPED: usize = 4000;

pub struct Terminal {
    /// The judge's end, which it also writes to.
    pub near: PipeReader,
    pub far: OwnedFd,
    pub path: PathBuf,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let near = openpt(flags).step("opening a terminal")?;
        unlockpt(&near)?;
        let (far, path) = (ioctl_tiocgptpeer(&near, flags)?, ptsname(&near, Vec::new())?);
        let mut modes = tcgetattr(&far)?;
        // Whole lines, with no echo, signals, editing or change of line ends.
        (modes.local_modes, modes.input_modes, modes.output_modes) =
            (LocalModes::ICANON, InputModes::empty(), OutputModes::empty());
        for code in [SpecialCodeIndex::VERASE, SpecialCodeIndex::VKILL] {
            modes.special_codes[code] = 0;
        }
        tcsetattr(&far, OptionalActions::Now, &modes)?;
        tcsetwinsize(&far, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 })?;
        Ok(Self { near: near.into(), far, path: path.to_string_lossy().into_owned().into() })
    }
}
