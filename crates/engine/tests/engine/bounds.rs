//! Accesses that straddle an end of their space, at a site that has just made an allowed access.
//! The first lane outside must fault, and no other.

use crate::common::{Case, Way};
use fastrand::Rng;
use std::ptr::NonNull;
use wavelift_engine::Cause;
use wavelift_ir::Launch;

/// The size of each space.
const SIZE: u64 = 4096;

/// Lane `l` accesses `base + extend(start + step * l) * bytes`.
#[derive(Clone, Copy, Debug)]
struct Pattern {
    operation: &'static str,
    space: &'static str,
    bytes: u64,
    step: i32,
    signed: bool,
    /// Whether the engines are kept from seeing that the lanes step evenly.
    is_hidden: bool,
}

impl Pattern {
    fn new(random: &mut Rng) -> Self {
        let operation = ["load", "store", "store", "atomic.add"][random.usize(..4)];
        let sizes: &[u64] = if operation == "atomic.add" { &[4] } else { &[1, 2, 4, 4, 8, 16] };
        Self {
            operation,
            space: ["global", "global", "generic", "shared", "private"][random.usize(..5)],
            bytes: sizes[random.usize(..sizes.len())],
            step: [1, 1, 1, -1, 3, 0][random.usize(..6)],
            signed: random.bool(),
            is_hidden: random.u32(..3) == 0,
        }
    }

    fn is_global(self) -> bool {
        matches!(self.space, "global" | "generic")
    }

    /// The arguments are an allowed base for a start in the middle, and then a base, a start, the
    /// number of active lanes and a zero.
    fn kernel(self) -> Case {
        let Self { operation, space, bytes, step, signed, is_hidden } = self;
        let words = 0..bytes.div_ceil(4);
        let address = if self.is_global() { "%wide_address" } else { "%address" };
        let access = format!("{operation}.{space}.{bytes} {address}, %active");
        let access = match operation {
            "load" => format!(
                "{} = {access}",
                words.map(|n| format!("%w{n}")).collect::<Vec<_>>().join(", ")
            ),
            "store" => format!("{access}{}", ", -1".repeat(words.count())),
            _ => format!("%old = {access}, 1"),
        };
        let (extend, noise) = (
            if signed { "sign_extend" } else { "zero_extend" },
            if is_hidden { "%noise" } else { "0" },
        );
        let mut case = Case::parse(&format!(
            "wave 64\n entry:\n %a = launch_word.0\n %b = launch_word.4\n %c = launch_word.8
            %d = launch_word.12\n %second_start = launch_word.16\n %count = launch_word.20
            %zero = launch_word.24\n %first_base = pack %a, %b\n %second_base = pack %c, %d
            %lane = thread_id.x\n %active = cmp.ult %lane, %count\n %noise = mul %lane, %zero
            goto top(%first_base, 64, true)
            top(%base: i64, %start: i32, %again: bool):
            %distance = mul %lane, {step}\n %sum = add %start, %distance\n %index = xor %sum, {noise}
            %wide = {extend} %index\n %offset = mul %wide, i64:{bytes}
            %wide_address = add %base, %offset\n %address = low %wide_address\n {access}
            branch %again, top(%second_base, %second_start, false), done\n done:\n end"
        ));
        (case.kernel.shared_bytes, case.kernel.private_bytes) = (SIZE as u32, SIZE as u32);
        case
    }

    fn address(self, base: u64, start: u32, lane: u32) -> u64 {
        let index = start.wrapping_add_signed(self.step * lane as i32);
        let wide = if self.signed { index as i32 as u64 } else { index.into() };
        let address = base.wrapping_add(wide.wrapping_mul(self.bytes));
        if self.is_global() { address } else { address & 0xffff_ffff }
    }
}

#[allow(unsafe_code)]
fn check(way: Way) {
    let (random, engine) = (&mut Rng::with_seed(8), way.engine());
    let mut host = vec![0u128; 3 * SIZE as usize / 16];
    let middle = NonNull::new(host.as_mut_ptr().wrapping_add(host.len() / 3)).unwrap();
    // SAFETY: the bytes outlive the loan, and are not looked at during it.
    let lent = unsafe { engine.memory().borrow(middle.cast(), SIZE, true) }.unwrap();
    for _ in 0..100 {
        let pattern = Pattern::new(random);
        let (case, origin) = (pattern.kernel(), if pattern.is_global() { lent.0 } else { 0 });
        let kernel = case.prepare();
        for _ in 0..40 {
            // The start is often about to wrap, and some lane is next to one end.
            let start = [1000, 0, 1 << 31][random.usize(..3)] - random.i64(-20..50);
            let (start, count) = (start as u32, [64, random.u32(..65)][random.usize(..2)]);
            let place = origin + [0, SIZE, SIZE / 2][random.usize(..3)];
            let skew = if pattern.operation == "atomic.add" {
                0
            } else {
                random.u64(..8).saturating_sub(4)
            };
            let base = place
                .wrapping_sub(pattern.bytes * random.u64(..2))
                .wrapping_sub(pattern.address(0, start, random.u32(..64)))
                .wrapping_add(skew);

            let words = [start, count, 0].map(u32::to_le_bytes);
            let arguments =
                [[origin, base].map(u64::to_le_bytes).as_flattened(), words.as_flattened()]
                    .concat();
            let launch = Launch { arguments, ..case.launch(&[]) };
            let fault = engine.run(&kernel, &launch, way.hooks()).unwrap().err();
            let found = fault.map(|fault| match fault.cause {
                Cause::Access(access) => (fault.thread.unwrap()[0], access.address),
                other => panic!("{other}"),
            });
            let mut lanes = (0..count).map(|lane| (lane, pattern.address(base, start, lane)));
            let expected =
                lanes.find(|(_, address)| address.wrapping_sub(origin) > SIZE - pattern.bytes);
            assert_eq!(
                found, expected,
                "{pattern:?} from {base:#x} and {start:#x} in {count} lanes"
            );
        }
    }
    engine.memory().free(lent).unwrap();
    assert!(host.chunks(host.len() / 3).step_by(2).flatten().all(|&bits| bits == 0));
}

#[test]
fn interpreted_accesses_stop_at_the_ends() {
    check(Way::INTERPRETED);
}

#[test]
fn compiled_accesses_stop_at_the_ends() {
    check(Way::COMPILED);
}
