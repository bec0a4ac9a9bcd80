//! Buffer instructions: addressing through a resource, range checks, scratch and typed elements.

use wavelift_ir::Space;
use wavelift_semantics::buffer_format::{
    DECODE, ELEMENT_BYTES, ENCODE, FIRST_COMPONENT, HALF_REGISTERS,
};
use wavelift_semantics::{Term, Terms};

use super::Stop;
use super::memory::{Action, Transfer, fence};
use crate::encoding::{Field, Format};
use crate::lift::LANES;
use crate::lift::entry::SCRATCH_RESOURCE;
use crate::lift::wave::{M0, Wave};

/// The four words that describe a buffer.
#[derive(Clone, Copy)]
pub struct Resource<'a>([Term<'a>; 4]);

impl<'a> Resource<'a> {
    pub fn new(words: &[Term<'a>]) -> Self {
        Self(std::array::from_fn(|index| words[index]))
    }

    pub fn base(self) -> Term<'a> {
        self.0[0].pack(self.0[1] & 0xffff)
    }

    pub fn stride(self) -> Term<'a> {
        self.0[1].field(16, 14)
    }

    pub fn records(self) -> Term<'a> {
        self.0[2]
    }

    fn is_scratch(self) -> Term<'a> {
        self.0[1].equals(SCRATCH_RESOURCE[1])
    }

    fn is_swizzled(self) -> Term<'a> {
        self.0[1].bit(31)
    }

    /// What a register gets: zero, one or a component.
    fn selector(self, register: u32) -> Term<'a> {
        self.0[3].field(3 * register, 3)
    }

    /// The data and number formats, in the order in which an instruction has them.
    fn format(self) -> Term<'a> {
        self.data_format() | (self.0[3].field(12, 3) << 4)
    }

    fn data_format(self) -> Term<'a> {
        self.0[3].field(15, 4)
    }

    fn adds_lane(self) -> Term<'a> {
        self.0[3].bit(23)
    }

    /// Where a byte of a record lies when the records of a group take turns, an element at a time.
    fn swizzle(self, index: Term<'a>, stride: Term<'a>, offset: Term<'a>) -> Term<'a> {
        let (element_bits, group_bits) = (self.0[3].field(19, 2) + 1, self.0[3].field(21, 2) + 3);
        let split = |value: Term<'a>, bits| (value >> bits, value & ((value.like(1) << bits) - 1));
        let ((group, member), (element, byte)) =
            (split(index, group_bits), split(offset, element_bits));
        ((group * stride + (element << element_bits)) << group_bits)
            + (member << element_bits)
            + byte
    }
}

/// The place in a buffer that an instruction names for each lane.
struct Site<'w, 'a> {
    wave: &'w Wave<'a>,
    resource: Resource<'a>,
    is_bound: Term<'a>,
    stride: Term<'a>,
    index: Term<'a>,
    offset: Term<'a>,
    scalar_offset: Term<'a>,
}

impl<'w, 'a> Site<'w, 'a> {
    fn new(wave: &'w Wave<'a>) -> Self {
        let resource = Resource::new(&wave.words(Field::Srsrc));
        let mut address = wave.words(Field::Addr).into_iter();
        let mut part = |flag| {
            wave.instruction.flag(flag).then(|| address.next()).flatten().unwrap_or(wave.word(0))
        };
        let index = part(Field::Idxen) + resource.adds_lane().select(wave.lane(), 0);
        let offset = part(Field::Offen) + wave.instruction.field(Field::Offset);
        // An untyped access has no use for the data format. Beside the flag that adds the lane, the
        // field lengthens the stride. Otherwise a zero there still says that no buffer is bound.
        let (format, adds_lane) = (resource.data_format(), resource.adds_lane());
        let (is_bound, stride) = match is_typed(wave) {
            true => (wave.emitter.bool(true), resource.stride()),
            false => (
                adds_lane | format.differs(0),
                resource.stride() | adds_lane.select(format << 14, 0),
            ),
        };
        let scalar_offset = wave.integer(Field::Soffset);
        Self { wave, resource, is_bound, stride, index, offset, scalar_offset }
    }

    /// The global address of the byte that is `extra` further on, and whether it is in range.
    fn locate(&self, extra: u32) -> (Term<'a>, Term<'a>) {
        let (resource, stride, offset) = (self.resource, self.stride, self.offset + extra);
        let linear = self.index * stride + offset;
        let position =
            resource.is_swizzled().select(resource.swizzle(self.index, stride, offset), linear);
        let distance = position.widen() + self.scalar_offset.widen();
        // On this generation only a swizzled buffer with a stride counts records. Others count bytes.
        let counts_records = resource.is_swizzled() & stride.differs(0);
        let is_indexed =
            resource.adds_lane() | self.wave.emitter.bool(self.wave.instruction.flag(Field::Idxen));
        let in_record = !is_indexed | offset.less(stride);
        let in_bytes =
            (linear.widen() + self.scalar_offset.widen()).less(resource.records().widen());
        let in_range =
            counts_records.select(self.index.less(resource.records()) & in_record, in_bytes);
        (resource.base() + distance, self.is_bound & in_range)
    }

