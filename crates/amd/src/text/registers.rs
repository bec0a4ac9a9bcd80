//! The names of registers.

use super::cursor::{Cursor, Parsed};
use super::expression::Scope;
use super::print::push_decimal;
use crate::encoding::{Place, ScalarRegister};

/// The 64-bit special registers. Each half has a name too, with `_lo` or `_hi`.
const PAIRS: [(&str, ScalarRegister); 6] = [
    ("vcc", ScalarRegister::VCC_LO),
    ("exec", ScalarRegister::EXEC_LO),
    ("flat_scratch", ScalarRegister::FLAT_SCRATCH_LO),
    ("xnack_mask", ScalarRegister::XNACK_MASK_LO),
    ("tba", ScalarRegister::TBA_LO),
    ("tma", ScalarRegister::TMA_LO),
];

/// Values that are read like registers. Each name may have `src_` before it.
const STATUSES: [(&str, Place); 4] = [
    ("vccz", Place::Vccz),
    ("execz", Place::Execz),
    ("scc", Place::Scc),
    ("lds_direct", Place::LdsDirect),
];

/// The name of one scalar register, such as `s4` or `vcc_hi`.
pub fn scalar_register_name(register: ScalarRegister) -> String {
    let mut name = String::new();
    push_registers(&mut name, Place::Scalar(register), 1);
    name
}

/// Writes the name of `dwords` registers, or of a status such as SCC.
pub(super) fn push_registers(out: &mut String, place: Place, dwords: u8) {
    let (prefix, first) = match place {
        Place::Vector(first) => ("v", first),
        Place::Scalar(ScalarRegister(first @ ..ScalarRegister::SGPR_COUNT)) => ("s", first),
        Place::Scalar(ScalarRegister::M0) => return out.push_str("m0"),
        Place::Scalar(ScalarRegister(number)) => {
            match PAIRS.iter().find(|(_, low)| low.0 == number & !1) {
                Some((name, _)) if dwords > 1 => return out.push_str(name),
                Some((name, _)) => {
                    return out.extend([name, ["_lo", "_hi"][usize::from(number & 1)]]);
                }
                None => ("ttmp", number - ScalarRegister::TTMP0.0),
            }
        }
        _ => {
            let status = STATUSES.iter().find(|(_, known)| *known == place);
            return out.extend(status.map_or(["off", ""], |(name, _)| ["src_", name]));
        }
    };
    out.push_str(prefix);
    if dwords > 1 {
        out.push('[');
        push_decimal(out, first.into());
        out.push(':');
        push_decimal(out, u32::from(first) + u32::from(dwords) - 1);
        out.push(']');
    } else {
        push_decimal(out, first.into());
    }
}

impl Cursor<'_> {
    /// Takes registers if they are next: the first, and how many. A status has no count.
    pub(super) fn registers(&mut self, scope: &dyn Scope) -> Parsed<Option<(Place, Option<u8>)>> {
        if !self.eat("[") {
            return self.register_range(scope);
        }
        let start = *self;
        let (first, _) = self.register_range(scope)?.ok_or_else(|| start.expected("a register"))?;
        let mut count = 1;
        while self.eat(",") {
            let start = *self;
            let next = self.register_range(scope)?.filter(|(_, count)| *count == Some(1));
            let wanted = first.selector().map(|first| first + u32::from(count));
            if count == 16 || next.and_then(|(next, _)| next.selector()) != wanted {
                return Err(start.error("the registers of a list must follow each other"));
            }
            count += 1;
        }
        self.expect("]").map(|()| Some((first, Some(count))))
    }

    fn register_range(&mut self, scope: &dyn Scope) -> Parsed<Option<(Place, Option<u8>)>> {
        let (start, word) = (*self, self.peek_word());
        let prefix = word.trim_end_matches(|character: char| character.is_ascii_digit());
        let (base, size) = match prefix {
            "v" => (256, 256),
            "s" => (0, ScalarRegister::SGPR_COUNT.into()),
            "ttmp" => (ScalarRegister::TTMP0.0.into(), 12),
            _ => return Ok(special(word).inspect(|_| self.advance(word.len()))),
        };
        let (first, last) = if self.eat_pair(prefix, "[") {
            let first = self.constant(scope)?;
            let last = if self.eat(":") { self.constant(scope)? } else { first };
            self.expect("]")?;
            (first, last)
        } else if prefix == word {
            return Ok(None);
        } else {
            let number = self.word()[prefix.len()..].parse().unwrap_or(i64::MAX);
            (number, number)
        };
        if first < 0 || last >= size {
            let last = size - 1;
            return Err(start.error(format!("the registers are {prefix}0 to {prefix}{last}")));
        }
        if last < first || last - first >= 16 {
            return Err(start.error("a range has 1 to 16 registers, the lowest first"));
        }
        Ok(Some((Place::from_selector(base + first as u32, 0), Some((last - first + 1) as u8))))
    }
}

fn special(word: &str) -> Option<(Place, Option<u8>)> {
    if word == "m0" {
        return Some((Place::Scalar(ScalarRegister::M0), Some(1)));
    }
    let pair = PAIRS.iter().find_map(|(name, low)| {
        let (half, count) = match word.strip_prefix(name)? {
            "" => (0, 2),
            "_lo" => (0, 1),
            "_hi" => (1, 1),
            _ => return None,
        };
        Some((Place::Scalar(ScalarRegister(low.0 + half)), Some(count)))
    });
    let word = word.strip_prefix("src_").unwrap_or(word);
    pair.or_else(|| {
        STATUSES.iter().find(|(name, _)| *name == word).map(|&(_, place)| (place, None))
    })
}
