//! Information about pointers.

use crate::foreign::Out;
use crate::hip::{Status, call};

#[repr(i32)]
enum MemoryType {
    Unregistered,
    Host,
    Device,
    Managed,
}

#[repr(C)]
struct Attributes {
    memory_type: MemoryType,
    device: i32,
    device_pointer: u64,
    host_pointer: u64,
}

const NO_DEVICE: i32 = -2;

/// Unlike in HIP 5, a pointer that the runtime does not know is no error.
fn get_attributes(attributes: Out<Attributes>, address: u64) -> Status {
    call(|runtime| {
        let (memory_type, device, device_pointer, host_pointer) = match runtime.allocation(address)
        {
            Ok(it) if it.is_managed() => (MemoryType::Managed, 0, address, address),
            Ok(it) if it.is_on_host() => (MemoryType::Host, 0, address, address),
            Ok(_) => (MemoryType::Device, 0, address, 0),
            Err(_) => (MemoryType::Unregistered, NO_DEVICE, 0, address),
        };
        attributes.set(Attributes { memory_type, device, device_pointer, host_pointer })
    })
}

super::entry_points! {
    cudaPointerGetAttributes(attributes: Out<Attributes>, address: u64) => get_attributes;
}

crate::header::header_test! {
    Cuda:
    struct Attributes = cudaPointerAttributes {
        memory_type = type, device = device, device_pointer = devicePointer,
        host_pointer = hostPointer,
    }
    const {
        MemoryType::Host => cudaMemoryTypeHost, MemoryType::Device => cudaMemoryTypeDevice,
        MemoryType::Managed => cudaMemoryTypeManaged, NO_DEVICE => cudaInvalidDeviceId,
    }
}
