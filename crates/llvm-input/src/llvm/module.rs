//! A parsed and verified module.

use super::Value;
use super::api::{self, Handle, call, linked, take};
use crate::ReadError;
use std::cell::RefCell;
use std::ffi::CStr;
use std::ptr::null_mut;

const RETURN_STATUS: u32 = 2;

/// A module with a context of its own. Even reading may change the context, so it is not `Sync`.
pub struct Module {
    pub(super) context: Handle,
    handle: Handle,
    /// What LLVM has reported. Without a handler it would end the process.
    diagnostics: Box<RefCell<Vec<String>>>,
}

// SAFETY: nothing outside the module refers to its context.
unsafe impl Send for Module {}

impl Drop for Module {
    fn drop(&mut self) {
        call!(LLVMContextDispose(self.context));
    }
}

unsafe extern "C" fn note(diagnostic: Handle, diagnostics: Handle) {
    let description = call!(LLVMGetDiagInfoDescription(diagnostic));
    // SAFETY: the description is a message, and the list is that of the module which LLVM works on.
    unsafe { (*diagnostics.cast::<RefCell<Vec<String>>>()).borrow_mut().push(take(description)) };
}

/// Makes a call that returns non-zero and a message when it fails.
fn attempt(call: impl FnOnce(*mut *mut std::ffi::c_char) -> i32) -> Result<(), ReadError> {
    let mut message = null_mut();
    let failed = call(&mut message) != 0;
    // SAFETY: LLVM has allocated it.
    let text = if message.is_null() { String::new() } else { unsafe { take(message) } };
    if failed {
        Err(ReadError::Malformed(text.trim_start_matches(':').trim_end().into()))
    } else {
        Ok(())
    }
}

impl Module {
    /// Parses some modules, each text or bitcode, and links them.
    pub fn parse(parts: &[&[u8]]) -> Result<Self, ReadError> {
        api::load()?;
        let context = call!(LLVMContextCreate());
        let mut module = Self { context, handle: null_mut(), diagnostics: Box::default() };
        let diagnostics = (&raw const *module.diagnostics).cast_mut().cast();
        call!(LLVMContextSetDiagnosticHandler(context, note, diagnostics));
        for part in parts {
            let part = part.strip_prefix("\u{feff}".as_bytes()).unwrap_or(part);
            let mut parsed = null_mut();
            let source = call!(LLVMCreateMemoryBufferWithMemoryRangeCopy(
                part.as_ptr().cast(),
                part.len(),
                c"IR".as_ptr()
            ));
            attempt(|error| call!(LLVMParseIRInContext(context, source, &mut parsed, error)))?;
            attempt(|error| call!(LLVMVerifyModule(parsed, RETURN_STATUS, error)))?;
            if module.handle.is_null() {
                module.handle = parsed;
            } else if call!(LLVMLinkModules2(module.handle, parsed)) != 0 {
                return Err(ReadError::Malformed(module.diagnostics.take().join("; ")));
            }
        }
        if module.handle.is_null() {
            Err(ReadError::Malformed("there is no module".into()))
        } else {
            Ok(module)
        }
    }

    /// The target triple, which may be empty.
    pub fn triple(&self) -> String {
        let triple = call!(LLVMGetTarget(self.handle));
        // SAFETY: it ends in a zero.
        unsafe { CStr::from_ptr(triple) }.to_string_lossy().into_owned()
    }

    /// Gives the module this data layout, unless it has one.
    pub fn default_layout(&mut self, layout: &CStr) {
        let present = call!(LLVMGetDataLayoutStr(self.handle));
        // SAFETY: it ends in a zero.
        if unsafe { CStr::from_ptr(present) }.is_empty() {
            call!(LLVMSetDataLayout(self.handle, layout.as_ptr()));
        }
    }

    pub(super) fn layout(&self) -> Handle {
        call!(LLVMGetModuleDataLayout(self.handle))
    }

    pub fn functions(&self) -> impl Iterator<Item = Value<'_>> {
        let handles =
            linked(call!(LLVMGetFirstFunction(self.handle)), |it| call!(LLVMGetNextFunction(it)));
        handles.map(|handle| Value::new(self, handle))
    }

    pub fn variables(&self) -> impl Iterator<Item = Value<'_>> {
        let handles =
            linked(call!(LLVMGetFirstGlobal(self.handle)), |it| call!(LLVMGetNextGlobal(it)));
        handles.map(|handle| Value::new(self, handle))
    }

    /// The nodes of some named metadata.
    pub fn metadata(&self, name: &CStr) -> Vec<Value<'_>> {
        let mut nodes = vec![
            null_mut();
            call!(LLVMGetNamedMetadataNumOperands(self.handle, name.as_ptr()))
                as usize
        ];
        call!(LLVMGetNamedMetadataOperands(self.handle, name.as_ptr(), nodes.as_mut_ptr()));
        nodes.into_iter().map(|handle| Value::new(self, handle)).collect()
    }

    /// A module flag that is a number.
    pub fn flag(&self, name: &str) -> Option<u64> {
        let flag = call!(LLVMGetModuleFlag(self.handle, name.as_ptr().cast(), name.len()));
        let flag = (!flag.is_null()).then(|| call!(LLVMMetadataAsValue(self.context, flag)))?;
        Value::new(self, flag).members().first()?.as_ref()?.as_number()
    }
}
