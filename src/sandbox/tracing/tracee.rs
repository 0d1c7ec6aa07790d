//! One traced thread that has stopped: its registers and its memory.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use libc::{c_long, user_regs_struct};

use crate::sandbox::sys::exempt;

/// Code may use this much below its stack pointer.
const RED_ZONE: u64 = 128;

#[derive(Clone, Copy)]
pub struct Tracee(pub i32);

#[derive(Clone, Copy)]
pub struct Registers(user_regs_struct);

#[cfg(target_arch = "x86_64")]
impl Registers {
    pub fn number(&self) -> c_long {
        self.0.orig_rax as c_long
    }

    pub fn argument(&mut self, place: usize) -> &mut u64 {
        let user_regs_struct { rdi, rsi, rdx, r10, r8, .. } = &mut self.0;
        [rdi, rsi, rdx, r10].into_iter().nth(place).unwrap_or(r8)
    }

    pub fn result(&mut self) -> &mut u64 {
        &mut self.0.rax
    }

    pub fn free_stack(&self) -> u64 {
        self.0.rsp.wrapping_sub(RED_ZONE)
    }
}

#[cfg(target_arch = "aarch64")]
impl Registers {
    pub fn number(&self) -> c_long {
        self.0.regs[8] as c_long
    }

    pub fn argument(&mut self, place: usize) -> &mut u64 {
        &mut self.0.regs[place]
    }

    pub fn result(&mut self) -> &mut u64 {
        &mut self.0.regs[0]
    }

    pub fn free_stack(&self) -> u64 {
        self.0.sp.wrapping_sub(RED_ZONE)
    }
}

impl Tracee {
    /// For a request whose data is a number.
    pub fn request(self, request: u32, address: u64, data: u64) -> io::Result<()> {
        // SAFETY: such a request touches none of this process's memory.
        unsafe { exempt(libc::SYS_ptrace, [request.into(), self.0 as u64, address, data]) }.map(drop)
    }

    fn transfer<T>(self, request: u32, set: i32, value: &mut T) -> io::Result<()> {
        let mut room = libc::iovec { iov_base: std::ptr::from_mut(value).cast(), iov_len: size_of::<T>() };
        let arguments = [request.into(), self.0 as u64, set as u64, &raw mut room as u64];
        // SAFETY: the kernel stays within `room`, which outlives the call. Registers are plain data.
        unsafe { exempt(libc::SYS_ptrace, arguments) }.map(drop)
    }

    pub fn registers(self) -> io::Result<Registers> {
        // SAFETY: registers are plain data.
        let mut registers = Registers(unsafe { std::mem::zeroed() });
        self.transfer(libc::PTRACE_GETREGSET, libc::NT_PRSTATUS, &mut registers.0).map(|()| registers)
    }

    pub fn set_registers(self, mut registers: Registers) -> io::Result<()> {
        self.transfer(libc::PTRACE_SETREGSET, libc::NT_PRSTATUS, &mut registers.0)
    }

    /// The call is not made, and returns `result`.
    pub fn answer(self, mut registers: Registers, result: i64) -> io::Result<()> {
        #[cfg(target_arch = "x86_64")]
        {
            registers.0.orig_rax = u64::MAX;
        }
        #[cfg(target_arch = "aarch64")]
        {
            const NT_ARM_SYSTEM_CALL: i32 = 0x404;
            self.transfer(libc::PTRACE_SETREGSET, NT_ARM_SYSTEM_CALL, &mut -1i32)?;
        }
        *registers.result() = result as u64;
        self.set_registers(registers)
    }

    /// A traced thread is woken even by a signal that it ignores. Most calls then go on by themselves, and this
    /// makes `epoll_wait` and `sigtimedwait` do so too, unless a handler runs.
    pub fn undo_needless_interruption(self) -> io::Result<()> {
        const ERESTARTNOHAND: i64 = 514;
        let mut registers = self.registers()?;
        let was_interrupted =
            registers.number() >= 0 && *registers.result() as i64 == -i64::from(libc::EINTR);
        if cfg!(target_arch = "x86_64") && was_interrupted {
            *registers.result() = -ERESTARTNOHAND as u64;
            self.set_registers(registers)?;
        }
        Ok(())
    }

    pub fn word(self, address: u64) -> io::Result<u64> {
        let mut word = 0;
        let arguments = [libc::PTRACE_PEEKDATA.into(), self.0 as u64, address, &raw mut word as u64];
        // SAFETY: the kernel writes one word, which outlives the call.
        unsafe { exempt(libc::SYS_ptrace, arguments) }.map(|_| word)
    }

    pub fn path(self, address: u64) -> io::Result<PathBuf> {
        let mut path = Vec::new();
        // Whole words, so that no read passes the end of a page.
        let (mut next, mut skipped) = (address & !7, (address & 7) as usize);
        while path.len() < libc::PATH_MAX as usize {
            for &byte in &self.word(next)?.to_ne_bytes()[std::mem::take(&mut skipped)..] {
                if byte == 0 {
                    return Ok(OsString::from_vec(path).into());
                }
                path.push(byte);
            }
            next = next.wrapping_add(8);
        }
        Err(io::Error::from_raw_os_error(libc::ENAMETOOLONG))
    }

    pub fn write(self, address: u64, bytes: &[u8]) -> io::Result<()> {
        for (index, part) in bytes.chunks(8).enumerate() {
            let place = address.wrapping_add(8 * index as u64);
            let mut word = if part.len() < 8 { self.word(place)?.to_ne_bytes() } else { [0; 8] };
            word[..part.len()].copy_from_slice(part);
            self.request(libc::PTRACE_POKEDATA, place, u64::from_ne_bytes(word))?;
        }
        Ok(())
    }
}
