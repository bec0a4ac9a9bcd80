//! The program under `exec`: starting it, passing signals on, and learning how it ended.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::process::{self, Command, ExitStatus};

use nix::sys::prctl;
use nix::sys::signal::{self, SigSet, SigmaskHow, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use nix::unistd::Pid;

/// The signals that are meant for the program, though they may be sent to this process.
const PASSED_ON: [Signal; 6] = [
    Signal::SIGHUP,
    Signal::SIGINT,
    Signal::SIGQUIT,
    Signal::SIGTERM,
    Signal::SIGUSR1,
    Signal::SIGUSR2,
];

/// A running program. Its descriptor becomes readable when [`Child::attend`] has work.
pub struct Child {
    process: process::Child,
    signals: SignalFd,
}

impl Child {
    /// Starts `program`. From here on no signal in [`PASSED_ON`] ends this process.
    #[allow(unsafe_code)]
    pub fn start(program: &mut Command) -> io::Result<Self> {
        let watched = PASSED_ON.into_iter().collect::<SigSet>() | Signal::SIGCHLD;
        let inherited = watched.thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
        let signals =
            SignalFd::with_flags(&watched, SfdFlags::SFD_NONBLOCK | SfdFlags::SFD_CLOEXEC)?;
        let prepare = move || {
            // SIGKILL cannot be passed on by hand, and a kernel that spins would run for ever.
            prctl::set_pdeathsig(Signal::SIGKILL)?;
            Ok(inherited.thread_set_mask()?)
        };
        // SAFETY: `prepare` makes two system calls and neither allocates nor locks.
        let process = unsafe { program.pre_exec(prepare) }.spawn()?;
        Ok(Self { process, signals })
    }

    /// Passes on the signals that came, and returns the program's status if it has ended.
    pub fn attend(&mut self) -> io::Result<Option<ExitStatus>> {
        while let Some(received) = self.signals.read_signal()? {
            let signal = Signal::try_from(received.ssi_signo.cast_signed())?;
            // What the terminal sends has reached the whole process group already.
            let from_a_process = received.ssi_code <= 0;
            if from_a_process && signal != Signal::SIGCHLD {
                signal::kill(Pid::from_raw(self.process.id().cast_signed()), signal)?;
            }
        }
        self.process.try_wait()
    }
}

impl AsFd for Child {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.signals.as_fd()
    }
}

/// Ends this process by SIGINT, which is how a shell knows to stop the script that it is running.
pub fn end_as_interrupted() -> io::Result<()> {
    signal::raise(Signal::SIGINT)?;
    Ok(SigSet::from(Signal::SIGINT).thread_unblock()?)
}
