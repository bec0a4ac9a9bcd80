//! Puts the host's float unit in its default state.
//!
//! A program that was built with fast maths flushes denormals, and its new threads inherit that.

/// While this lives, the thread rounds to nearest, keeps denormals and traps nothing.
pub(super) struct DefaultFloatControl(host::Control);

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

#[cfg(target_arch = "x86_64")]
mod host {
    pub type Control = u32;
    pub const DEFAULT: Control = 0x1f80;

    pub fn replace(new: Control) -> Control {
        let mut old = 0;
        // SAFETY: the new state is the one that Rust assumes, or the one that the thread came with.
        unsafe { std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut old, in(reg) &new) };
        old
    }
}

#[cfg(target_arch = "aarch64")]
mod host {
    pub type Control = u64;
    pub const DEFAULT: Control = 0;

    pub fn replace(new: Control) -> Control {
        let old;
        // SAFETY: the new state is the one that Rust assumes, or the one that the thread came with.
        unsafe { std::arch::asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) old, in(reg) new) };
        old
    }
}
