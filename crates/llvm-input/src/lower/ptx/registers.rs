//! The registers of one template: its operands, and those that it declares.

use rustc_hash::FxHashMap;
use wavelift_semantics::{Emitter, Term};

use super::opcode::Type;
use crate::lower::Held;
use crate::lower::integer::Int;
use crate::{Lowered, unsupported};

#[derive(Clone, Copy)]
struct Register<'a> {
    width: u32,
    /// A boolean, or bits that are extended with zeros.
    value: Term<'a>,
}

pub struct Registers<'a> {
    out: &'a Emitter,
    /// The innermost last. The first has the operands, as `$0` and on.
    scopes: Vec<FxHashMap<String, Register<'a>>>,
}

impl<'a> Registers<'a> {
    /// Numbers the outputs and then the inputs. An input whose constraint is a number is also the
    /// first value of that output.
    pub fn bind(
        out: &'a Emitter,
        constraints: &str,
        output_widths: &[u32],
        arguments: &[Int<'a>],
    ) -> Lowered<Self> {
        let is_input = |it: &&str| !it.is_empty() && !it.starts_with(['=', '~', '!']);
        let inputs: Vec<_> = constraints.split(',').filter(is_input).collect();
        let mut widths = output_widths.iter().chain(arguments.iter().map(|it| &it.bits));
        if constraints.contains('*') || inputs.len() != arguments.len() || widths.any(|&it| it > 64)
        {
            return unsupported(format!("inline PTX with the constraints `{constraints}`"));
        }
        let mut operands: Vec<_> = output_widths.iter().map(|&width| zero(out, width)).collect();
        for (constraint, argument) in inputs.into_iter().zip(arguments) {
            let (width, value) = (argument.bits, argument.parts[0]);
            if let Some(tied) = constraint.parse().ok().and_then(|at: usize| operands.get_mut(at)) {
                *tied = Register { width, value };
            }
            operands.push(Register { width, value });
        }
        let named = operands.into_iter().enumerate().map(|(at, it)| (format!("${at}"), it));
        Ok(Self { out, scopes: vec![named.collect(), FxHashMap::default()] })
    }

    pub fn outputs(&self, count: usize) -> Held<'a> {
        let outputs = (0..count).map(|index| self.scopes[0][&format!("${index}")]);
        outputs.map(|it| Int::from(it.value).resize(it.width, false)).collect()
    }

    pub fn open_scope(&mut self) {
        self.scopes.push(FxHashMap::default());
    }

    pub fn close_scope(&mut self) {
        self.scopes.truncate((self.scopes.len() - 1).max(2));
    }

    pub fn declare(&mut self, ty: &str, names: Vec<String>) -> Lowered<()> {
        let Some(Type { bits, .. }) = Type::named(ty) else {
            return unsupported(format!("a PTX register of type `.{ty}`"));
        };
        let (register, innermost) = (zero(self.out, bits), self.scopes.len() - 1);
        self.scopes[innermost].extend(names.into_iter().map(|name| (name, register)));
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<Term<'a>> {
        Some(self.scopes.iter().rev().find_map(|scope| scope.get(name))?.value)
    }

    /// Sets a register, where the guard holds. A narrower value is extended as its sign says.
    pub fn set(&mut self, name: &str, value: Term<'a>, guard: Option<Term<'a>>) -> Option<()> {
        if name == "_" {
            return Some(());
        }
        let register = self.scopes.iter_mut().rev().find_map(|scope| scope.get_mut(name))?;
        let value = match (register.width, value.ty().bits()) {
            (1, 1) => value,
            (1, _) | (_, 1) => return None,
            (width, _) => Type::unsigned(width).fit(value),
        };
        register.value = guard.map_or(value, |guard| guard.select(value, register.value));
        Some(())
    }
}

fn zero(out: &Emitter, width: u32) -> Register<'_> {
    let value = if width == 1 { out.bool(false) } else { Type::unsigned(width).fit(out.word(0)) };
    Register { width, value }
}
