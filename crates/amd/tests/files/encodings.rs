//! Every row of the table, in each of its forms, against LLVM in both directions.

use std::collections::HashSet;

use fastrand::Rng;
use wavelift_amd::assembler::assemble;
use wavelift_amd::encoding::{DecodeError, Field, Form, Format, Instruction, Place, Table};
use wavelift_amd::{Generation, Target, text};

use crate::llvm::{Folder, assert_none};

const SAMPLES_OF_A_FORM: usize = 24;

fn decode(bytes: &[u8]) -> Result<Instruction, DecodeError> {
    Instruction::decode(Generation::Gfx8, bytes)
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The forms that LLVM has: the hardware also takes DPP on compares.
fn forms() -> impl Iterator<Item = &'static Form> {
    let table = Table::of(Generation::Gfx8);
    let all = table.rows().iter().flat_map(|row| table.forms(row));
    all.filter(|form| form.format != Format::VopcDpp)
}

/// An instruction with random values in the fields that mean something.
fn sample(form: &'static Form, random: &mut Rng) -> Instruction {
    const LITERALS: [u32; 8] = [0, 64, 65, 0xffff, 0x3c00, 0x3f80_0000, 0x3ff0_0000, u32::MAX];
    loop {
        let mut blank = Instruction::blank(form);
        let slots = form.format.slots().filter(|slot| slot.field != Field::Opcode);
        for slot in slots.filter(|slot| form.fields.contains(slot.field)) {
            let value = match (slot.field, random.u8(..8)) {
                // A scalar register's number needs fewer bits than a constant offset.
                (Field::Soffset, _) if form.format == Format::Smem => {
                    let is_constant = random.bool();
                    assert!(blank.set_field(Field::Imm, is_constant.into()));
                    random.u32(..if is_constant { 1 << 20 } else { 128 })
                }
                (Field::Imm, _) => continue,
                (Field::Src1, _) if form.row.name == "v_interp_mov_f32" => random.u32(..4),
                (Field::Dmask, ..6) => [1, 3][random.usize(..2)],
                (Field::Tfe | Field::Attr, ..6) => 0,
                (Field::DstSel, ..3) => 6,
                (Field::Src0 | Field::Src1 | Field::Src2, 0) => random.u32(240..256),
                (Field::Src0, 1) => 255,
                (Field::Simm16 | Field::Swizzle, ..4) => random.u32(..) >> random.u8(16..32),
                (Field::Literal, ..4) => LITERALS[random.usize(..LITERALS.len())],
                (_, 2) => random.u32(..) & !3,
                _ => random.u32(..),
            };
            assert!(blank.set_field(slot.field, value & (slot.mask() >> slot.low) as u32));
        }
        let literal = LITERALS.get(random.usize(..12)).copied().unwrap_or(random.u32(..));
        let bytes: Vec<_> = blank.bytes().chain(literal.to_le_bytes()).collect();
        match decode(&bytes) {
            Ok(instruction) if std::ptr::eq(instruction.form(), form) => return instruction,
            _ => {}
        }
    }
}

fn samples() -> Vec<Instruction> {
    let mut random = Rng::with_seed(803);
    let repeated = forms().flat_map(|form| {
        // Operands with a spelling of their own have many cases.
        let is_symbolic =
            form.fields.contains(Field::Simm16) || form.fields.contains(Field::Swizzle);
        std::iter::repeat_n(form, SAMPLES_OF_A_FORM * if is_symbolic { 8 } else { 1 })
    });
    repeated.map(|form| sample(form, &mut random)).collect()
}

/// Whether we assemble this although `llvm-mc` may refuse it.
fn is_allowed_here(instruction: &Instruction) -> bool {
    let is_graphics = matches!(instruction.row().format, Format::Mimg | Format::Exp)
        || instruction.name().starts_with("v_interp");
    // `llvm-objdump` prints these, so they must assemble.
    let has_wide_literal = instruction.operands().any(|operand| {
        operand.ty.bits() == 16 && matches!(operand.place, Place::Literal(0x1_0000..))
    });
    // Older compilers write the first, and other gfx8 chips have the second.
    let text = instruction.to_string();
    is_graphics
        || has_wide_literal
        || text.starts_with("v_readfirstlane_b32 m0")
        || text.starts_with("v_readlane_b32 m0")
        || text.contains("xnack_mask")
}

