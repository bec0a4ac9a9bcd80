//! Keeps the host program's signals away from wavelift's own threads.

use libc::{SIGBUS, SIGFPE, SIGILL, SIGPIPE, SIGSEGV, SIGTRAP};
use std::mem::MaybeUninit;

/// Runs `spawn`, whose new threads then have every signal blocked that they do not cause themselves.
///
/// A program may block a signal on all the threads that it knows of, in order to wait for it.
pub fn without_signals<T>(spawn: impl FnOnce() -> T) -> T {
    let (mut blocked, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each set is made by one call before another reads it.
    unsafe {
        libc::sigfillset(blocked.as_mut_ptr());
        for own in [SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPIPE] {
            libc::sigdelset(blocked.as_mut_ptr(), own);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, blocked.as_ptr(), before.as_mut_ptr());
        let spawned = spawn();
        libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), std::ptr::null_mut());
        spawned
    }
}
