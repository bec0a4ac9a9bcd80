//! Loads and stores: whole vectors where the lanes lie close, and lane by lane where they do not.

use super::Emitter;
use super::place::{Lanes, Place};
use super::values::Held;
use super::writer::{I1, I32, I64, Odds, Term, Ty};
use crate::plan::Shape;
use wavelift_ir::{Access, Instruction, Operation, Ordering, Space};

/// The pieces in which a lane's bytes move. Eight bytes move as one, since kernels publish a flag
/// and a value together in them.
fn unit(access: Access) -> Ty {
    let is_pair = access.bytes == 8 && access.space != Space::Private;
    Ty::int(if is_pair { 64 } else { 8 * u32::from(access.bytes.min(4)) })
}

/// Whether lanes at this stride are best read as one vector and then shuffled.
pub(super) fn is_dense(access: Access, stride: i64) -> bool {
    let unit_bytes = i64::from(unit(access).bits() / 8);
    stride % unit_bytes == 0 && stride.abs() <= (4 * unit_bytes).max(access.bytes.into())
}

/// One access in the slice at hand.
pub(super) struct Transfer<'a> {
    pub instruction: &'a Instruction,
    pub access: Access,
    /// The lanes that take part, as a scalar or a vector.
    pub mask: Term,
    unit: Ty,
    /// The number of units in a lane.
    units: u32,
    /// The distance in bytes from one unit of a lane to its next.
    pitch: u64,
}

impl Transfer<'_> {
    fn unit_bytes(&self) -> i64 {
        i64::from(self.unit.bits() / 8)
    }

    /// The distance from lane to lane at which they leave no gap.
    fn packed_stride(&self) -> i64 {
        if self.access.space == Space::Private {
            self.unit_bytes()
        } else {
            self.access.bytes.into()
        }
    }
}

