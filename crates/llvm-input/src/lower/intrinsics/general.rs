//! The intrinsics for memory, the stack, and hints to the optimiser.

use super::{Answer, Call};
use crate::layout::{leaves, space_of};
use crate::lower::body::Body;
use crate::lower::integer::Int;
use crate::{Unsupported, unsupported};
use wavelift_ir::{Operation, Ordering, Space};

impl<'a, 'm> Body<'a, 'm> {
    pub(super) fn general(&self, call: &Call<'m, '_>) -> Answer<'a> {
        let (arguments, ty) = (&call.arguments, call.instruction.ty());
        let pointer = |index: usize| self.pointer(arguments[index]);
        let length = || Ok(self.scalar(arguments[2])?.resize(64, false).unsigned());
        let zeros = || {
            Ok(leaves(ty)?
                .iter()
                .map(|leaf| Int::constant(self.out, leaf.bits, &[]))
                .collect::<Vec<_>>())
        };
        match call.name[..] {
            [
                "lifetime" | "dbg" | "assume" | "donothing" | "sideeffect" | "invariant"
                | "prefetch" | "va_end" | "pseudoprobe",
                ..,
            ]
            | ["var", "annotation", ..]
            | ["fake", "use"]
            | ["is", "constant", ..]
            | ["experimental", "noalias", ..] => {}
            ["expect" | "annotation" | "launder" | "strip" | "ssa" | "arithmetic", ..]
            | ["ptr", "annotation", ..] => {
                return self.get(arguments[0]).map(Some);
            }
            ["objectsize", ..] if arguments[1].as_number() == Some(0) => {
                return Ok(Some(vec![zeros()?[0].not()]));
            }
            ["objectsize", ..] => {}
            ["trap" | "debugtrap" | "ubsantrap"] => {
                return Err(Unsupported("the thread trapped".into()));
            }
            ["readcyclecounter" | "readsteadycounter"] => {
                return Ok(Some(vec![self.out.value(Operation::Clock, &[]).into()]));
            }
            ["ptrmask", ..] => {
                return self
                    .map(arguments, |it| {
                        Ok(it[0].zip(&it[1].resize(it[0].bits, true), |a, b| a & b))
                    })
                    .map(Some);
            }

            ["memcpy" | "memmove", ..] => self.copy(pointer(0)?, pointer(1)?, length()?),
            ["memset", ..] => self.fill(pointer(0)?, self.word(arguments[1])?, length()?),
            ["stacksave", ..] => {
                let bits = ty.bits().unwrap_or(64);
                return Ok(Some(vec![self.cast_space(
                    &self.stack_top().into(),
                    Space::Private,
                    space_of(ty),
                    bits,
                )]));
            }
            ["stackrestore", ..] => self.set_stack_top(self.word(arguments[0])?),
            ["va_start", ..] => {
                let Some(rest) = &self.rest else {
                    return unsupported("`va_start` in a function that is not variadic");
                };
                self.store_words(pointer(0)?, 8, &rest.words(), Ordering::Plain);
            }
            ["va_copy", ..] => self.store_words(
                pointer(0)?,
                8,
                &self.load_words(pointer(1)?, 8, Ordering::Plain),
                Ordering::Plain,
            ),
            _ => return Ok(None),
        }
        zeros().map(Some)
    }
}