/// Whether LLVM itself changes the instruction on the way through its text.
fn is_garbled_by_llvm(instruction: &Instruction) -> bool {
    let last = instruction.operands().last().map(|operand| operand.place);
    match instruction.name() {
        // It prints the word 0x3f800000 as 1.0, and then assembles that as zero.
        "s_setreg_imm32_b32" => instruction.to_string().contains('.'),
        // It takes this one 16-bit integer operand for a half float.
        "v_ldexp_f16" => matches!(last, Some(Place::Float(_))),
        // It enables the halves of a compressed export only in pairs.
        "exp" => {
            instruction.flag(Field::Compr)
                && ![0, 3, 12, 15].contains(&instruction.field(Field::Enable))
        }
        _ => false,
    }
}

#[test]
fn every_form_prints_and_assembles_as_in_llvm() {
    let samples: Vec<_> = samples().into_iter().filter(|next| !is_garbled_by_llvm(next)).collect();
    let pieces: Vec<Vec<u8>> = samples.iter().map(|sample| sample.bytes().collect()).collect();
    let lines: Vec<_> = samples.iter().map(Instruction::to_string).collect();
    let folder = Folder::new();
    let expected = folder.disassemble_each(&pieces).into_iter().zip(folder.assemble_each(&lines));
    let (mut differences, mut confirmed) = (Vec::new(), HashSet::new());
    for ((sample, line), (text, bytes)) in samples.iter().zip(&lines).zip(expected) {
        let assembled = assemble(line, None).ok().map(|assembly| assembly.raw());
        let is_invalid = bytes.is_none()
            && (text.contains("/*Invalid")
                || text.starts_with(".long")
                || text.starts_with("image_"));
        if *line != text && !is_invalid {
            differences.push(format!("{sample:?} prints as {line}, not {text}"));
        } else if assembled != bytes && !(bytes.is_none() && is_allowed_here(sample)) {
            differences.push(format!("{line} assembles to {assembled:02x?}, not {bytes:02x?}"));
        } else if bytes.is_some() {
            confirmed.insert((sample.name(), sample.format()));
        }
    }
    let unconfirmed = forms().filter(|form| !confirmed.contains(&(form.row.name, form.format)));
    differences
        .extend(unconfirmed.map(|form| format!("no {:?} {} passed", form.format, form.row.name)));
    assert_none(&differences);
}

#[test]
fn the_table_has_every_opcode_that_llvm_has() {
    let mut pieces = Vec::new();
    for &format in Format::ALL.iter().filter(|format| !matches!(format.suffix(), "_sdwa" | "_dpp"))
    {
        let Some(slot) = format.slot(Field::Opcode) else { continue };
        // LLVM decodes an opcode only with the operands and modifiers that it can have.
        let flags = [Field::Gds, Field::Lds, Field::Dmask, Field::Src0];
        let flags = flags.map(|field| {
            format.slot(field).map_or(0, |slot| match field {
                Field::Src0 => 256 << slot.low & slot.mask(),
                _ => 1 << slot.low,
            })
        });
        for opcode in 0..1u64 << slot.width {
            let bits = u64::from(format.pattern().1) | opcode << slot.low;
            pieces.extend(
                [0, flags.iter().sum()].map(|flags: u64| (bits | flags).to_le_bytes().to_vec()),
            );
        }
    }
    let printed = Folder::new().disassemble_each(&pieces);
    let table = Table::of(Generation::Gfx8);
    let mut seen = vec![false; table.rows().len()];
    for mnemonic in printed.iter().filter_map(|line| line.split(' ').next()) {
        if mnemonic != ".long" {
            seen[table.row_and_suffix(mnemonic).expect(mnemonic).0.index] = true;
        }
    }
    let unseen: Vec<_> =
        table.rows().iter().filter(|row| !seen[row.index]).map(|row| row.name).collect();
    assert_eq!(unseen, ["exp"], "only the format without an opcode is not swept");
}

#[test]
fn any_bytes_come_back_from_a_listing() {
    let mut random = Rng::with_seed(1);
    let mut code: Vec<_> = samples().iter().step_by(5).flat_map(Instruction::bytes).collect();
    code.extend((0..200_003).map(|_| random.u8(..)));
    let mut listing = Vec::new();
    text::write_raw_listing(Target::GFX803, &code, &mut listing).unwrap();
    assert!(assemble(str::from_utf8(&listing).unwrap(), None).unwrap().raw() == code);
}

