//! Finds all that a kernel can reach, and lays out the shared memory of that.

use crate::layout::space_of;
use crate::llvm::{Opcode, Value, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};
use wavelift_ir::Space;

/// Dynamic shared memory starts at a multiple of this, or of more if its variables say so.
const DYNAMIC_ALIGNMENT: u64 = 16;

/// Whether an instruction of the entry block is an `alloca` of a known size.
pub fn is_static_alloca(instruction: Value) -> bool {
    instruction.opcode() == Opcode::Alloca && instruction.operands()[0].as_number().is_some()
}

pub struct Reach<'m> {
    /// The defined functions whose address is taken.
    pub pointed_to: Vec<Value<'m>>,
    /// The offset of each shared variable, by [`Value::identity`]. Those without a size all start
    /// where the others end.
    pub shared: FxHashMap<usize, u64>,
    /// A word of shared memory for barriers that count, if the kernel has any.
    pub tally: u64,
    pub shared_bytes: u64,
    /// Whether some `alloca` takes its room only when it is reached.
    pub has_dynamic_frame: bool,
}

impl<'m> Reach<'m> {
    pub fn new(kernel: Value<'m>) -> Self {
        let (mut seen, mut pending) = (FxHashSet::from_iter([kernel]), vec![kernel]);
        let (mut pointed_to, mut variables, mut counts) = (Vec::new(), Vec::new(), false);
        let mut has_dynamic_frame = false;
        while let Some(value) = pending.pop() {
            let mut used: Vec<(Value, bool)> = Vec::new();
            match value.kind() {
                ValueKind::Function => {
                    counts |= ["llvm.nvvm.barrier0.", "llvm.nvvm.barrier.cta.red."]
                        .iter()
                        .any(|it| value.name().starts_with(it));
                    for (is_entry, instruction) in value
                        .blocks()
                        .enumerate()
                        .flat_map(|(at, block)| block.instructions().map(move |it| (at == 0, it)))
                    {
                        has_dynamic_frame |= instruction.opcode() == Opcode::Alloca
                            && !(is_entry && is_static_alloca(instruction));
                        let mut operands = instruction.operands();
                        // The callee is the last operand.
                        let callee = instruction.callee().and_then(|_| operands.pop());
                        used.extend(
                            operands
                                .into_iter()
                                .map(|it| (it, true))
                                .chain(callee.map(|it| (it, false))),
                        );
                    }
                }
                ValueKind::Variable if space_of(value.ty()) == Space::Shared => {
                    variables.push(value)
                }
                ValueKind::Assembly => counts |= value.assembly().0.contains(".red."),
                _ => used.extend(value.operands().into_iter().map(|it| (it, true))),
            }
            for (value, is_pointer) in used {
                use ValueKind::*;
                let value = value.resolved();
                if is_pointer && value.is_defined_function() && !pointed_to.contains(&value) {
                    pointed_to.push(value);
                }
                if matches!(value.kind(), Function | Variable | Expression | Aggregate | Assembly)
                    && seen.insert(value)
                {
                    pending.push(value);
                }
            }
        }

        let alignment =
            |variable: &Value| variable.alignment().max(variable.value_type().alignment());
        let (dynamic, mut fixed): (Vec<_>, Vec<_>) =
            variables.into_iter().partition(|it| it.initializer().is_none());
        fixed.sort_by_key(|variable| std::cmp::Reverse(alignment(variable)));
        let (mut shared, mut end) = (FxHashMap::default(), 0_u64);
        for variable in fixed {
            shared.insert(variable.identity(), end.next_multiple_of(alignment(&variable)));
            end = shared[&variable.identity()]
                .saturating_add(variable.value_type().bytes())
                .min(u32::MAX.into());
        }
        let tally = end.next_multiple_of(4);
        if counts {
            end = tally + 4;
        }
        if let Some(alignment) = dynamic.iter().map(alignment).max() {
            end = end.next_multiple_of(alignment.max(DYNAMIC_ALIGNMENT));
        }
        shared.extend(dynamic.into_iter().map(|variable| (variable.identity(), end)));
        Self { pointed_to, shared, tally, shared_bytes: end, has_dynamic_frame }
    }
}
