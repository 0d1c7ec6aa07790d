//! Looking up the user's home folder, when `HOME` is unset, from a statically linked judge.

/// Beyond `/etc/passwd`, glibc loads the host's plug-ins, which are made for the host's own version of
/// it and can crash a static program. Call this before any thread starts.
pub fn keep_account_lookups_static() {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    {
        use std::ffi::{c_char, c_int};
        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        // SAFETY: the declaration is that of <nss.h>, and both strings live for ever.
        unsafe { __nss_configure_lookup(c"passwd".as_ptr(), c"files".as_ptr()) };
    }
}
