//! Where a module's variables lie in device memory, what they start as, and the addresses of its code.

use crate::constant::{self, Relative};
use crate::layout::space_of;
use crate::llvm::{Module, Value, ValueKind};
use crate::{Lowered, Target, Unsupported, unsupported};
use rustc_hash::FxHashMap;
use wavelift_ir::Space;

/// Functions and blocks have addresses from here on, at which there is no memory.
const FIRST_CODE_ADDRESS: u64 = 3 << 60;
const MOST_BYTES: u64 = 1 << 36;

#[derive(Default)]
pub struct Image {
    /// By [`Value::identity`].
    addresses: FxHashMap<usize, Relative>,
    by_name: FxHashMap<String, (u64, u64)>,
    bytes: u64,
    /// The scalars that are not zero, each with its offset in bits.
    scalars: Vec<(u64, Relative)>,
}

impl Image {
    pub fn new(module: &Module, target: Target, placed: &[(String, u64)]) -> Lowered<Self> {
        let mut image = Self::default();
        let code = module
            .functions()
            .flat_map(|function| std::iter::once(function).chain(function.blocks()));
        image.addresses.extend(
            (0..).zip(code).map(|(at, it)| (it.identity(), (FIRST_CODE_ADDRESS + 16 * at).into())),
        );
        let is_held = |variable: &Value| {
            space_of(variable.ty()) != Space::Shared && !variable.name().starts_with("llvm.")
        };
        let mut held: Vec<_> = module
            .variables()
            .filter(is_held)
            .filter_map(|it| Some((it, it.initializer()?)))
            .collect();
        for (symbol, address) in placed {
            for (variable, _) in held.extract_if(.., |(variable, _)| variable.name() == *symbol) {
                image.addresses.insert(variable.identity(), (*address).into());
            }
        }
        for &(variable, _) in &held {
            let ty = variable.value_type();
            let offset = image.bytes.next_multiple_of(variable.alignment().max(ty.alignment()));
            image.bytes = offset.saturating_add(ty.bytes().max(1));
            if image.bytes > MOST_BYTES {
                return unsupported("a module with more than 64 GiB of variables");
            }
            image.addresses.insert(variable.identity(), Relative { offset, is_in_image: true });
            image.by_name.insert(variable.name(), (offset, ty.bytes()));
        }
        for (variable, initializer) in held {
            let named = |Unsupported(what)| {
                Unsupported(format!("in the variable `{}`, {what}", variable.name()))
            };
            image
                .initialise(initializer, 8 * image.addresses[&variable.identity()].offset, target)
                .map_err(named)?;
        }
        Ok(image)
    }

    fn initialise(&mut self, value: Value, offset: u64, target: Target) -> Lowered<()> {
        match (value.kind(), value.ty().member_count(), value.ty().bits()) {
            (ValueKind::Zero | ValueKind::Undefined, ..) => {}
            (ValueKind::Aggregate | ValueKind::Integer | ValueKind::Float, Some(count), _) => {
                for index in 0..count {
                    if let (Some(element), Some((_, within))) =
                        (value.element(index as u32), value.ty().member(index))
                    {
                        self.initialise(element, offset + within, target)?;
                    }
                }
            }
            (ValueKind::Integer, _, Some(bits)) => {
                let limbs = (offset..).step_by(64).zip(constant::limbs(value, bits));
                self.scalars.extend(
                    limbs.filter(|&(_, limb)| limb != 0).map(|(at, limb)| (at, limb.into())),
                );
            }
            _ => self
                .scalars
                .push((offset, constant::scalar(value, target, &|symbol| self.address(symbol))?)),
        }
        Ok(())
    }

    /// The address of a function, a block, or a variable outside shared memory.
    pub fn address(&self, symbol: Value) -> Lowered<Relative> {
        self.addresses.get(&symbol.identity()).copied().ok_or_else(|| {
            Unsupported(match space_of(symbol.ty()) {
                Space::Shared => {
                    format!("the address of the shared variable `{}` is no constant", symbol.name())
                }
                _ => format!("the variable `{}` is declared but not defined", symbol.name()),
            })
        })
    }

    pub fn named(&self, name: &str) -> Option<(u64, u64)> {
        self.by_name.get(name).copied()
    }

    pub fn bytes(&self) -> usize {
        self.bytes.max(1) as usize
    }

    pub fn write(&self, base: u64, memory: &mut [u8]) {
        for &(position, Relative { offset, is_in_image }) in &self.scalars {
            let bits = u128::from(offset.wrapping_add(if is_in_image { base } else { 0 }))
                << (position % 8);
            memory[(position / 8) as usize..]
                .iter_mut()
                .zip(bits.to_le_bytes())
                .for_each(|(byte, new)| *byte |= new);
        }
    }
}
