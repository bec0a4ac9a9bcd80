//! The instructions that end a block.

use super::body::Body;
use super::procedure::{edge, flatten};
use crate::llvm::{Opcode, Value};
use crate::{Lowered, Unsupported};
use wavelift_ir::{Edge, Terminator};
use wavelift_semantics::{Term, Terms};

impl<'a, 'm> Body<'a, 'm> {
    fn edge_to(&self, source: Value<'m>, target: Value<'m>) -> Lowered<Edge> {
        let mut arguments = Terms::new();
        for phi in target.instructions().take_while(|it| it.opcode() == Opcode::Phi) {
            let incoming = phi.incoming(source).expect("the module is verified");
            arguments.extend(flatten(&self.held_like(incoming, phi)?));
        }
        Ok(edge(self.blocks[&target], &arguments))
    }

    /// Takes an edge if a condition holds, and otherwise goes on.
    fn leave_if(&self, condition: Term<'a>, taken: Edge) {
        self.pass(|next| Terminator::Branch(condition.value(), [taken, next]));
    }

    /// Ends a block, if `instruction` is its last.
    pub fn transfer(&self, block: Value<'m>, instruction: Value<'m>) -> Lowered<()> {
        let operand = || self.scalar(instruction.operands()[0]);
        let to = |target| self.edge_to(block, target);
        let terminator = match instruction.opcode() {
            Opcode::Ret => {
                let result = instruction
                    .operands()
                    .first()
                    .map_or(Ok(Vec::new()), |&value| self.get(value))?;
                Terminator::Goto(edge(self.after, &flatten(&result)))
            }
            Opcode::Br => match block.successors()[..] {
                [yes, no] => Terminator::Branch(operand()?.parts[0].value(), [to(yes)?, to(no)?]),
                ref only => Terminator::Goto(to(only[0])?),
            },
            // Nothing throws, and no assembly that runs here jumps.
            Opcode::Invoke | Opcode::CallBr => Terminator::Goto(to(block.successors()[0])?),
            Opcode::Switch => {
                let (chosen, targets) = (operand()?, block.successors());
                let mut cases: Vec<(Value, Term)> = Vec::new();
                for (number, &target) in (0..).zip(&targets).skip(1) {
                    let is_case = chosen.equals(&self.scalar(instruction.case(number))?);
                    match cases.last_mut() {
                        Some((same, earlier)) if *same == target => *earlier = *earlier | is_case,
                        _ => cases.push((target, is_case)),
                    }
                }
                for (target, is_case) in cases {
                    self.leave_if(is_case, to(target)?);
                }
                Terminator::Goto(to(targets[0])?)
            }
            Opcode::IndirectBr => {
                let chosen = operand()?;
                for target in block.successors() {
                    let address = self.kernel.program.image.address(target)?.offset;
                    self.leave_if(chosen.equals(&chosen.like(address)), to(target)?);
                }
                return Err(Unsupported(
                    "the address that is branched to is none of the listed blocks".into(),
                ));
            }
            _ => return Ok(()),
        };
        self.out.builder().terminate(terminator);
        Ok(())
    }
}
