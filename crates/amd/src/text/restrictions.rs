//! Combinations that have an encoding but that the hardware does not support.

use crate::encoding::{
    Field, Format, Instruction, OperandKind, Place, ScalarRegister, Select, Type,
};

/// Why the assembler should refuse an instruction, if it should.
pub(super) fn violation(instruction: &Instruction) -> Option<&'static str> {
    let (name, row) = (instruction.name(), instruction.row());
    for spec in &row.operands {
        let place = instruction.resolve(spec).place;
        let is_data = instruction.format() == Format::Smem && spec.field == Field::Sdst;
        return Some(match place {
            Place::Scalar(register) if is_data && register >= ScalarRegister::M0 => {
                "scalar memory cannot move M0 or EXEC"
            }
            Place::LdsDirect if name.contains("rev_") && row.operands.len() > 2 => {
                "an instruction with reversed operands cannot read lds_direct"
            }
            Place::LdsDirect if name.starts_with("v_movrels") => "only a register can be indexed",
            Place::Vccz | Place::Execz | Place::Scc
                if spec.kind == OperandKind::ScalarRegisters && spec.ty == Type::B64 =>
            {
                "this operand must be a pair of registers"
            }
            Place::Literal(_) if name == "s_cbranch_g_fork" => "a fork takes no literal",
            _ => continue,
        });
    }
    if instruction.flag(Field::Lds) && instruction.flag(Field::Tfe) {
        return Some("lds and tfe cannot be used together");
    }
    let writes_part = instruction.sdwa().is_some_and(|sdwa| sdwa.destination != Select::Dword);
    (writes_part && name.starts_with("v_mac_")).then_some("an accumulator takes only dst_sel:DWORD")
}
