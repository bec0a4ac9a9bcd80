//! What a kernel can read of its launch: the arguments, and after them the structures of AMD's ABI.
//!
//! Both targets get the implicit arguments of code object v5, which hold all that either asks for.

use wavelift_ir::Launch;

const IMPLICIT_BYTES: u32 = 256;
const OLD_IMPLICIT_BYTES: u32 = 64;
const DISPATCH_BYTES: u32 = 64;

/// Where each thing lies, as an offset from the first argument.
#[derive(Clone, Copy, Debug)]
pub struct LaunchData {
    implicit: u32,
}

impl LaunchData {
    pub fn new(argument_bytes: u32) -> Self {
        Self { implicit: argument_bytes.next_multiple_of(8) }
    }

    /// The implicit arguments as this version of code object lays them out.
    pub fn implicit(self, version: u64) -> u32 {
        if version >= 5 { self.implicit } else { self.implicit + IMPLICIT_BYTES }
    }

    /// HSA's kernel dispatch packet.
    pub fn dispatch(self) -> u32 {
        self.implicit(4) + OLD_IMPLICIT_BYTES
    }

    /// The grid's size in blocks along an axis.
    pub fn grid(self, axis: usize) -> u32 {
        self.implicit + 4 * axis as u32
    }

    /// The block's size along an axis, as a whole word.
    pub fn block(self, axis: usize) -> u32 {
        self.dispatch() + DISPATCH_BYTES + 4 * axis as u32
    }

    pub fn host_call_buffer(self) -> u32 {
        self.implicit + 80
    }

    pub fn grid_barrier(self) -> u32 {
        self.implicit + 88
    }

    pub fn dynamic_shared_bytes(self) -> u32 {
        self.implicit + 120
    }

    pub fn bytes(self) -> u32 {
        self.block(3)
    }

    pub fn write(self, launch: &Launch, address: u64, data: &mut [u8]) {
        let mut put = |offset: u32, bytes: &[u8]| {
            data[offset as usize..][..bytes.len()].copy_from_slice(bytes)
        };
        put(0, &launch.arguments[..launch.arguments.len().min(self.implicit as usize)]);
        for (axis, (blocks, threads)) in launch.grid.into_iter().zip(launch.block).enumerate() {
            put(self.grid(axis), &blocks.to_le_bytes());
            put(self.block(axis), &threads.to_le_bytes());
            put(self.implicit + 12 + 2 * axis as u32, &(threads as u16).to_le_bytes());
            put(self.dispatch() + 4 + 2 * axis as u32, &(threads as u16).to_le_bytes());
            put(
                self.dispatch() + 12 + 4 * axis as u32,
                &blocks.wrapping_mul(threads).to_le_bytes(),
            );
        }
        put(self.implicit + 64, &3_u16.to_le_bytes());
        put(self.dispatch() + 2, &3_u16.to_le_bytes());
        put(self.dispatch() + 40, &address.to_le_bytes());
        put(self.host_call_buffer(), &launch.host_call_buffer.to_le_bytes());
        put(self.grid_barrier(), &launch.grid_barrier.to_le_bytes());
        put(self.implicit + 96, &launch.heap.to_le_bytes());
        put(self.dynamic_shared_bytes(), &launch.dynamic_shared_bytes.to_le_bytes());
        put(self.implicit(4) + 24, &launch.host_call_buffer.to_le_bytes());
        put(self.implicit(4) + 48, &launch.grid_barrier.to_le_bytes());
    }
}
