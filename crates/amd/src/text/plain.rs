//! Disassembly that is only instructions, one a line.

use std::io::{self, Write};

use super::listing::{ListingError, push_words};
use super::pieces::{Piece, pieces};
use super::print::push_instruction;
use crate::Target;
use crate::loader::{CodeObject, Symbol, SymbolKind};

/// How much text is gathered before it is written.
pub(super) const BUFFER_BYTES: usize = 1 << 16;

/// Writes the instructions of every code section, as `llvm-objdump` spells them.
pub fn write_plain(object: &CodeObject, out: &mut dyn Write) -> Result<(), ListingError> {
    for section in object.sections().iter().filter(|section| section.is_code) {
        write_code(object.target(), section.address, &section.bytes, object.symbols()?, out)?;
    }
    Ok(())
}

/// Writes the instructions in `code`, which is in no container.
pub fn write_raw_plain(target: Target, code: &[u8], out: &mut dyn Write) -> io::Result<()> {
    write_code(target, 0, code, &[], out)
}

fn write_code(
    target: Target,
    address: u64,
    code: &[u8],
    symbols: &[Symbol],
    out: &mut dyn Write,
) -> io::Result<()> {
    let label_at = |address: u64| {
        let later = &symbols[symbols.partition_point(|symbol| symbol.address < address)..];
        let mut here = later.iter().take_while(|symbol| symbol.address == address);
        here.find(|symbol| symbol.kind == SymbolKind::Label).map(|symbol| symbol.name.as_str())
    };
    let mut text = String::new();
    for (address, piece) in pieces(target.generation(), address, code, symbols) {
        match piece {
            Piece::Instruction(instruction) => {
                let label = instruction.branch_target(address).and_then(label_at);
                push_instruction(&mut text, &instruction, label);
            }
            Piece::Unknown(bytes) => push_words(&mut text, bytes),
            Piece::Data(_) => continue,
        }
        text.push('\n');
        if text.len() >= BUFFER_BYTES {
            out.write_all(text.as_bytes())?;
            text.clear();
        }
    }
    out.write_all(text.as_bytes())
}
