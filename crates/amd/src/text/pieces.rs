//! Divides a code section into instructions and the bytes between them.

use crate::Generation;
use crate::encoding::Instruction;
use crate::loader::{Descriptor, Symbol, SymbolKind};

/// A stretch of a code section.
#[derive(Clone, Copy, Debug)]
pub(super) enum Piece<'a> {
    Instruction(Instruction),
    /// A word, or a last few bytes, that do not decode.
    Unknown(&'a [u8]),
    /// Zero padding, a variable or a kernel's header.
    Data(&'a [u8]),
}

/// Each piece of the code at `address`, with its own address. Decoding starts afresh at each symbol.
pub(super) fn pieces<'a>(
    generation: Generation,
    mut address: u64,
    mut code: &'a [u8],
    symbols: &'a [Symbol],
) -> impl Iterator<Item = (u64, Piece<'a>)> {
    let mut symbols = &symbols[symbols.partition_point(|symbol| symbol.address < address)..];
    std::iter::from_fn(move || {
        let mut data_size = 0;
        while let Some((symbol, later)) = symbols.split_first()
            && symbol.address <= address
        {
            data_size = data_size.max(match symbol.kind {
                SymbolKind::Object => symbol.size as usize,
                SymbolKind::KernelHeader => Descriptor::HEADER_SIZE,
                SymbolKind::Function | SymbolKind::Label => 0,
            });
            symbols = later;
        }
        let until_symbol = symbols.first().map(|symbol| (symbol.address - address) as usize);
        let run = &code[..until_symbol.unwrap_or(usize::MAX).min(code.len())];
        // One zero word is an instruction; two are padding.
        if run.starts_with(&[0; 8]) {
            data_size = data_size.max(run.iter().take_while(|&&byte| byte == 0).count() & !3);
        }
        let (piece, size) = match (data_size.min(run.len()), run.len().min(4)) {
            (_, 0) => return None,
            (0, word) => match Instruction::decode(generation, run) {
                Ok(instruction) => (Piece::Instruction(instruction), instruction.size()),
                Err(_) => (Piece::Unknown(&run[..word]), word),
            },
            (size, _) => (Piece::Data(&run[..size]), size),
        };
        code = &code[size..];
        address += size as u64;
        Some((address - size as u64, piece))
    })
}
