//! The state of the host's float unit.
//!
//! A program that was built with fast maths flushes denormals, and its new threads inherit that.

/// While this lives, the thread rounds to nearest, keeps denormals and traps nothing.
pub(crate) struct DefaultFloatControl(host::Control);

impl DefaultFloatControl {
    pub fn set() -> Self {
        Self(host::replace(host::DEFAULT))
    }
}

impl Drop for DefaultFloatControl {
    fn drop(&mut self) {
        host::replace(self.0);
    }
}

/// Whether a thread that was in the default state now flushes denormals, as some compiled code needs.
///
/// A change is slow, so the flag stays set from wave to wave. The scheduler does no float
/// arithmetic in between, and clears it before it calls any other Rust code.
#[derive(Default)]
pub(crate) struct Flushing(bool);

impl Flushing {
    #[inline]
    pub fn set(&mut self, flush: bool) {
        if std::mem::replace(&mut self.0, flush) != flush {
            host::replace(if flush { host::FLUSHING } else { host::DEFAULT });
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod host {
    pub type Control = u32;
    pub const DEFAULT: Control = 0x1f80;
    pub const FLUSHING: Control = DEFAULT | 1 << 15 | 1 << 6;

    pub fn replace(new: Control) -> Control {
        let mut old = 0;
        // SAFETY: Rust's arithmetic runs only in the default state, or in the thread's own.
        unsafe { std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut old, in(reg) &new) };
        old
    }
}

#[cfg(target_arch = "aarch64")]
mod host {
    pub type Control = u64;
    pub const DEFAULT: Control = 0;
    pub const FLUSHING: Control = 1 << 24;

    pub fn replace(new: Control) -> Control {
        let old;
        // SAFETY: Rust's arithmetic runs only in the default state, or in the thread's own.
        unsafe { std::arch::asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) old, in(reg) new) };
        old
    }
}
