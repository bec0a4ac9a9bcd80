//! Float operations, exact in the modes that programs use. The engine does the other modes.

use super::Emitter;
use super::denormals::{self, Denormals};
use super::values::element;
use super::writer::{Element, I1, Odds, Term, Ty};
use wavelift_ir::float::Format;
use wavelift_ir::{FloatCondition, Instruction, Operation, Pure, Rounding, Value};

/// Whether the host has AVX2, and the fused and half-precision instructions that came with it.
pub(super) fn host_has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("f16c");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

fn format_of(ty: Ty) -> Format {
    if ty.bits() == 64 { Format::Double } else { Format::Single }
}

/// The bits of a number in the format of `ty`.
fn bits_of(ty: Ty, number: f64) -> u64 {
    if ty.bits() == 64 { number.to_bits() } else { (number as f32).to_bits().into() }
}

impl Emitter<'_> {
    /// An operation that takes a mode, or `None` to leave it to the engine.
    pub(super) fn rounding(
        &self,
        pure: Pure,
        instruction: &Instruction,
        terms: Vec<Term>,
    ) -> Option<Term> {
        use Pure::*;
        // On older hosts these would be calls to a maths library.
        if matches!(pure, FusedMultiplyAdd | RoundToWhole(_) | FromHalf | ToHalf)
            && !host_has_avx2()
        {
            return None;
        }
        let operands = || instruction.operands.iter().copied().zip(terms.iter().copied());
        let flushed =
            || operands().map(|(value, term)| self.flushed(value, term)).collect::<Vec<_>>();
        Some(match (denormals::needs(&self.plan.function, instruction)?, self.flushes_denormals) {
            (Denormals::Keep, _) if denormals::is_on_bits(pure) => self.on_host(pure, &terms),
            (Denormals::Flush, _) if denormals::is_on_bits(pure) => self.on_host(pure, &flushed()),
            (Denormals::Either, _) | (Denormals::Keep, false) => self.on_host(pure, &terms),
            (Denormals::Keep, true) => {
                let engine = || vec![self.assist(instruction, self.site(instruction))[0].main];
                let host = || vec![self.on_host(pure, &terms)];
                self.choose(
                    self.nears_denormals(pure, instruction, &terms),
                    Odds::Unlikely,
                    engine,
                    host,
                )[0]
            }

            (Denormals::Flush, true) => self.flushing_on_host(pure, operands()),
            (Denormals::Flush, false) => self.flushing_in_software(pure, &flushed()),
        })
    }

    /// The host's own operation, to nearest.
    fn on_host(&self, pure: Pure, operands: &[Term]) -> Term {
        use Pure::*;
        let (a, b) = (operands[0], operands[operands.len().min(2) - 1]);
        let extreme = |predicate| {
            let (x, y) = (self.to_bits(a), self.to_bits(b));
            let spread = |condition| self.cast("sext", condition, x.ty.element);
            // As integers, two negative floats are in the reverse order.
            let is_better =
                self.binary("xor", spread(self.compare(predicate, x, y)), self.binary("and", x, y));
            let is_better = self.binary("and", is_better, spread(self.compare("ord", a, a)));
            let is_chosen = self.binary("or", is_better, spread(self.compare("uno", b, b)));
            self.select_bits(self.compare("slt", is_chosen, 0), a, b)
        };
        match pure {
            Flush => a,
            FloatAdd => self.binary("fadd", a, b),
            FloatSubtract => self.binary("fsub", a, b),
            FloatMultiply => self.binary("fmul", a, b),
            FloatDivide => self.binary("fdiv", a, b),
            FusedMultiplyAdd => self.intrinsic("fma", operands),
            SquareRoot => self.intrinsic("sqrt", operands),
            FloatMinimum => extreme("slt"),
            FloatMaximum => extreme("sgt"),
            RoundToWhole(Rounding::NearestEven) => self.intrinsic("roundeven", operands),
            RoundToWhole(Rounding::Up) => self.intrinsic("ceil", operands),
            RoundToWhole(Rounding::Down) => self.intrinsic("floor", operands),
            RoundToWhole(Rounding::TowardZero) => self.intrinsic("trunc", operands),
            FloatCompare(condition) => self.mask(self.compare(predicate(condition), a, b)),
            FromSigned(to) => self.cast("sitofp", a, element(to)),
            FromUnsigned(to) => self.cast("uitofp", a, element(to)),
            Resize if a.ty.bits() == 32 => self.cast("fpext", a, Element::Float(64)),
            Resize => self.cast("fptrunc", a, Element::Float(32)),
            FromHalf => self.cast("fpext", self.to_float(self.resize(a, 16)), Element::Float(32)),
            ToHalf => {
                let half =
                    self.resize(self.to_bits(self.cast("fptrunc", a, Element::Float(16))), 32);
                self.select(self.compare("uno", a, a), Format::Half.nan(), half)
            }
            _ => unreachable!("{pure:?} takes no mode"),
        }
    }

    /// An operation on flushed operands, with its result flushed, on a host that keeps denormals.
    fn flushing_in_software(&self, pure: Pure, operands: &[Term]) -> Term {
        use Pure::*;
        let result = self.on_host(pure, operands);
        let doubled_operands: &[usize] = match pure {
            // A tiny sum is exact.
            FloatAdd | FloatSubtract => return self.zero_below(result, result, 1),
            FusedMultiplyAdd => &[0, 2],
            FloatMultiply | FloatDivide => &[0],
            Resize if result.ty.bits() == 32 => &[0],
            _ => return result,
        };
        // A tiny result may round up to the least normal number. Twice the result shows whether it
        // was tiny, since that has all its bits.
        let mut doubled = operands.to_vec();
        doubled_operands
            .iter()
            .for_each(|&at| doubled[at] = self.binary("fadd", doubled[at], doubled[at]));
        self.zero_below(result, self.on_host(pure, &doubled), 2)
    }

    fn magnitude(&self, float: Term) -> Term {
        self.binary("and", self.to_bits(float), format_of(float.ty).sign() - 1)
    }

    /// `float`, or a zero of its sign where `measure` is below this many least normal numbers.
    fn zero_below(&self, float: Term, measure: Term, multiple: u64) -> Term {
        let format = format_of(float.ty);
        let is_large =
            self.compare("sgt", self.magnitude(measure), multiple * format.least_normal() - 1);
        let kept = self.cast("sext", is_large, Element::Int(float.ty.bits()));
        self.to_float(self.binary(
            "and",
            self.to_bits(float),
            self.binary("or", kept, format.sign()),
        ))
    }

    fn flushed(&self, value: Value, term: Term) -> Term {
        match denormals::is_flushed(&self.plan.function, &self.definitions, value) {
            true => term,
            false => self.zero_below(term, term, 1),
        }
    }

    /// An operation that the host's flag makes flush.
    ///
    /// LLVM would drop it, and so its flushing, on finding that an operand is a zero or a one, or that
    /// a later conversion undoes it. So it is not shown what might tell it that.
    fn flushing_on_host(&self, pure: Pure, operands: impl Iterator<Item = (Value, Term)>) -> Term {
        let hide_if =
            |hides, term| if hides { self.intrinsic("arithmetic.fence", &[term]) } else { term };
        let operands = operands.map(|(value, term)| hide_if(self.may_prove_neutral(value), term));
        hide_if(pure == Pure::Resize, self.on_host(pure, &operands.collect::<Vec<_>>()))
    }

    /// Whether LLVM may find that a float is a zero or a one, which it can where the passes could not.
    fn may_prove_neutral(&self, value: Value) -> bool {
        let (function, definition) = (&self.plan.function, self.definitions[value.index()]);
        if let Some(bits) = function.as_constant(value) {
            let ty = Ty::int(function.type_of(value).bits());
            return [0, bits_of(ty, 1.0)].contains(&(bits & !format_of(ty).sign()));
        }
        definition.is_none_or(|made| match made.operation {
            Operation::Load { access, .. } => access.space.may_be_private(),
            Operation::Pure(Pure::FromBits | Pure::Negate | Pure::Absolute) => {
                self.may_prove_neutral(made.operands[0])
            }
            // Its own operands are hidden.
            Operation::Pure(pure) if !denormals::is_on_bits(pure) => {
                denormals::needs(function, made) != Some(Denormals::Flush)
            }
            _ => true,
        })
    }

    /// Whether a denormal may take part in an operation in any lane, as operand or as result.
    fn nears_denormals(&self, pure: Pure, instruction: &Instruction, operands: &[Term]) -> Term {
        let ty = operands[0].ty;
        // No sum of products of numbers this large has a bit below the least normal number.
        let exponent = match (pure, ty.bits()) {
            (Pure::FusedMultiplyAdd | Pure::FloatMultiply | Pure::FloatDivide, 32) => -39,
            (_, 32) => -102,
            (Pure::Resize, _) => -125,
            _ => -400,
        };
        let least = bits_of(ty, 2_f64.powi(exponent));
        let is_small = |&operand: &Term| {
            self.compare("ult", self.binary("sub", self.magnitude(operand), 1), least)
        };
        let may_be_small = |&(&value, _): &(&Value, _)| match self.plan.function.as_constant(value)
        {
            Some(bits) => (bits & !format_of(ty).sign()).wrapping_sub(1) < least,
            None => !self.definitions[value.index()].is_some_and(|made| match made.operation {
                Operation::Pure(Pure::Resize) => ty.bits() == 64 && exponent < -149,
                Operation::Pure(made) => matches!(
                    made,
                    Pure::FromSigned(_) | Pure::FromUnsigned(_) | Pure::RoundToWhole(_)
                ),
                _ => false,
            }),
        };
        let doubtful = instruction.operands.iter().zip(operands).filter(may_be_small);
        let mut dangers: Vec<_> = doubtful.map(|(_, operand)| is_small(operand)).collect();
        if pure == Pure::FloatDivide {
            let most = bits_of(ty, 2_f64.powi(-exponent));
            dangers.push(self.compare("sgt", self.magnitude(operands[1]), most));
        }
        let danger = dangers.into_iter().reduce(|a, b| self.binary("or", a, b));
        danger.map_or(I1.constant(0), |danger| self.any(self.mask(danger)))
    }

    /// A float's bits, with the one NaN for any.
    pub(super) fn canonical_bits(&self, float: Term) -> Term {
        self.select(
            self.compare("uno", float, float),
            format_of(float.ty).nan(),
            self.to_bits(float),
        )
    }

    /// Converts toward zero and saturates. LLVM's own saturating conversion goes lane by lane.
    pub(super) fn to_integer(&self, float: Term, to: Element, signed: bool) -> Term {
        let ty = float.ty.of(to);
        let limit = 2_f64.powi(ty.bits() as i32 - i32::from(signed));
        let is = |predicate, number| {
            let bits =
                float.ty.of(Element::Int(float.ty.bits())).constant(bits_of(float.ty, number));
            self.compare(predicate, float, self.to_float(bits))
        };
        let highest = u64::MAX >> (64 - ty.bits() + u32::from(signed));
        // The selects replace every lane that the conversion leaves undefined.
        let converted = self.cast(if signed { "fptosi" } else { "fptoui" }, float, to);
        let capped = self.select(is("oge", limit), highest, converted);
        if signed {
            self.select(
                self.compare("uno", float, float),
                0,
                self.select(is("ole", -limit), !highest, capped),
            )
        } else {
            self.select(is("ult", 1.0), 0, capped)
        }
    }
}

fn predicate(condition: FloatCondition) -> &'static str {
    match condition {
        FloatCondition::Equal => "oeq",
        FloatCondition::LessOrGreater => "one",
        FloatCondition::Less => "olt",
        FloatCondition::LessEqual => "ole",
        FloatCondition::Ordered => "ord",
    }
}
