//! Pointers that C callers pass.
//!
//! Only a C caller makes one of these, and the API's contract says that it is null or good for the
//! access that its type stands for. That is why their methods are safe.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::slice;

use crate::model::{Code, Result};

/// A pointer to one or more values that the call reads.
#[repr(transparent)]
pub struct In<T>(*const T);

/// A pointer to one or more values that the call writes, and perhaps reads first.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Clone for In<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for In<T> {}

impl<T> Clone for Out<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Out<T> {}

impl<T> In<T> {
    /// The null pointer.
    pub const NULL: Self = Self(std::ptr::null());

    /// Whether the caller left it out.
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// The pointer as a number, for those that are also keys or markers.
    pub fn address(self) -> usize {
        self.0.expose_provenance()
    }

    /// The same pointer, where the contract says that it leads to another type.
    pub fn cast<U>(self) -> In<U> {
        In(self.0.cast())
    }

    /// The value.
    pub fn get(self) -> Result<T> {
        self.at(0)
    }

    /// The value at an index that the contract allows.
    pub fn at(self, index: usize) -> Result<T> {
        Code::InvalidValue.unless(!self.is_null())?;
        // SAFETY: the caller's contract, as the module says.
        Ok(unsafe { self.0.add(index).read_unaligned() })
    }

    /// As many values as the caller said there are.
    pub fn list(self, count: usize) -> Result<Vec<T>> {
        (0..count).map(|index| self.at(index)).collect()
    }
}

impl In<u8> {
    /// As many bytes as the contract promises. They are good until the call returns or, for what a
    /// program registers, until it unregisters them.
    pub fn bytes(self, count: usize) -> Result<&'static [u8]> {
        Code::InvalidValue.unless(!self.is_null())?;
        // SAFETY: the caller's contract, as the module says.
        Ok(unsafe { slice::from_raw_parts(self.0, count) })
    }
}

impl In<c_char> {
    /// The string, which lives as long as [`In::bytes`] do.
    pub fn string(self) -> Result<&'static CStr> {
        Code::InvalidValue.unless(!self.is_null())?;
        // SAFETY: the caller's contract, as the module says.
        Ok(unsafe { CStr::from_ptr(self.0) })
    }
}

impl In<In<u8>> {
    /// The addresses, to be handed to the caller and not to be followed here.
    pub fn lent(addresses: &[usize]) -> Self {
        Self(addresses.as_ptr().cast())
    }
}

// SAFETY: what a program registers is constant, and good in every thread.
unsafe impl Send for In<u8> {}
// SAFETY: the same.
unsafe impl Sync for In<u8> {}

impl<T> Out<T> {
    /// The null pointer.
    pub const NULL: Self = Self(std::ptr::null_mut());

    /// Whether the caller left it out.
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// The same pointer, where the contract says that it leads to another type.
    pub fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }

    /// A pointer to the field at `offset`, whose type the contract gives.
    pub fn field<U>(self, offset: usize) -> Out<U> {
        if self.is_null() { Out::NULL } else { Out(self.0.wrapping_byte_add(offset).cast()) }
    }

    /// The value that the caller left there.
    pub fn get(self) -> Result<T> {
        In(self.0).get()
    }

    /// Stores a result.
    pub fn set(self, value: T) -> Result {
        self.set_at(0, value)
    }

    /// Stores a result at an index that the contract allows.
    pub fn set_at(self, index: usize, value: T) -> Result {
        Code::InvalidValue.unless(!self.is_null())?;
        // SAFETY: the caller's contract, as the module says.
        unsafe { self.0.add(index).write_unaligned(value) };
        Ok(())
    }

    /// Stores a result that the caller need not want.
    pub fn offer(self, value: T) {
        let _ = self.set(value);
    }

    /// Stores what `make` makes, or the default if it fails. Nothing is made for a null pointer.
    pub fn create(self, make: impl FnOnce() -> Result<T>) -> Result
    where
        T: Default,
    {
        self.set(T::default())?;
        self.set(make()?)
    }
}

impl Out<u8> {
    /// Stores a string with its zero in `room` bytes, cut short if it must be.
    pub fn set_string(self, text: &str, room: i32) -> Result {
        let last = usize::try_from(room).ok().and_then(|room| room.checked_sub(1));
        let bytes = text.bytes().take(last.ok_or(Code::InvalidValue)?).chain([0]);
        bytes.enumerate().try_for_each(|(index, byte)| self.set_at(index, byte))
    }
}