    /// Makes an access `extra` bytes further on. One of its two forms folds away with the resource.
    fn perform(
        &self,
        transfer: Transfer,
        extra: u32,
        mask: Term<'a>,
        data: &[Term<'a>],
    ) -> Terms<'a> {
        let is_scratch = self.resource.is_scratch();
        // The scalar parts of a scratch address count the bytes of all lanes.
        let start = (self.resource.0[0] + self.scalar_offset) >> LANES.ilog2();
        let private = transfer.perform(
            self.wave,
            Space::Private,
            self.offset + start + extra,
            mask & is_scratch,
            data,
        );

        // Each word has its own range check and swizzled place, unless the access is atomic.
        let is_atomic = matches!(transfer.action, Action::Atomic(_));
        let piece = Transfer {
            bytes: if is_atomic { transfer.bytes } else { transfer.bytes.min(4) },
            ..transfer
        };
        let global = (0..transfer.bytes / piece.bytes).flat_map(|word| {
            let (address, in_range) = self.locate(extra + 4 * u32::from(word));
            let data = data.get(word.into()..).unwrap_or_default();
            piece.perform(self.wave, Space::Global, address, mask & !is_scratch & in_range, data)
        });
        let global: Terms = global.collect();
        private
            .into_iter()
            .zip(global)
            .map(|(private, global)| is_scratch.select(private, global))
            .collect()
    }
}

pub fn run(wave: &Wave) -> Result<(), Stop> {
    let instruction = &wave.instruction;
    if wave.stem().starts_with("buffer_wbinvl1") {
        fence(wave);
        return Ok(());
    }
    if instruction.flag(Field::Tfe) {
        return Err(Stop::UnsupportedUse("with tfe, which is for partially resident textures"));
    }
    let (site, transfer) = (Site::new(wave), Transfer::of(wave)?);
    let in_lds = |action, data| {
        let address =
            (wave.scalar(M0) & 0xffff) + instruction.field(Field::Offset) + (wave.lane() << 2);
        Transfer { action, bytes: 4 }.perform(wave, Space::Shared, address, wave.exec(), data)
    };
    let uses_lds = instruction.flag(Field::Lds);
    let data = match transfer.action {
        Action::Store if uses_lds => in_lds(Action::Load { signed: false }, &[]),
        _ => transfer.data(wave),
    };
    let words = match is_typed(wave) {
        true => typed(&site, transfer.action, &data),
        false => site.perform(transfer, 0, wave.exec(), &data),
    };
    let destination = match transfer.action {
        Action::Load { .. } if uses_lds => {
            in_lds(Action::Store, &words);
            None
        }
        Action::Atomic(_) if instruction.flag(Field::Glc) => instruction.operand(Field::Data),
        _ => instruction.destination(0),
    };
    if let Some(destination) = destination {
        wave.set_words(&destination, &words);
    }
    Ok(())
}

fn is_typed(wave: &Wave) -> bool {
    wave.instruction.name().contains("_format_")
}

/// Loads or stores one element, whose format is in the instruction or else in the resource.
fn typed<'a>(site: &Site<'_, 'a>, action: Action, registers: &[Term<'a>]) -> Terms<'a> {
    let Site { wave, resource, .. } = *site;
    let (emitter, instruction) = (wave.emitter, &wave.instruction);
    let has_format = instruction.format() == Format::Mtbuf;
    let format =
        if has_format { wave.word(instruction.field(Field::Format)) } else { resource.format() };
    let selector = |register| {
        if has_format { wave.word(FIRST_COMPONENT + register) } else { resource.selector(register) }
    };
    let format = format | if instruction.name().contains("_d16_") { HALF_REGISTERS } else { 0 };
    let size = emitter.call(&ELEMENT_BYTES, &[format]);
    wave.stop_if(size.equals(0) & (format & 15).differs(0), "has a format that does not exist");

    // An element is in range or out of it as a whole, so its last byte decides.
    let pieces = [(1, 0), (2, 0), (4, 0), (4, 4), (4, 8), (4, 12)];
    let end = |(bytes, extra): (u8, u32)| u32::from(bytes) + extra;
    let fits = pieces.map(|piece| size.equals(end(piece)) & site.locate(end(piece) - 1).1);
    let mask = wave.exec() & fits.into_iter().fold(resource.is_scratch(), |any, fits| any | fits);
    let move_piece = |piece @ (bytes, extra): (u8, u32), data: &[Term<'a>]| {
        let is_part = if bytes < 4 { size.equals(end(piece)) } else { size.at_least(end(piece)) };
        site.perform(Transfer { action, bytes }, extra, mask & is_part, data)
    };

    if matches!(action, Action::Store) {
        for register in 0..registers.len() as u32 {
            let is_moved = selector(register).differs(FIRST_COMPONENT + register);
            let names_component = selector(register).at_least(FIRST_COMPONENT);
            wave.stop_if(
                is_moved & names_component,
                "is not supported with a resource that reorders components",
            );
        }
        let [x, y, z, w] =
            std::array::from_fn(|index| registers.get(index).copied().unwrap_or(wave.word(0)));
        for piece @ (_, extra) in pieces {
            move_piece(
                piece,
                &[emitter.call(&ENCODE, &[format, wave.word(extra / 4), x, y, z, w])],
            );
        }
        return Terms::new();
    }
    let [byte, short, first, second, third, fourth] = pieces.map(|piece| move_piece(piece, &[])[0]);
    let decode = |register| {
        let selector = selector(register);
        let value =
            emitter.call(&DECODE, &[format, selector, byte | short | first, second, third, fourth]);
        // Out of range, only the selector of a one gives anything but zero.
        (mask | selector.equals(1)).select(value, 0)
    };
    (0..4).map(decode).collect()
}
