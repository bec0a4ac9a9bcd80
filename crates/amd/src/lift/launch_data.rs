//! A launch's read-only data: the arguments with the hidden ones, the dispatch packet and the queue.

use wavelift_ir::{Launch, PRIVATE_APERTURE, SHARED_APERTURE};

use crate::loader::{ArgumentKind, DescriptorField, Hidden, Kernel};

/// The room for the arguments of a kernel that does not say what it takes: the most that HIP passes.
const UNDECLARED_ARGUMENT_BYTES: u32 = 4096;
const PACKET_BYTES: u32 = 64;
const QUEUE_BYTES: u32 = 256;
/// The header of a kernel dispatch, with acquire and release fences at system scope.
const PACKET_HEADER: u64 = 2 | 2 << 9 | 2 << 11;

/// Where each structure lies. The arguments come first, where they are best aligned.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The `hsa_kernel_dispatch_packet_t`.
    pub packet: u32,
}

impl Layout {
    pub fn of(kernel: &Kernel) -> Self {
        let least = if kernel.arguments.is_none() { UNDECLARED_ARGUMENT_BYTES } else { 0 };
        Self { packet: kernel.argument_bytes.max(least).next_multiple_of(PACKET_BYTES) }
    }

    /// The grid's size in threads along an axis, in the packet.
    pub fn grid_size(self, axis: usize) -> u32 {
        self.packet + 12 + 4 * axis as u32
    }

    /// The size of a lane's private memory, in the packet.
    pub fn private_size(self) -> u32 {
        self.packet + 24
    }

    /// The `amd_queue_t`.
    pub fn queue(self) -> u32 {
        self.packet + PACKET_BYTES
    }

    /// The address of [`Launch::grid_barrier`]. It and the next two stand in for hardware state.
    pub fn grid_barrier(self) -> u32 {
        self.queue() + QUEUE_BYTES
    }

    /// The number of threads in a block.
    pub fn block_threads(self) -> u32 {
        self.grid_barrier() + 8
    }

    /// The grid's size in blocks along an axis.
    pub fn block_count(self, axis: usize) -> u32 {
        self.block_threads() + 4 + 4 * axis as u32
    }

    pub fn size(self) -> u32 {
        self.block_count(3)
    }
}

/// Fills the data of a launch, which lies at `address`.
pub fn write(kernel: &Kernel, image_base: u64, launch: &Launch, address: u64, data: &mut [u8]) {
    let layout = Layout::of(kernel);
    let given = launch.arguments.len().min(layout.packet as usize);
    data[..given].copy_from_slice(&launch.arguments[..given]);
    let mut put = |offset: u32, size: u32, value: u64| {
        let bytes = &value.to_le_bytes()[..size.min(8) as usize];
        data[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    };

    let is_used = |&axis: &usize| launch.grid[axis] > 1 || launch.block[axis] > 1;
    let dimensions = (0..3).rfind(is_used).unwrap_or(0) as u64 + 1;
    for argument in kernel.arguments.iter().flatten() {
        let ArgumentKind::Hidden(hidden) = argument.kind else { continue };
        let value = match hidden {
            Hidden::BlockCount(axis) => launch.grid[axis].into(),
            Hidden::GroupSize(axis) => launch.block[axis].into(),
            Hidden::GridDims => dimensions,
            Hidden::HostcallBuffer => launch.host_call_buffer,
            Hidden::Heap => launch.heap,
            Hidden::MultigridSync => launch.grid_barrier,
            Hidden::DynamicLdsSize => launch.dynamic_shared_bytes.into(),
            Hidden::PrivateBase => PRIVATE_APERTURE >> 32,
            Hidden::SharedBase => SHARED_APERTURE >> 32,
            Hidden::QueuePointer => address + u64::from(layout.queue()),
            Hidden::GlobalOffset(_)
            | Hidden::Remainder(_)
            | Hidden::PrintfBuffer
            | Hidden::DefaultQueue
            | Hidden::CompletionAction => 0,
            Hidden::Unused => continue,
        };
        put(argument.offset, argument.size, value);
    }

    let fixed = |field| u64::from(kernel.descriptor.get(field));
    let stack_bytes = if kernel.uses_dynamic_stack { launch.stack_bytes.into() } else { 0 };
    let shared_bytes = u64::from(launch.dynamic_shared_bytes);
    put(layout.packet, 2, PACKET_HEADER);
    put(layout.packet + 2, 2, dimensions);
    for axis in 0..3 {
        let (blocks, threads) = (u64::from(launch.grid[axis]), u64::from(launch.block[axis]));
        put(layout.packet + 4 + 2 * axis as u32, 2, threads);
        put(layout.grid_size(axis), 4, blocks * threads);
        put(layout.block_count(axis), 4, blocks);
    }
    put(layout.private_size(), 4, fixed(DescriptorField::PrivateSegmentFixedSize) + stack_bytes);
    put(layout.packet + 28, 4, fixed(DescriptorField::GroupSegmentFixedSize) + shared_bytes);
    put(layout.packet + 32, 8, image_base + kernel.descriptor_address);
    put(layout.packet + 40, 8, address);
    put(layout.queue() + 0x40, 4, SHARED_APERTURE >> 32);
    put(layout.queue() + 0x44, 4, PRIVATE_APERTURE >> 32);
    put(layout.grid_barrier(), 8, launch.grid_barrier);
    put(layout.block_threads(), 4, launch.block.into_iter().map(u64::from).product());
}
