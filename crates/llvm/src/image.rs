//! Loads an object file that refers to nothing outside itself.

use crate::Error;
use crate::abi::Entry;
use memmap2::{Mmap, MmapMut};
use object::elf::{R_X86_64_PC32, R_X86_64_PLT32};
use object::{
    File, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SectionKind,
};
use rustc_hash::FxHashMap;

/// Code and its constants, in executable memory.
pub(crate) struct Image {
    memory: Mmap,
    entry: usize,
}

fn failure(reason: impl ToString) -> Error {
    Error::Load(reason.to_string())
}

impl Image {
    /// Loads `bytes`, whose function `entry` must have the signature [`Entry`].
    pub fn load(bytes: &[u8], entry: &str) -> Result<Self, Error> {
        use SectionKind::{ReadOnlyData, Text};
        let file = File::parse(bytes).map_err(failure)?;
        let sections = || file.sections().filter(|s| matches!(s.kind(), Text | ReadOnlyData));
        let (mut starts, mut size) = (FxHashMap::default(), 0_usize);
        for section in sections() {
            let start = size.next_multiple_of(section.align().max(1) as usize);
            starts.insert(section.index(), start);
            size = start + section.size() as usize;
        }
        let locate = |symbol: object::Symbol| {
            let start = symbol.section_index().and_then(|section| starts.get(&section));
            let outside = || failure(format!("it needs `{}`", symbol.name().unwrap_or_default()));
            Ok(start.ok_or_else(outside)? + symbol.address() as usize)
        };

        let mut memory = MmapMut::map_anon(size).map_err(failure)?;
        for section in sections() {
            let (start, data) = (starts[&section.index()], section.data().map_err(failure)?);
            memory[start..][..data.len()].copy_from_slice(data);
            for (offset, relocation) in section.relocations() {
                let (
                    RelocationFlags::Elf { r_type: R_X86_64_PC32 | R_X86_64_PLT32 },
                    RelocationTarget::Symbol(symbol),
                ) = (relocation.flags(), relocation.target())
                else {
                    return Err(failure(format!("it has the relocation {relocation:?}")));
                };
                let target = locate(file.symbol_by_index(symbol).map_err(failure)?)?;
                let place = start + offset as usize;
                let distance = target as i64 + relocation.addend() - place as i64;
                memory[place..][..4].copy_from_slice(&(distance as i32).to_le_bytes());
            }
        }
        let entry = locate(file.symbol_by_name(entry).ok_or_else(|| failure("it has no entry"))?)?;
        Ok(Self { memory: memory.make_exec().map_err(failure)?, entry })
    }

    /// The function, which may be called only while the image lives.
    #[inline]
    pub fn entry(&self) -> Entry {
        // SAFETY: `load` was given a function of this signature.
        unsafe { std::mem::transmute(self.memory.as_ptr().add(self.entry)) }
    }
}
