//! Each engine's version of each pure operation against [`evaluate::pure`], the definition.

use crate::common::samples::{awkward_bits, signatures};
use crate::common::{Case, Way};
use fastrand::Rng;
use wavelift_ir::{Access, Axis, Builder, Operation, Pure, Space, Type, Value, evaluate};

const THREADS: usize = 1024;
/// Each thread has three operands, a mode and a result, of 64 bits each.
const FIELDS: usize = 5;
const MODE: usize = 3;
const RESULT: usize = 4;

/// One way in which a kernel may use an operation.
#[derive(Clone, Debug)]
struct Use {
    pure: Pure,
    types: Vec<Type>,
    /// Without one, the mode comes from memory and is the same in a wave.
    constant_mode: Option<u32>,
}

/// The address of a field of a record.
fn field(code: &mut Builder, record: Value, field: usize) -> Value {
    let [low, high] = [0, 4].map(|offset| code.value(Operation::LaunchWord(offset), &[]));
    let (size, within) = (code.i32(8 * FIELDS as u32), code.i32(8 * field as u32));
    let start = code.multiply(record, size);
    let offset = code.add(start, within);
    let (base, offset) = (code.pack(low, high), code.zero_extend(offset));
    code.add(base, offset)
}

fn load(code: &mut Builder, record: Value, index: usize, ty: Type) -> Value {
    let (address, always, zero) = (field(code, record, index), code.bool(true), code.i32(0));
    let words = code.load(Access::plain(Space::Global, 8), address, always);
    let bits = if ty.bits() == 64 { code.pack(words[0], words[1]) } else { words[0] };
    match ty {
        Type::Bool => code.compare(wavelift_ir::IntCondition::NotEqual, bits, zero),
        _ if ty.is_float() => code.from_bits(bits),
        _ => bits,
    }
}

/// The kernel computes on per-lane operands, and then on those of each wave's first thread as
/// uniform ones. That result replaces the first thread's.
fn kernel(it: &Use) -> Case {
    let code = &mut Builder::new(64);
    let (thread, wave, lanes) = (
        code.value(Operation::ThreadId(Axis::X), &[]),
        code.value(Operation::WaveId, &[]),
        code.i32(64),
    );
    let first = code.multiply(wave, lanes);
    for record in [thread, first] {
        let types = it.types.iter().enumerate();
        let mut operands: Vec<_> =
            types.map(|(index, &ty)| load(code, record, index, ty)).collect();
        if it.pure.has_mode() {
            let loaded = load(code, first, MODE, Type::I32);
            operands.push(it.constant_mode.map_or(loaded, |bits| code.i32(bits)));
        }
        let (result, zero, one) = (code.value(it.pure, &operands), code.i32(0), code.i32(1));
        let bits = match code.type_of(result) {
            Type::Bool => code.select(result, one, zero),
            ty if ty.is_float() => code.to_bits(result),
            _ => result,
        };
        let words = match code.type_of(bits) {
            Type::I64 => [code.low(bits), code.high(bits)],
            _ => [bits, zero],
        };
        let (address, always) = (field(code, record, RESULT), code.bool(true));
        code.store(Access::plain(Space::Global, 8), address, always, &words);
    }
    Case {
        block: [THREADS as u32, 1, 1],
        ..Case::new(std::mem::replace(code, Builder::new(64)).finish())
    }
}

fn check(way: Way) {
    let random = &mut Rng::with_seed(7);
    for (pure, types) in signatures() {
        let modes = if pure.has_mode() { &[None, Some(0), Some(12)][..] } else { &[None] };
        for &constant_mode in modes {
            let it = Use { pure, types: types.clone(), constant_mode };
            let record = |thread: usize| {
                let mut record = [0; FIELDS];
                record
                    .iter_mut()
                    .zip(&types)
                    .for_each(|(bits, &ty)| *bits = awkward_bits(random, ty));
                record[MODE] = constant_mode.map_or(thread as u64 / 64, u64::from);
                record
            };
            let records: Vec<_> = (0..THREADS).map(record).collect();
            let words =
                records.iter().flatten().flat_map(|&bits| [bits as u32, (bits >> 32) as u32]);
            let after = Case { buffers: vec![words.collect()], ..kernel(&it) }.run(way).unwrap();

            let mode = pure.has_mode().then_some(Type::I32);
            let result = pure.result_type(&[&types, mode.as_slice()].concat()).unwrap();
            for (record, words) in records.iter().zip(after[0].chunks(2 * FIELDS)) {
                let mut operands = record[..types.len()].to_vec();
                operands.extend(mode.map(|_| record[MODE]));
                let expected =
                    evaluate::normalise(result, evaluate::pure(pure, types[0], &operands));
                let found = u64::from(words[2 * RESULT]) | u64::from(words[2 * RESULT + 1]) << 32;
                assert_eq!(found, expected, "{it:?} of {operands:x?}");
            }
        }
    }
}

#[test]
fn interpreted_operations_keep_their_definitions() {
    check(Way::INTERPRETED);
}

#[test]
fn compiled_operations_keep_their_definitions() {
    check(Way::COMPILED);
}
