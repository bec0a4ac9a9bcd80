//! Registration, which clang's own code does as a program starts.
//!
//! Each source file brings its device code as the text of an LLVM module. Those that were built for
//! separable compilation are linked, for each executable or library, when one is first used.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};

use memchr::memmem;
use parking_lot::Mutex;
use wavelift_device::{Error as DeviceError, raw};

use crate::foreign::In;
use crate::hip::call;
use crate::hip::registration::{self as hip, Wrapper};
use crate::model::{
    Code, FunctionHandle, Handle, ModuleHandle, Result, Runtime, keep_library_of, report,
};

/// What a program without device code sees.
const DEFAULT_ARCHITECTURE: i32 = 80;
/// `cc` puts each `__managed__` variable in this section.
const MANAGED: &[u8] = b"section \"wavelift.managed\"";

/// The sources of one binary.
#[derive(Clone, Default)]
struct Sources {
    /// The address of the executable or library, if more of its files may join.
    linked_in: Option<usize>,
    architecture: Option<i32>,
    /// These are read only while the binary is registered.
    modules: Vec<&'static [u8]>,
    /// The lines that define managed variables, in the module that was registered last.
    managed_definitions: Vec<&'static [u8]>,
    managed_addresses: Vec<(String, u64)>,
}

static SOURCES: Mutex<BTreeMap<ModuleHandle, Sources>> = Mutex::new(BTreeMap::new());

/// The number in the `; sm_86` that a module starts with.
fn architecture(module: &[u8]) -> Option<i32> {
    let digits = module.strip_prefix(b"; sm_")?.split(|byte| !byte.is_ascii_digit()).next()?;
    str::from_utf8(digits).ok()?.parse().ok()
}

/// The architecture that a binary was built for, such as 86.
pub fn architecture_of(binary: ModuleHandle) -> Result<i32> {
    Ok(SOURCES.lock().get(&binary).and_then(|it| it.architecture).ok_or(Code::InvalidFunction)?)
}

/// The architecture that the device claims.
pub fn first_architecture() -> i32 {
    SOURCES.lock().values().find_map(|it| it.architecture).unwrap_or(DEFAULT_ARCHITECTURE)
}

fn register(
    runtime: &'static Runtime,
    wrapper: In<Wrapper>,
    is_linked: bool,
) -> Result<ModuleHandle> {
    let start = wrapper.get()?.binary;
    let Some(module) = raw::embedded_module(|count| start.bytes(count).ok()) else {
        return Ok(runtime
            .register_binary(|_| Err(DeviceError::InvalidCode(raw::BUILT_BY_NVCC.to_owned()))));
    };
    // clang never unregisters these, so their text must stay.
    let linked_in = is_linked.then(|| keep_library_of(wrapper.address()));
    let joins = |sources: &Sources| is_linked && sources.linked_in == linked_in;
    let joined = SOURCES.lock().iter().find_map(|(&binary, it)| joins(it).then_some(binary));
    let binary = joined.unwrap_or_else(|| {
        runtime.register_binary(|binary| {
            let sources = SOURCES.lock()[&binary].clone();
            raw::link(&sources.modules, &sources.managed_addresses)
        })
    });
    let line_up_to = |end| module[..end].rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let mut all = SOURCES.lock();
    let sources = all.entry(binary).or_insert(Sources { linked_in, ..Sources::default() });
    sources.architecture = sources.architecture.or(architecture(module));
    sources.modules.push(module);
    sources.managed_definitions = memmem::find_iter(module, MANAGED).map(line_up_to).collect();
    Ok(binary)
}

fn register_variable(
    runtime: &Runtime,
    binary: ModuleHandle,
    symbol: usize,
    name: &'static CStr,
) -> Result {
    let text = name.to_string_lossy().into_owned();
    let starts = [format!("@{text} = "), format!("@\"{text}\" = ")];
    let defines = |line: &&[u8]| starts.iter().any(|start| line.starts_with(start.as_bytes()));
    let mut all = SOURCES.lock();
    let Some(sources) =
        all.get_mut(&binary).filter(|it| it.managed_definitions.iter().any(defines))
    else {
        drop(all);
        runtime.register_variable(binary, symbol, name);
        return Ok(());
    };
    sources.managed_addresses.push((text, symbol as u64));
    let own_module = [*sources.modules.last().expect("it has the definition")];
    drop(all);
    // The variable stays lent to the device.
    keep_library_of(symbol);
    // The host is about to use the variable, and would not learn of an error.
    runtime.share_variable(binary, symbol, name, raw::link(&own_module, &[])).map_err(|error| {
        report::fault(&format!("cannot set up a managed variable: {}", error.reason()));
        error.code.into()
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn __cudaRegisterFatBinary(wrapper: In<Wrapper>) -> ModuleHandle {
    let mut handle = Handle::NULL;
    call(|runtime| register(runtime, wrapper, false).map(|binary| handle = binary));
    handle
}

#[unsafe(no_mangle)]
pub extern "C" fn __cudaRegisterLinkedBinary(
    register_symbols: extern "C" fn(ModuleHandle),
    wrapper: In<Wrapper>,
) {
    call(|runtime| register(runtime, wrapper, true).map(|binary| register_symbols(binary)));
}

#[unsafe(no_mangle)]
pub extern "C" fn __cudaRegisterFatBinaryEnd() {}

#[unsafe(no_mangle)]
pub extern "C" fn __cudaUnregisterFatBinary(binary: ModuleHandle) {
    hip::__hipUnregisterFatBinary(binary);
}

#[unsafe(no_mangle)]
pub extern "C" fn __cudaRegisterFunction(
    binary: ModuleHandle,
    stub: FunctionHandle,
    unused: usize,
    name: In<c_char>,
) {
    hip::__hipRegisterFunction(binary, stub, unused, name);
}

#[unsafe(no_mangle)]
pub extern "C" fn __cudaRegisterVar(binary: ModuleHandle, symbol: usize, name: In<c_char>) {
    call(|runtime| register_variable(runtime, binary, symbol, name.string()?));
}