#[test]
fn bits_that_mean_nothing_are_ignored() {
    // v_and_b32_e64 v0, v1, v2 with abs, neg, clamp, omod and a third source.
    let instruction = decode(&words(&[0xd113_8700, 0xfffe_0501])).unwrap();
    assert_eq!(instruction.to_string(), "v_and_b32_e64 v0, v1, v2");
    assert!(instruction.operands().all(|operand| !operand.abs && !operand.neg));
    assert!(!instruction.flag(Field::Clamp));
}

#[test]
fn a_compare_takes_dpp() {
    let text = "v_cmp_lt_f32_dpp vcc, v1, v2 row_shr:1 row_mask:0xf bank_mask:0xf";
    let bytes = words(&[0x7c82_04fa, 0xff01_1101]);
    assert_eq!(decode(&bytes).unwrap().to_string(), text);
    assert_eq!(assemble(text, None).unwrap().raw(), bytes);
}

#[test]
fn what_is_not_an_instruction_says_why() {
    let message = |code: &[u32]| decode(&words(code)).unwrap_err().to_string();
    assert_eq!(message(&[0xffff_ffff]), "the word 0xffffffff is not an instruction");
    assert_eq!(message(&[0xbe80_00ff]), "the code ends inside an instruction");
    assert_eq!(message(&[0xc002_0000]), "the code ends inside an instruction");
    assert_eq!(message(&[0xbe80_0101]), "s_mov_b64 has an invalid src0 field");
    assert_eq!(message(&[0x7ffe_3100]), "v_ceil_f64 has an invalid vdst field");
    assert_eq!(message(&[0xd101_0000, 0xff, 1]), "v_add_f32 has an invalid src0 field");
    assert_eq!(message(&[0x7e00_02f9, 0x0700]), "v_mov_b32 has an invalid dst_sel field");
}

#[test]
fn a_constant_has_the_bits_of_its_operands_type() {
    for (text, expected) in [
        ("v_ceil_f64 v[0:1], 0x40080000", 3f64.to_bits()),
        ("v_ceil_f64 v[0:1], -4.0", (-4f64).to_bits()),
        ("v_ceil_f64 v[0:1], -1", u64::MAX),
        ("v_ceil_f32 v0, 0.15915494", 0x3e22_f983),
        ("v_ceil_f16 v0, 0.15915494", 0x3118),
        ("v_add_u16 v0, -2, v0", 0xfffe),
        ("s_mov_b64 s[0:1], 0x80000000", 0x8000_0000),
        ("s_ashr_i64 s[0:1], 0x80000000, 1", 0xffff_ffff_8000_0000),
        ("s_movk_i32 s0, 0x8000", 0xffff_8000),
    ] {
        let instruction = decode(&assemble(text, None).unwrap().raw()).unwrap();
        assert_eq!(instruction.source(0).unwrap().constant(), Some(expected), "{text}");
    }
    let store = decode(&assemble("buffer_store_dword v1, off, s[0:3], 0", None).unwrap().raw());
    assert_eq!(store.unwrap().operand(Field::Addr).unwrap().place, Place::Off);
}

#[test]
fn every_row_has_a_page_whose_examples_llvm_assembles() {
    let table = Table::of(Generation::Gfx8);
    let mut examples = Vec::new();
    for page in table.rows().iter().map(|row| text::ReferencePage::of(table, row)) {
        assert!(!page.meaning.is_empty(), "{} has no meaning", page.name);
        for encoding in &page.encodings {
            let overlap = encoding.fields.windows(2).find(|pair| pair[0].high >= pair[1].low);
            assert!(overlap.is_none(), "{} {}: {overlap:?}", page.name, encoding.format);
            examples.push(encoding.example);
        }
    }
    // Without operands, the text does not say which of a row's encodings it is.
    examples.retain(|example| {
        example.format() != Format::VopcDpp
            && (example.format() == example.row().format || example.operands().count() > 0)
    });
    let lines: Vec<_> = examples.iter().map(Instruction::to_string).collect();
    let pairs = examples.iter().zip(Folder::new().assemble_each(&lines));
    let wrong = pairs.filter(|(example, bytes)| *bytes != Some(example.bytes().collect()));
    assert_none(&Vec::from_iter(wrong.map(|(example, bytes)| format!("{example}: {bytes:02x?}"))));
}
