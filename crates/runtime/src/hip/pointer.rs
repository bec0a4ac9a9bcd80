//! Information about pointers.

use super::context::CONTEXT;
use super::{Status, call, check_flags};
use crate::foreign::{In, Out};
use crate::model::memory::{Allocation, MemoryKind};
use crate::model::{Code, Handle, Result};

/// `hipMemoryType`, as HIP 5 numbers it.
pub mod memory_type {
    pub const HOST: i32 = 0;
    pub const DEVICE: i32 = 1;
    pub const UNIFIED: i32 = 3;
}

/// `hipPointerAttribute_t`.
#[derive(Default)]
#[repr(C)]
pub struct Attributes {
    memory_type: i32,
    device: i32,
    device_pointer: u64,
    host_pointer: u64,
    is_managed: i32,
    flags: u32,
}

impl Attributes {
    fn of(allocation: &Allocation, address: u64) -> Self {
        let is_on_host = allocation.is_on_host();
        Self {
            memory_type: if is_on_host { memory_type::HOST } else { memory_type::DEVICE },
            device: 0,
            device_pointer: address,
            host_pointer: if is_on_host { address } else { 0 },
            is_managed: allocation.is_managed().into(),
            flags: allocation.flags,
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn hipPointerGetAttributes(attributes: Out<Attributes>, address: u64) -> Status {
    call(|runtime| attributes.create(|| Ok(Attributes::of(&runtime.allocation(address)?, address))))
}

/// Stores the `hipPointer_attribute` that has this number, in that attribute's own type.
fn store_attribute(value: Out<u8>, number: i32, allocation: &Allocation, address: u64) -> Result {
    let all = Attributes::of(allocation, address);
    match (number, allocation.kind) {
        (1, _) => value.cast().set(CONTEXT),
        (2, _) => value.cast().set(all.memory_type),
        (3, _) => value.cast().set(all.device_pointer),
        (4, _) if allocation.is_on_host() => value.cast().set(all.host_pointer),
        // Whether copies are synchronous, and whether it is mapped: each a `bool`.
        (6 | 13, _) => value.set(1),
        (7, _) => value.cast().set((allocation.serial >> 4) as u32),
        (8, _) => value.cast().set(all.is_managed),
        (9, _) => value.cast().set(all.device),
        (11, _) => value.cast().set(allocation.start.0),
        (12, _) => value.cast().set(allocation.bytes as u32),
        (16, _) => value.cast().set(all.flags),
        (17, MemoryKind::Pooled(pool)) => value.cast().set(pool),
        (17, _) => value.cast().set(Handle::<()>::NULL),
        (5 | 10 | 14 | 15, _) => Err(Code::NotSupported.into()),
        _ => Err(Code::InvalidValue.into()),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn hipPointerGetAttribute(value: Out<u8>, number: i32, address: u64) -> Status {
    call(|runtime| store_attribute(value, number, &runtime.allocation(address)?, address))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipDrvPointerGetAttributes(
    count: u32,
    numbers: In<i32>,
    values: In<Out<u8>>,
    address: u64,
) -> Status {
    call(|runtime| {
        Code::InvalidValue.unless(count != 0)?;
        let allocation = runtime.allocation(address)?;
        (0..count as usize).try_for_each(|index| {
            store_attribute(values.at(index)?, numbers.at(index)?, &allocation, address)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemGetAddressRange(
    start: Out<u64>,
    bytes: Out<usize>,
    address: u64,
) -> Status {
    call(|runtime| {
        let allocation = runtime.allocation(address).map_err(|_| Code::NotFound)?;
        start.offer(allocation.start.0);
        bytes.offer(allocation.bytes);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemPtrGetInfo(address: u64, bytes: Out<usize>) -> Status {
    call(|runtime| bytes.set(if address == 0 { 0 } else { runtime.allocation(address)?.bytes }))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipHostGetDevicePointer(
    device_address: Out<u64>,
    address: u64,
    flags: u32,
) -> Status {
    call(|runtime| {
        check_flags(flags, 0)?;
        runtime.allocation(address)?;
        device_address.set(address)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipHostGetFlags(flags: Out<u32>, address: u64) -> Status {
    call(|runtime| {
        let allocation = runtime.allocation(address)?;
        Code::InvalidValue.unless(allocation.is_on_host())?;
        flags.set(allocation.flags)
    })
}

crate::header::header_test! {
    Hip:
    struct Attributes = hipPointerAttribute_t {
        memory_type = memoryType, device = device, device_pointer = devicePointer,
        host_pointer = hostPointer, is_managed = isManaged, flags = allocationFlags,
    }
    const {
        memory_type::HOST => hipMemoryTypeHost, memory_type::DEVICE => hipMemoryTypeDevice,
        memory_type::UNIFIED => hipMemoryTypeUnified,
    }
}
