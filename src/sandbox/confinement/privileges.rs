//! The user and the capabilities that programs run with.

use std::io;

use rustix::process::{Gid, Uid, geteuid};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

use crate::sandbox::protocol::NOBODY;

/// The id for programs to take outside a user namespace: only root can give one, and only where
/// that id exists.
pub fn unprivileged_id() -> Option<u32> {
    let map = std::fs::read_to_string("/proc/self/uid_map").unwrap_or_else(|_| format!("0 0 {}", u32::MAX));
    let holds_nobody = |line: &str| match line.split_whitespace().flat_map(str::parse).collect::<Vec<u64>>()[..]
    {
        [first, _, count] => (first..first + count).contains(&NOBODY.into()),
        _ => false,
    };
    (geteuid().is_root() && map.lines().any(holds_nobody)).then_some(NOBODY)
}

/// Takes the id `run_as`, and gives up every capability but `kept`. Does not allocate.
pub fn drop_privileges(run_as: Option<u32>, kept: CapabilitySet) -> io::Result<()> {
    if let Some(id) = run_as {
        if !kept.is_empty() {
            // Otherwise changing user, and `access`, would each drop what is kept.
            thread::set_capabilities_secure_bits(thread::CapabilitiesSecureBits::NO_SETUID_FIXUP)?;
        }
        let (user, group) = (Uid::from_raw(id), Gid::from_raw(id));
        thread::set_thread_groups(&[])?;
        thread::set_thread_res_gid(group, group, group)?;
        thread::set_thread_res_uid(user, user, user)?;
    }
    thread::set_capabilities(None, CapabilitySets { effective: kept, permitted: kept, inheritable: kept })?;
    if !kept.is_empty() {
        thread::configure_capability_in_ambient_set(kept, true)?;
    }
    Ok(())
}