impl Emitter<'_> {
    /// Writes a load, a store or an atomic, and gives its results.
    pub(super) fn access(&self, instruction: &Instruction) -> Vec<Held> {
        let access = instruction.operation.access().expect("it is an access");
        let site = self.site(instruction);
        if access.ordering > Ordering::Relaxed || !super::atomic::is_inline(instruction.operation) {
            return self.assist(instruction, site);
        }
        if access.ordering == Ordering::Relaxed {
            // Keeps LLVM from merging the access with an earlier one.
            self.effect(format_args!("fence syncscope(\"singlethread\") seq_cst"));
        }
        let (unit, mask) = (unit(access), self.narrowest(instruction.operands[1]));
        let (units, pitch) =
            (u32::from(access.bytes) * 8 / unit.bits(), u64::from(unit.bits() / 8));
        let rows =
            if access.space == Space::Private { self.plan.function.wave_size().into() } else { 1 };
        let transfer = &Transfer { instruction, access, mask, unit, units, pitch: pitch * rows };

        let mut place = self.place(access, instruction.operands[0], site);
        let is_atomic = matches!(instruction.operation, Operation::Atomic(..));
        if is_atomic {
            place = self.aligned(place, access);
        }
        let by_engine = || self.by_engine(transfer, site);
        let results = match place.lanes {
            Lanes::Strided(_) => self.choose(
                place.allowed,
                Odds::Likely,
                || self.directly(transfer, place),
                by_engine,
            ),
            Lanes::Scattered { index, scale } => {
                let scattered = || {
                    let idle = self.not(self.vector(instruction.operands[1]));
                    let allowed = match place.allowed.as_constant() {
                        Some(_) => I1.constant(1),
                        None => self.all(self.binary("or", place.allowed, idle)),
                    };
                    self.choose(allowed, Odds::Likely, || self.directly(transfer, place), by_engine)
                };
                let stride = transfer.packed_stride();
                if is_atomic || access.space == Space::Private || stride % scale as i64 != 0 {
                    scattered()
                } else {
                    // What could not be proved to be a run often is one.
                    let first = self.extract(index, 0);
                    let run = index.ty.ramp(0, stride / scale as i64);
                    let run = self.binary("add", self.splat(first, self.plan.width), run);
                    let in_run = self.mask(self.compare("eq", index, run));
                    let is_run = self.all(self.binary("and", in_run, place.allowed));
                    let base = self.step(place.base, first, scale);
                    let place = Place { base, lanes: Lanes::Strided(stride), ..place };
                    self.choose(is_run, Odds::Even, || self.directly(transfer, place), scattered)
                }
            }
        };
        let words = |unit: Term| match unit.ty.bits() {
            64 if !is_atomic => vec![self.half(unit, false), self.half(unit, true)],
            _ => vec![unit],
        };
        results.into_iter().flat_map(words).map(Held::from).collect()
    }

    /// Joins the two words of a unit, where it has two.
    fn in_units(&self, transfer: &Transfer, words: Vec<Term>) -> Vec<Term> {
        match words[..] {
            [low, high] if transfer.unit == I64 => vec![self.pack(low, high)],
            _ => words,
        }
    }

    fn by_engine(&self, transfer: &Transfer, site: u32) -> Vec<Term> {
        let instruction = transfer.instruction;
        let engine = || self.assist(instruction, site).into_iter().map(|held| held.main).collect();
        let parts = instruction.results.iter().flat_map(|&result| self.parts(result));
        let zeros = || parts.map(|part| self.part_type(part).constant(0)).collect();
        self.in_units(transfer, self.choose(self.any(transfer.mask), Odds::Even, engine, zeros))
    }

    /// Makes an access that is known to be allowed, and gives its results by unit.
    fn directly(&self, transfer: &Transfer, place: Place) -> Vec<Term> {
        match transfer.instruction.operation {
            Operation::Load { zero_inactive, .. } => self.read(transfer, place, zero_inactive),
            Operation::Atomic(atomic, _) => vec![self.update(transfer, place, atomic)],
            _ => {
                self.write(transfer, place);
                Vec::new()
            }
        }
    }

    /// Each lane's index from the base, and the index's scale.
    pub(super) fn scattered(&self, place: Place) -> (Term, u64) {
        match place.lanes {
            Lanes::Strided(stride) => (I32.times(self.plan.width).ramp(0, stride), 1),
            Lanes::Scattered { index, scale } => (index, scale),
        }
    }

    fn read(&self, transfer: &Transfer, place: Place, zero_inactive: bool) -> Vec<Term> {
        let (width, &Transfer { unit, units, pitch, mask, .. }) = (self.plan.width, transfer);
        let start = |number: u32| self.step(place.base, u64::from(number), pitch);
        let read = |number: u32| match place.lanes {
            Lanes::Strided(0) => self.load(unit, start(number)),
            Lanes::Strided(stride) if is_dense(transfer.access, stride) => {
                // The lanes' units, and all between them. Private units are in rows of their own.
                let (step, last) = ((stride / transfer.unit_bytes()) as i32, width as i32 - 1);
                let (row, column, columns) = if transfer.access.space == Space::Private {
                    (number, 0, 1)
                } else {
                    (0, number, units)
                };
                let lowest = (step * last).min(0);
                let from =
                    self.step(start(row), i64::from(lowest) as u64, transfer.unit_bytes() as u64);
                let all = self.load(unit.times((step * last).unsigned_abs() + columns), from);
                self.shuffle(
                    all,
                    all,
                    (0..=last).map(|lane| (step * lane - lowest) as u32 + column),
                )
            }
            _ => {
                let (index, scale) = self.scattered(place);
                let words = Ty::int(unit.bits().max(32)).times(width);
                self.resize(
                    self.gather(words, self.step(start(number), index, scale), mask),
                    unit.bits(),
                )
            }
        };
        let is_vector = self.shape(transfer.instruction.results[0]) == Shape::Varying;
        let finish = |read: Term| {
            let word = self.resize(read, unit.bits().max(32));
            let word = if is_vector { self.splat(word, width) } else { word };
            if zero_inactive {
                self.select(self.condition(mask), word, word.ty.constant(0))
            } else {
                word
            }
        };
        (0..units).map(read).map(finish).collect()
    }

    fn write(&self, transfer: &Transfer, place: Place) {
        let words =
            transfer.instruction.operands[2..].iter().map(|&word| self.vector(word)).collect();
        let data = self.in_units(transfer, words);
        let narrow = |data: Term| self.resize(data, transfer.unit.bits());
        let by_lane = || {
            let mut lanes = self.resize(self.lane_bits(transfer.mask), 32);
            if matches!(place.lanes, Lanes::Strided(0)) {
                let skipped =
                    self.intrinsic("ctlz", &[self.binary("or", lanes, 1), I1.constant(0)]);
                lanes =
                    self.binary("and", lanes, self.binary("lshr", I32.constant(1 << 31), skipped));
            }
            self.for_each_lane(place, lanes, &data, |_, pointer, units| {
                for (number, unit) in units.into_iter().enumerate() {
                    self.store(narrow(unit), self.step(pointer, number as u64, transfer.pitch));
                }
            });
        };
        if !matches!(place.lanes, Lanes::Strided(stride) if stride == transfer.packed_stride()) {
            return by_lane();
        }

        let data: Vec<_> = data.iter().copied().map(narrow).collect();
        let rows =
            if transfer.access.space == Space::Private { data } else { vec![self.woven(&data)] };
        let each_row = |store: &dyn Fn(Term, Term)| {
            for (number, &row) in rows.iter().enumerate() {
                store(row, self.step(place.base, number as u64, transfer.pitch));
            }
        };
        let mask_for = |row: Term| {
            let repeats = row.ty.lanes.unwrap_or(1) / self.plan.width;
            let lanes = (0..self.plan.width * repeats).map(|element| element / repeats);
            self.condition(self.shuffle(transfer.mask, transfer.mask, lanes))
        };
        let in_part = || match transfer.access.space {
            _ if !transfer.mask.is_vector() => {}
            // No other thread sees these, so the idle lanes may be written back.
            Space::Shared | Space::Private => each_row(&|row, pointer| {
                self.store(self.select(mask_for(row), row, self.load(row.ty, pointer)), pointer);
            }),
            _ if transfer.unit.bits() < 32 => by_lane(),
            _ => self.when(self.any(transfer.mask), || {
                each_row(&|row, pointer| {
                    let arguments = [row, pointer, I32.constant(1), mask_for(row)];
                    self.call("masked.store", &[row.ty, pointer.ty], None, &arguments);
                });
            }),
        };
        let is_blended = matches!(transfer.access.space, Space::Shared | Space::Private);
        if is_blended && transfer.mask.is_vector() {
            return in_part();
        }
        self.either(
            self.all(transfer.mask),
            || each_row(&|row, pointer| self.store(row, pointer)),
            in_part,
        );
    }

    /// One vector with the first lane of each, then the second lane of each, and so on.
    fn woven(&self, vectors: &[Term]) -> Term {
        let (width, count) = (self.plan.width, vectors.len() as u32);
        let mut joined = vectors.to_vec();
        while joined.len() > 1 {
            let length = 2 * joined[0].ty.lanes.unwrap_or(1);
            joined = joined
                .chunks(2)
                .map(|pair| self.shuffle(pair[0], pair[pair.len() - 1], 0..length))
                .collect();
        }
        self.shuffle(
            joined[0],
            joined[0],
            (0..width * count).map(|at| at % count * width + at / count),
        )
    }

    /// Runs `body` for each lane that has a bit, with its number, its pointer and its data.
    pub(super) fn for_each_lane(
        &self,
        place: Place,
        bits: Term,
        data: &[Term],
        body: impl FnOnce(Term, Term, Vec<Term>),
    ) {
        let room = |number: usize| self.offset(self.exchange, number * crate::abi::EXCHANGED_BYTES);
        let element = |number, ty: Ty, lane| {
            self.load(ty.scalar(), self.step(room(number), lane, (ty.bits() / 8).into()))
        };
        data.iter().enumerate().for_each(|(number, &vector)| self.store(vector, room(number + 2)));
        if let Lanes::Scattered { index, .. } = place.lanes {
            self.store(index, room(1));
        }
        self.for_each_bit(bits, |lane| {
            let pointer = match place.lanes {
                Lanes::Strided(stride) => {
                    self.step(place.base, self.binary("mul", lane, stride as u64), 1)
                }
                Lanes::Scattered { scale, .. } => {
                    self.step(place.base, element(1, I32, lane), scale)
                }
            };
            let data = data
                .iter()
                .enumerate()
                .map(|(number, vector)| element(number + 2, vector.ty, lane));
            body(lane, pointer, data.collect());
        });
    }
}
