//! The buffer of packets through which ROCm's device library and our CUDA headers call the host.
//!
//! It has two lock-free stacks. A wave takes a packet from the free one, fills a slot for each of
//! its lanes, and pushes it on the posted one. Once the host has cleared the packet's flag, the wave
//! reads the answers and frees it. A link is a packet's index with a tag above it, or zero.

use std::ptr::NonNull;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use memmap2::{MmapOptions, MmapRaw};
use wavelift_engine::Memory;

use crate::Error;
use crate::allocation::Allocation;

/// The arguments of one lane's call.
pub type Slot = [u64; 8];

// The buffer's words.
const HEADERS: usize = 0;
const PAYLOADS: usize = 1;
const DOORBELL: usize = 2;
const FREE: usize = 3;
const POSTED: usize = 4;
const INDEX_MASK: usize = 5;
/// An `amd_signal_t`, which waves ring and nobody needs to hear.
const SIGNAL: usize = 8;
const FIRST_HEADER: usize = 16;

/// The next link, the active lanes, and the service with the flag above it.
const HEADER_WORDS: usize = 3;
const LANES: usize = 64;
const SLOT_WORDS: usize = 8;

pub struct Packets {
    /// It comes first, so that kernels lose the memory before it is unmapped.
    lent: Allocation,
    map: MmapRaw,
    count: usize,
}

#[allow(unsafe_code)]
impl Packets {
    /// A buffer of `count` free packets, which is a power of two. Only those in use cost memory.
    pub fn new(memory: &Arc<Memory>, count: usize) -> Result<Self, Error> {
        let first_payload = FIRST_HEADER + count * HEADER_WORDS;
        let bytes = 8 * (first_payload + count * LANES * SLOT_WORDS);
        let map = MmapOptions::new().len(bytes).no_reserve_swap().map_anon();
        let map = MmapRaw::from(map.map_err(|_| Error::OutOfMemory(bytes))?);
        let start = NonNull::new(map.as_mut_ptr()).expect("a map has an address");
        // SAFETY: the range is freed before the map is dropped, and the host sees only atomics.
        let start = unsafe { memory.borrow(start, bytes as u64, true) };
        let start = start.map_err(|_| Error::OutOfMemory(bytes))?.0;
        let packets = Self { lent: Allocation { memory: memory.clone(), start }, map, count };

        let set = |word: usize, value: u64| packets.words()[word].store(value, Relaxed);
        for (pointer, word) in
            [(HEADERS, FIRST_HEADER), (PAYLOADS, first_payload), (DOORBELL, SIGNAL)]
        {
            set(pointer, start + 8 * word as u64);
        }
        set(INDEX_MASK, count as u64 - 1);
        set(FREE, 1);
        (1..count - 1).for_each(|index| set(FIRST_HEADER + index * HEADER_WORDS, index as u64 + 1));
        Ok(packets)
    }

    fn words(&self) -> &[AtomicU64] {
        // SAFETY: the map is aligned to a page and lives as long as `self`.
        unsafe { slice::from_raw_parts(self.map.as_ptr().cast(), self.map.len() / 8) }
    }

    pub fn address(&self) -> u64 {
        self.lent.start
    }

    pub fn has_posted(&self) -> bool {
        self.words()[POSTED].load(Relaxed) != 0
    }

    /// Gives `answer` each posted call with its service, in the order of posting and of the lanes.
    pub fn serve(&self, mut answer: impl FnMut(u32, Slot) -> u64) {
        let (headers, payloads) = self.words()[FIRST_HEADER..].split_at(self.count * HEADER_WORDS);
        let headers = headers.as_chunks::<HEADER_WORDS>().0;
        let slots = payloads.as_chunks::<SLOT_WORDS>().0;
        let mut posted = Vec::new();
        let mut link = self.words()[POSTED].swap(0, Acquire);
        // A kernel can write any link, even a ring of them.
        while link != 0 && posted.len() < self.count {
            let index = link as usize % self.count;
            posted.push(index);
            link = headers[index][0].load(Relaxed);
        }
        for index in posted.into_iter().rev() {
            let [_, lanes, control] = &headers[index];
            let (lanes, service) = (lanes.load(Relaxed), control.load(Relaxed) as u32);
            for lane in (0..LANES).filter(|lane| lanes >> lane & 1 != 0) {
                let slot = &slots[index * LANES + lane];
                slot[0].store(answer(service, slot.each_ref().map(|it| it.load(Relaxed))), Relaxed);
            }
            control.store(service.into(), Release);
        }
    }
}
