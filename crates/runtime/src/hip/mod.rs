//! The C entry points of HIP 5, with the types and error codes of its headers.
//!
//! Each module here is one section of `docs/hip-calls.md`, under its opening sentence.
#![allow(unsafe_code, reason = "for `no_mangle` only")]
#![allow(non_snake_case, clippy::too_many_arguments, reason = "HIP decides these")]

mod capture;
mod context;
mod copy;
mod device;
mod errors;
mod event;
mod fill;
mod function;
mod graph;
mod graph_node;
mod header;
mod host_helpers;
mod launch;
mod memory;
mod module;
mod per_thread;
mod pointer;
mod pool;
mod properties;
mod registration;
mod stream;
mod unsupported;

use std::any::type_name;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::model::properties::DEVICES;
use crate::model::{Code, Result, Runtime, report};

/// `hipError_t`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(i32);

impl Status {
    const SUCCESS: Self = Self(0);

    fn of(result: &Result) -> Self {
        result.as_ref().map_or_else(|error| Self(error.code as i32), |()| Self::SUCCESS)
    }
}

thread_local! {
    /// In HIP 5, unlike CUDA, a call that succeeds overwrites this too.
    static LAST_STATUS: Cell<Status> = const { Cell::new(Status::SUCCESS) };
}

/// Runs the body of an entry point, which is a closure in it.
fn call<Body: FnOnce(&'static Runtime) -> Result>(body: Body) -> Status {
    let name = || type_name::<Body>().rsplit("::").nth(1).unwrap_or("a HIP call");
    let result = panic::catch_unwind(AssertUnwindSafe(|| body(Runtime::get()?)));
    let result = result.unwrap_or_else(|_| {
        report::fault(&format!("internal error in {}; please report it", name()));
        Err(Code::Unknown.into())
    });
    if let Some(explanation) = result.as_ref().err().and_then(|error| error.explanation.as_ref()) {
        report::notice(name(), explanation);
    }
    LAST_STATUS.set(Status::of(&result));
    LAST_STATUS.get()
}

fn check_device(device: i32) -> Result {
    Code::InvalidDevice.unless((0..DEVICES).contains(&device))
}

fn check_flags(flags: u32, known: u32) -> Result {
    Code::InvalidValue.unless(flags & !known == 0)
}

#[test]
fn a_panic_becomes_an_error_and_the_next_call_works() {
    assert!(call(|_| panic!("a bug")) == Status(Code::Unknown as i32));
    assert!(call(|runtime| runtime.synchronize()) == Status::SUCCESS);
}
