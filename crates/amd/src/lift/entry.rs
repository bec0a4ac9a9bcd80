//! The registers that hardware sets before a kernel's first instruction.

use wavelift_ir::{Access, Axis, Named, Operation, PRIVATE_APERTURE, Register, Space};
use wavelift_semantics::{Emitter, Term, Terms};

use super::launch_data::Layout;
use super::wave::{EXEC, MODE};
use super::{LANES, mode};
use crate::loader::{Descriptor, DescriptorField};

/// The buffer resource of scratch memory: swizzled by word over 64 lanes, and without a bound.
///
/// Its second word is the private aperture's. That marks it, since it leaves no room for a real base.
pub const SCRATCH_RESOURCE: [u32; 4] =
    [0, 1 << 31 | (PRIVATE_APERTURE >> 32) as u32, u32::MAX, 0x00e8_4fac];

/// The words at an offset in the launch's data.
pub fn launch_words(emitter: &Emitter, offset: u32, count: u8) -> Terms<'_> {
    let address = emitter.value(Operation::LaunchData, &[]) + offset;
    emitter.load(Access::plain(Space::Global, 4 * count), address, emitter.bool(true))
}

/// Sets EXEC, MODE, and the SGPRs and VGPRs that the descriptor asks for.
pub fn set_up(emitter: &Emitter, descriptor: &Descriptor, layout: Layout) {
    let value = |operation| emitter.value(operation, &[]);
    let write = |register, word: Term| emitter.append(Operation::WriteRegister(register), &[word]);
    let write_scalars = |first: u16, words: &[Term]| {
        for (number, &word) in (first..).zip(words) {
            write(Register::Scalar(number), word);
        }
    };

    write_scalars(EXEC, &emitter.value(Operation::Ballot, &[value(Operation::LaunchMask)]).words());
    write_scalars(MODE, &[emitter.word(mode::initial(descriptor))]);
    write_scalars(0, &user_registers(emitter, descriptor, layout));
    let user_count = descriptor.get(DescriptorField::UserSgprCount) as u16;
    write_scalars(user_count, &system_registers(emitter, descriptor, layout));
    let last_axis = descriptor.get(DescriptorField::SystemVgprWorkitemId) as u16;
    for (number, &axis) in (0..=last_axis).zip(Axis::ALL) {
        write(Register::Vector(number), value(Operation::ThreadId(axis)));
    }
}

fn user_registers<'a>(emitter: &'a Emitter, descriptor: &Descriptor, layout: Layout) -> Terms<'a> {
    use DescriptorField::*;
    let pointer = |offset: u32| (emitter.value(Operation::LaunchData, &[]) + offset).words();
    let word = |offset| launch_words(emitter, offset, 1);
    let fields =
        DescriptorField::USER_SGPRS.into_iter().filter(|&(field, _)| descriptor.has(field));
    let words = fields.flat_map(|(field, count)| match field {
        UserSgprPrivateSegmentBuffer => SCRATCH_RESOURCE.map(|word| emitter.word(word)).into(),
        UserSgprDispatchPtr => pointer(layout.packet),
        UserSgprQueuePtr => pointer(layout.queue()),
        UserSgprKernargSegmentPtr => pointer(0),
        UserSgprFlatScratchInit => {
            Terms::from_slice(&[emitter.word(0), word(layout.private_size())[0]])
        }
        UserSgprPrivateSegmentSize => word(layout.private_size()),
        UserSgprGridWorkgroupCountX => word(layout.block_count(0)),
        UserSgprGridWorkgroupCountY => word(layout.block_count(1)),
        UserSgprGridWorkgroupCountZ => word(layout.block_count(2)),
        // Each launch has a queue of its own, and is the first dispatch in it.
        _ => Terms::from_elem(emitter.word(0), count.into()),
    });
    words.collect()
}

fn system_registers<'a>(
    emitter: &'a Emitter,
    descriptor: &Descriptor,
    layout: Layout,
) -> Terms<'a> {
    use DescriptorField::*;
    let block_ids = [SystemSgprWorkgroupIdX, SystemSgprWorkgroupIdY, SystemSgprWorkgroupIdZ];
    let axes = block_ids.into_iter().zip(Axis::ALL).filter(|&(field, _)| descriptor.has(field));
    let mut words: Terms =
        axes.map(|(_, &axis)| emitter.value(Operation::BlockId(axis), &[])).collect();
    if descriptor.has(SystemSgprWorkgroupInfo) {
        let waves =
            (launch_words(emitter, layout.block_threads(), 1)[0] + (LANES - 1)) >> LANES.ilog2();
        let is_first = emitter.value(Operation::WaveId, &[]).equals(0);
        words.push((is_first.to_word() << 31) | waves);
    }
    // Each wave has private memory of its own, so its offset in the scratch buffer is zero.
    if descriptor.has(SystemSgprPrivateSegmentWavefrontOffset) {
        words.push(emitter.word(0));
    }
    words
}

/// Whether the descriptor asks for arithmetic exceptions to trap.
pub fn traps_on_exceptions(descriptor: &Descriptor) -> bool {
    let is_exception = |field: &&DescriptorField| field.name().starts_with("exception_");
    DescriptorField::ALL.iter().filter(is_exception).any(|&field| descriptor.has(field))
}
