//! The user and the capabilities that programs run with.

use std::io;
use std::ops::Range;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

use rustix::process::{Gid, Uid, geteuid};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

use crate::sandbox::protocol::NOBODY;

/// Blocks of ids that neither distributions nor directory services give to accounts. A container may lack the first.
const SPARE_IDS: [Range<u32>; 2] = [2_100_000_000..2_100_010_000, 60_706..61_184];

/// Which ids root can give a program. For another user there are none.
fn givable() -> impl Fn(u32) -> bool {
    let map = std::fs::read_to_string("/proc/self/uid_map").unwrap_or_else(|_| format!("0 0 {}", u32::MAX));
    move |id| {
        let holds = |line: &str| match line.split_whitespace().flat_map(str::parse).collect::<Vec<u64>>()[..]
        {
            [first, _, count] => (first..first + count).contains(&id.into()),
            _ => false,
        };
        geteuid().is_root() && map.lines().any(holds)
    }
}

/// The id for programs to take at the `landlock` level.
pub fn unprivileged_id() -> Option<u32> {
    Some(NOBODY).filter(|&id| givable()(id))
}

/// A user that no other sandbox has, of this judge or another, for as long as this lives.
pub struct OwnUser {
    pub id: u32,
    _claim: UnixDatagram,
}

impl OwnUser {
    pub fn claim() -> io::Result<Self> {
        if !geteuid().is_root() {
            return Err(io::Error::other("the judge is not root"));
        }
        let (is_givable, mut ids) = (givable(), SPARE_IDS.into_iter().flatten());
        // The kernel gives a name to one socket at a time, and takes it back when its process dies.
        let claim =
            |id| UnixDatagram::bind_addr(&SocketAddr::from_abstract_name(format!("judge-user-{id}"))?);
        ids.find_map(|id| Some(Self { id, _claim: is_givable(id).then(|| claim(id))?.ok()? }))
            .ok_or_else(|| io::Error::other("no spare user id is free"))
    }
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
