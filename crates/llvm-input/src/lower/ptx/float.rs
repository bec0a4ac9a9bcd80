//! Float arithmetic and conversions.

use wavelift_ir::{self as ir, Pure};
use wavelift_semantics::Term;

use super::Step;
use super::integer::saturate;
use super::opcode::{Kind, Type};
use crate::lower::intrinsics::approximate::approximate;

impl<'a> Step<'_, 'a, '_> {
    /// The first sources as floats. A half becomes a single.
    pub(super) fn floats<const COUNT: usize>(&mut self, ty: Type) -> Option<[Term<'a>; COUNT]> {
        let (out, sources) = (self.emitter(), self.sources(ty)?);
        let mode = out.word(self.opcode.mode(ty).bits());
        Some(sources.map(|bits| match ty.bits {
            16 => out.value(Pure::FromHalf, &[bits, mode]).in_mode(mode),
            _ => bits.as_float(mode),
        }))
    }

    /// Writes a float of any width as one of type `ty`.
    fn set_float(&mut self, value: Term<'a>, ty: Type) -> Option<()> {
        let mode = self.opcode.mode(ty);
        let value = if self.opcode.has("sat") { value.clamp(0.0, 1.0) } else { value };
        let value = if self.opcode.has("ftz") && value.ty().bits() == 32 {
            value.apply(Pure::Flush, &[])
        } else {
            value
        };
        let value = value.in_mode(self.emitter().word(mode.bits()));
        let bits = match ty.bits {
            16 => value.apply(Pure::ToHalf, &[]).unsigned(),
            bits if bits == value.ty().bits() => value.to_bits(),
            _ => value.apply(Pure::Resize, &[]).to_bits(),
        };
        self.set(bits, ty)
    }

    pub(super) fn float_arithmetic(&mut self) -> Option<()> {
        let ty = self.ty().filter(|ty| ty.bits > 16)?;
        let ([a], two, three) = (self.floats(ty)?, self.floats::<2>(ty), self.floats::<3>(ty));
        let b = two.map(|[_, b]| b);
        // What may be approximate is as exact as is cheap.
        let is_approximate = self.opcode.one_of(&["approx", "full"]).is_some();
        let root = |x: Term<'a>| x.apply(Pure::SquareRoot, &[]);
        let result = match self.opcode.name {
            "add" => a + b?,
            "sub" => a - b?,
            "mul" => a * b?,
            "div" => a / b?,
            "fma" | "mad" => a.multiply_add(b?, three?[2]),
            "rcp" => a.like(1.0) / a,
            "sqrt" => root(a),
            "rsqrt" => a.like(1.0) / root(a),
            "abs" => a.abs(),
            "neg" => -a,
            name @ ("min" | "max") => {
                let chosen = if name == "min" { a.min(b?) } else { a.max(b?) };
                if self.opcode.has("NaN") {
                    a.is_ordered_with(b?).select(chosen, f64::NAN)
                } else {
                    chosen
                }
            }
            "copysign" => {
                let ([sign, magnitude], top) = (self.sources(ty)?, 1u64 << (ty.bits - 1));
                return self.set((sign & top) | (magnitude & !top), ty);
            }
            name if is_approximate && ty.bits == 32 => approximate(name, a)?,
            _ => return None,
        };
        self.set_float(result, ty)
    }

    pub(super) fn convert(&mut self) -> Option<()> {
        let &[to, from] = &self.opcode.types[..] else { return None };
        if to == Type::PREDICATE || from == Type::PREDICATE {
            return None;
        }
        if from.is_integer() {
            let value = self.source(0, from)?;
            if to.is_integer() {
                return self
                    .set(if self.opcode.has("sat") { saturate(value, to) } else { value }, to);
            }
            // Every integer that is within a half's range is exact as a single.
            let ty = if to.bits == 64 { ir::Type::F64 } else { ir::Type::F32 };
            let mode = self.emitter().word(self.opcode.mode(to).bits());
            return self.set_float(value.to_float(ty, mode), to);
        }
        let [mut value] = self.floats(from)?;
        if let Some(direction) = self.opcode.direction("i") {
            value = value.round(direction);
        }
        if to.kind == Kind::Float {
            return self.set_float(value, to);
        }
        self.opcode.allow(|it| it == "sat");
        let wide = if to.bits == 64 { ir::Type::I64 } else { ir::Type::I32 };
        let is_signed = to.kind == Kind::Signed;
        let pure = if is_signed { Pure::ToSigned(wide) } else { Pure::ToUnsigned(wide) };
        let mut whole = value.apply(pure, &[]).signed_if(is_signed);
        if to.bits < 32 {
            whole = saturate(whole, to);
        }
        // NaN gives zero, except that it gives only the top bit where either side has 64.
        if from.bits == 64 || to.bits == 64 {
            whole = value.is_ordered_with(value).select(whole, 1u64 << (to.bits - 1));
        }
        self.set(whole, to)
    }
}
