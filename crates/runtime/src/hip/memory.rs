//! Allocation, and hints about memory.

use super::copy::Extent;
use super::{Status, call, check_device, check_flags};
use crate::foreign::Out;
use crate::model::memory::MemoryKind;
use crate::model::stream::StreamHandle;
use crate::model::transfer::Pitched;
use crate::model::{Code, Result, Runtime};

const CPU_DEVICE: i32 = -1;

#[unsafe(no_mangle)]
pub extern "C" fn hipMalloc(address: Out<u64>, bytes: usize) -> Status {
    call(|runtime| address.create(|| runtime.allocate(bytes, MemoryKind::Device, 0)))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipExtMallocWithFlags(address: Out<u64>, bytes: usize, flags: u32) -> Status {
    const SIGNAL: u32 = 2;
    call(|runtime| {
        Code::InvalidValue.unless(flags < SIGNAL || flags == SIGNAL && bytes == 8)?;
        address.create(|| runtime.allocate(bytes, MemoryKind::Device, flags))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMallocPitch(
    address: Out<u64>,
    pitch: Out<usize>,
    width: usize,
    height: usize,
) -> Status {
    call(|runtime| {
        pitch.set(0)?;
        address.create(|| {
            let rows = runtime.allocate_rows([width, height, 1])?;
            pitch.set(rows.1).map(|()| rows.0)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemAllocPitch(
    address: Out<u64>,
    pitch: Out<usize>,
    width: usize,
    height: usize,
    element_bytes: u32,
) -> Status {
    match element_bytes {
        4 | 8 | 16 => hipMallocPitch(address, pitch, width, height),
        _ => call(|_| Err(Code::InvalidValue.into())),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMalloc3D(array: Out<Pitched>, Extent(extent): Extent) -> Status {
    call(|runtime| {
        array.create(|| {
            let (address, pitch) = runtime.allocate_rows(extent)?;
            Ok(Pitched { address, pitch, width: extent[0], height: extent[1] })
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMallocManaged(address: Out<u64>, bytes: usize, flags: u32) -> Status {
    const ATTACH_GLOBAL: u32 = 1;
    const ATTACH_HOST: u32 = 2;
    call(|runtime| {
        Code::InvalidValue.unless(bytes != 0 && matches!(flags, ATTACH_GLOBAL | ATTACH_HOST))?;
        address.create(|| runtime.allocate(bytes, MemoryKind::Managed, flags))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipHostMalloc(address: Out<u64>, bytes: usize, flags: u32) -> Status {
    const COHERENT_AND_NOT: u32 = 0xc000_0000;
    call(|runtime| {
        Code::InvalidValue.unless(flags & COHERENT_AND_NOT != COHERENT_AND_NOT)?;
        address.create(|| runtime.allocate(bytes, MemoryKind::Pinned, flags))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipHostAlloc(address: Out<u64>, bytes: usize, flags: u32) -> Status {
    hipHostMalloc(address, bytes, flags)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMallocHost(address: Out<u64>, bytes: usize) -> Status {
    hipHostMalloc(address, bytes, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemAllocHost(address: Out<u64>, bytes: usize) -> Status {
    hipHostMalloc(address, bytes, 0)
}

/// As in ROCm, each way to free takes each kind of allocation.
#[unsafe(no_mangle)]
pub extern "C" fn hipFree(address: u64) -> Status {
    call(|runtime| runtime.free(address))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipHostFree(address: u64) -> Status {
    call(|runtime| runtime.free(address))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipFreeHost(address: u64) -> Status {
    call(|runtime| runtime.free(address))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipHostRegister(address: u64, bytes: usize, flags: u32) -> Status {
    call(|runtime| {
        check_flags(flags, 15).and_then(|()| runtime.register_memory(address, bytes, flags))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipHostUnregister(address: u64) -> Status {
    call(|runtime| runtime.unregister_memory(address))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemGetInfo(free: Out<usize>, total: Out<usize>) -> Status {
    call(|runtime| {
        let usage = runtime.memory_usage();
        free.offer(usage.0);
        total.offer(usage.1);
        Ok(())
    })
}

/// As in ROCm, a hint may also be about memory that the runtime does not know.
fn check_hint(runtime: &Runtime, address: u64, bytes: usize, device: i32) -> Result {
    Code::InvalidValue.unless(address != 0 && bytes != 0)?;
    if let Ok(allocation) = runtime.allocation(address) {
        let offset = (address - allocation.start.0) as usize;
        Code::InvalidValue.unless(bytes <= allocation.bytes - offset)?;
    }
    if device == CPU_DEVICE { Ok(()) } else { check_device(device) }
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemAdvise(address: u64, bytes: usize, advice: i32, device: i32) -> Status {
    call(|runtime| match advice {
        // A preferred location, and who accesses it, name a device.
        3 | 5 | 6 => check_hint(runtime, address, bytes, device),
        1 | 2 | 4 | 100 | 101 => check_hint(runtime, address, bytes, CPU_DEVICE),
        _ => Err(Code::InvalidValue.into()),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemPrefetchAsync(
    address: u64,
    bytes: usize,
    device: i32,
    stream: StreamHandle,
) -> Status {
    call(|runtime| {
        runtime.resolve(stream).and_then(|_| check_hint(runtime, address, bytes, device))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamAttachMemAsync(
    stream: StreamHandle,
    address: u64,
    bytes: usize,
    flags: u32,
) -> Status {
    call(|runtime| {
        runtime.resolve(stream)?;
        Code::InvalidValue.unless(matches!(flags, 1 | 2 | 4))?;
        // Zero bytes stand for the whole allocation.
        check_hint(runtime, address, bytes.max(1), CPU_DEVICE)
    })
}
