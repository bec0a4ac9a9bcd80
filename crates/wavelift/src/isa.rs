//! `wavelift isa`: the reference page of an instruction, or the list of all.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use wavelift_device::text::{EncodingDescription, InstructionSet, ReferencePage};

/// Show an instruction's meaning, operands and bits
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wavelift isa v_addc_u32")]
pub struct Isa {
    /// The instruction [default: list all]
    mnemonic: Option<String>,
    /// The target [default: gfx803]
    #[arg(long)]
    arch: Option<String>,
    /// Print JSON: one object, or a list of them
    #[arg(long)]
    json: bool,
}

impl Isa {
    /// Prints the page or the list.
    pub fn perform(self) -> Result<ExitCode> {
        let instructions = InstructionSet::of(self.arch.as_deref())?;
        let mut out = BufWriter::new(io::stdout().lock());
        match (&self.mnemonic, self.json) {
            (Some(name), false) => write!(out, "{}", page(&instructions, name)?),
            (Some(name), true) => writeln!(out, "{:#}", page_json(page(&instructions, name)?)),
            (None, false) => instructions
                .pages()
                .try_for_each(|page| writeln!(out, "{}: {}", page.name, page.meaning)),
            (None, true) => {
                writeln!(out, "{:#}", Value::from_iter(instructions.pages().map(page_json)))
            }
        }?;
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }
}

fn page(instructions: &InstructionSet, name: &str) -> Result<ReferencePage> {
    instructions.page(name).map_err(|near| match near[..] {
        [] => anyhow!("there is no instruction `{name}`; `wavelift isa` lists all"),
        _ => anyhow!("there is no instruction `{name}`; the nearest are {}", near.join(", ")),
    })
}

fn page_json(page: ReferencePage) -> Value {
    let operands = page.operands.iter().map(|operand| {
        json!({
            "name": operand.letter,
            "field": operand.field,
            "type": operand.ty,
            "meaning": operand.kind,
        })
    });
    json!({
        "name": page.name,
        "meaning": page.meaning,
        "operands": Value::from_iter(operands),
        "encodings": Value::from_iter(page.encodings.iter().map(encoding_json)),
    })
}

fn encoding_json(encoding: &EncodingDescription) -> Value {
    let fields = encoding.fields.iter().map(|field| {
        json!({ "name": field.name, "high": field.high, "low": field.low, "meaning": field.meaning })
    });
    json!({
        "format": encoding.format,
        "opcode": encoding.opcode,
        "example": encoding.example.to_string(),
        "fields": Value::from_iter(fields),
    })
}
