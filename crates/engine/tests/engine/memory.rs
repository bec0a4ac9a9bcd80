//! The table of ranges, as the host and as kernels meet it.

use crate::common::{Case, Way, download};
use std::ptr::NonNull;
use wavelift_engine::{Cause, DeviceAddress, Engine, Memory, MemoryError, Problem, Purpose};

/// Stores a word in each of 64 threads, and gives why that is forbidden if it is.
fn store_at(engine: &Engine, way: Way, address: DeviceAddress) -> Option<Problem> {
    let case = Case::parse(
        "wave 64\n entry:\n %low = launch_word.0\n %high = launch_word.4\n %base = pack %low, %high
        %id = thread_id.x\n %wide = zero_extend %id\n %offset = shl %wide, 2
        %address = add %base, %offset\n store.global.4 %address, true, 0x01010101\n end",
    );
    let fault =
        engine.run(&case.prepare(), &case.launch(&[address]), way.hooks()).unwrap().err()?;
    let Cause::Access(access) = fault.cause else { panic!("{fault}") };
    Some(access.problem)
}

#[test]
fn a_kernel_cannot_write_to_freed_memory() {
    for (way, bytes) in Way::all().zip([256, 1 << 20].into_iter().cycle()) {
        let engine = way.engine();
        let address = engine.memory().allocate(bytes, Purpose::Allocation).unwrap();
        let range = engine.memory().find(address).unwrap();
        assert_eq!(store_at(&engine, way, address), None);
        engine.memory().free(address).unwrap();
        assert!(engine.memory().is_freed(address));
        assert_eq!(store_at(&engine, way, address), Some(Problem::Freed(range)));
    }
}

#[test]
#[allow(unsafe_code)]
fn a_kernel_reaches_only_the_host_memory_that_is_lent() {
    for way in Way::all() {
        let (engine, mut host) = (way.engine(), vec![0u8; 512]);
        let start = NonNull::new(host.as_mut_ptr()).unwrap();
        let address = DeviceAddress(start.as_ptr() as u64);
        assert_eq!(store_at(&engine, way, address), Some(Problem::Wild(None)));
        for (bytes, writable) in [(256, false), (255, true), (256, true)] {
            // SAFETY: the bytes outlive the loan, and are not looked at during it.
            unsafe { engine.memory().borrow(start, bytes, writable) }.unwrap();
            let range = engine.memory().find(address).unwrap();
            let problem = store_at(&engine, way, address);
            engine.memory().free(address).unwrap();
            let (expected, untouched) = match (bytes, writable) {
                (_, false) => (Some(Problem::ReadOnly(range)), 0),
                (255, _) => (Some(Problem::Wild(Some(range))), 252),
                _ => (None, 256),
            };
            assert_eq!(problem, expected);
            assert!(host[untouched..].iter().all(|&byte| byte == 0));
        }
        assert_eq!(host[..256], [1; 256]);
    }
}

#[test]
fn the_host_copies_and_fills_only_inside_one_range() {
    let memory = Memory::default();
    let start = memory.allocate(16, Purpose::Allocation).unwrap();
    let at = |offset| DeviceAddress(start.0 + offset);
    memory.fill(at(4), 8, &[1, 0, 0, 0, 2, 0, 0, 0]).unwrap();
    memory.copy(at(8), at(4), 8).unwrap();
    assert_eq!(download(&memory, start, 4), [0, 1, 1, 2]);

    let refusal = |address, bytes| Err(MemoryError::OutOfRange { address, bytes });
    assert_eq!(memory.write(at(13), &[9; 4]), refusal(at(13), 4));
    assert_eq!(memory.fill(start, u64::MAX, &[9]), refusal(start, u64::MAX));
    assert_eq!(memory.copy(start, at(8), 9), refusal(at(8), 9));
    assert_eq!(download(&memory, start, 4), [0, 1, 1, 2]);
}

#[test]
fn wrong_allocations_and_frees_are_refused() {
    let memory = Memory::default();
    for bytes in [1 << 62, u64::MAX] {
        assert_eq!(
            memory.allocate(bytes, Purpose::Allocation),
            Err(MemoryError::OutOfMemory(bytes))
        );
    }
    let start = memory.allocate(100, Purpose::Allocation).unwrap();
    assert_eq!((start.0 % 256, memory.allocated_bytes()), (0, 100));
    let inside = DeviceAddress(start.0 + 1);
    assert_eq!(memory.free(inside), Err(MemoryError::NotAllocated(inside)));
    assert_eq!(memory.free(start), Ok(()));
    assert_eq!(memory.free(start), Err(MemoryError::NotAllocated(start)));
    assert_eq!(memory.allocated_bytes(), 0);
}
