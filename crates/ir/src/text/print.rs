//! Prints a function as text.

use super::spelling::Constant;
use crate::{Block, Edge, Function, Instruction, Named, Terminator, Value};
use std::fmt::{self, Display, Formatter};

impl Display for Block {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "b{}", self.index())
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "%{}", self.index())
    }
}

fn list<T>(items: &[T], text: impl Fn(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(", ")
}

fn in_brackets(list: String) -> String {
    if list.is_empty() { list } else { format!("({list})") }
}

impl Function {
    /// A value as an operand: its name, or the constant that it is.
    pub fn operand_text(&self, value: Value) -> String {
        match self.as_constant(value) {
            Some(bits) => Constant(self.type_of(value), bits).to_string(),
            None => value.to_string(),
        }
    }

    /// An instruction as one line, without its address.
    pub fn instruction_text(&self, instruction: &Instruction) -> String {
        let Instruction { operation, operands, results, .. } = instruction;
        let results = list(results, |&result| self.definition_text(result));
        let equals = if results.is_empty() { "" } else { " = " };
        let operands = list(operands, |&operand| self.operand_text(operand));
        format!("{results}{equals}{operation} {operands}").trim_end().to_owned()
    }

    /// Brackets around the type mark a per-lane value.
    fn definition_text(&self, value: Value) -> String {
        let ty = self.type_of(value).name();
        if self.is_per_lane(value) { format!("{value}: [{ty}]") } else { format!("{value}: {ty}") }
    }

    fn terminator_text(&self, terminator: &Terminator) -> String {
        let edges = list(terminator.edges(), |Edge { target, arguments }| {
            let arguments = list(arguments, |&argument| self.operand_text(argument));
            format!("{target}{}", in_brackets(arguments))
        });
        let operand = terminator.operand().map(|value| self.operand_text(value));
        let operand = operand.unwrap_or_default();
        match terminator {
            Terminator::Goto(_) => format!("goto {edges}"),
            Terminator::Branch(..) => format!("branch {operand}, {edges}"),
            Terminator::Barrier(_) => format!("barrier {edges}"),
            Terminator::Yield(_) => format!("yield {edges}"),
            Terminator::Jump(_) => format!("jump {operand}"),
            Terminator::End => "end".to_owned(),
            Terminator::Stop(_, reason) => {
                let reason = reason.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
                format!("stop {operand}, \"{reason}\"")
            }
        }
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "wave {}", self.wave_size())?;
        // An address holds until the next one, so only a change is printed.
        let mut last_address = 0;
        let mut line = |f: &mut Formatter, text: String, address: u64| {
            if std::mem::replace(&mut last_address, address) == address {
                writeln!(f, "    {text}")
            } else {
                writeln!(f, "    {text} @{address:#x}")
            }
        };
        for block in self.blocks() {
            let data = &self[block];
            let parameters = list(&data.parameters, |&value| self.definition_text(value));
            write!(f, "{block}{}:", in_brackets(parameters))?;
            if data.steps != 0 {
                write!(f, " steps {}", data.steps)?;
            }
            writeln!(f)?;
            for instruction in &data.instructions {
                line(f, self.instruction_text(instruction), instruction.address)?;
            }
            line(f, self.terminator_text(&data.terminator), data.terminator_address)?;
        }
        Ok(())
    }
}
