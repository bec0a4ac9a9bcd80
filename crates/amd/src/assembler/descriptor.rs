//! The `.amdhsa_kernel` block, which makes a kernel descriptor, in both directions.

use super::program::{Fixup, FixupKind, Program};
use super::source::{Checked, Line, Site};
use crate::encoding::ScalarRegister;
use crate::loader::{Descriptor, DescriptorField, SymbolKind};
use crate::text::cursor::{Cursor, Parsed};
use crate::text::expression::{Expression, Location, SUBTRACT, extra_sgprs};

/// The settings from which the two register fields are worked out, each with its largest value.
const REGISTER_SETTINGS: [(&str, u32); 5] = [
    ("next_free_vgpr", 256),
    ("next_free_sgpr", ScalarRegister::SGPR_COUNT as u32),
    ("reserve_vcc", 1),
    ("reserve_flat_scratch", 1),
    ("reserve_xnack_mask", 1),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Setting {
    Field(DescriptorField),
    /// An index into [`REGISTER_SETTINGS`].
    Registers(usize),
}

impl Setting {
    fn all() -> impl Iterator<Item = Self> {
        use DescriptorField::*;
        let has_directive = |field: &&DescriptorField| {
            !matches!(
                field,
                VgprBlocks
                    | SgprBlocks
                    | UserSgprGridWorkgroupCountX
                    | UserSgprGridWorkgroupCountY
                    | UserSgprGridWorkgroupCountZ
            )
        };
        let fields = DescriptorField::ALL.iter().filter(has_directive).copied().map(Self::Field);
        fields.chain((0..REGISTER_SETTINGS.len()).map(Self::Registers))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Field(field) => field.name(),
            Self::Registers(index) => REGISTER_SETTINGS[index].0,
        }
    }
}

/// A descriptor whose values may depend on symbols that come later.
#[derive(Debug)]
pub(super) struct PendingDescriptor {
    pub location: Location,
    settings: Vec<(Setting, Expression, Site)>,
}

pub(super) fn read(
    program: &mut Program,
    opener: &Line,
    cursor: Cursor,
    body: &[Line],
) -> Checked<()> {
    let mut pending = PendingDescriptor { location: program.here(), settings: Vec::new() };
    reserve(program, cursor).map_err(|error| opener.mistake(error))?;
    for line in body {
        pending.add_setting(program, line).map_err(|error| line.mistake(error))?;
    }
    if let Some(missing) =
        [0, 1].map(Setting::Registers).into_iter().find(|&next| !pending.has(next))
    {
        return Err(opener.site().mistake(format!("the block needs .amdhsa_{}", missing.name())));
    }
    program.descriptors.push(pending);
    Ok(())
}

/// Makes room for the descriptor of the kernel named next, with its symbol and its entry.
fn reserve(program: &mut Program, mut cursor: Cursor) -> Parsed<()> {
    let (start, here, site) = (cursor, program.here(), program.site(cursor));
    let kernel = cursor.name()?;
    let name = format!("{kernel}.kd");
    program.require_stored(start)?;
    program.define_label(&name, start)?;
    let symbol = program.symbol(&name);
    (symbol.is_global, symbol.kind) = (true, Some(SymbolKind::Object));
    symbol.size = Some((Expression::Number(Descriptor::SIZE as i64), site));
    program.emit(&[0], Descriptor::SIZE as u64, start)?;
    program.add_fixup(Fixup {
        location: Location { offset: here.offset + Descriptor::ENTRY_OFFSET as i64, ..here },
        kind: FixupKind::Data(8),
        expression: Expression::Apply(
            SUBTRACT,
            vec![Expression::Symbol(kernel), Expression::Location(here)],
        ),
        site,
    });
    cursor.expect_end()
}

impl PendingDescriptor {
    fn has(&self, setting: Setting) -> bool {
        self.settings.iter().any(|given| given.0 == setting)
    }

    fn add_setting(&mut self, program: &Program, line: &Line) -> Parsed<()> {
        let (start, mut cursor) = (line.cursor(), line.cursor());
        let name = cursor.word().strip_prefix(".amdhsa_");
        let setting = Setting::all().find(|setting| Some(setting.name()) == name);
        let wanted = || format!("an .amdhsa_ directive that {} has", program.target);
        let setting = setting.ok_or_else(|| start.expected(&wanted()))?;
        if self.has(setting) {
            return Err(start.error("this directive is given twice"));
        }
        let site = Site { line: line.number, position: cursor.position() };
        self.settings.push((setting, cursor.expression(program)?, site));
        cursor.expect_end()
    }

    /// The descriptor, without its entry offset.
    pub fn finish(
        &self,
        mut evaluate: impl FnMut(&Expression, Site) -> Checked<i64>,
    ) -> Checked<Descriptor> {
        let values = self.settings.iter().map(|(setting, expression, site)| {
            evaluate(expression, *site).map(|value| (*setting, value))
        });
        let values: Vec<_> = values.collect::<Checked<_>>()?;
        build(&values).map_err(|(index, message)| self.settings[index].2.mistake(message))
    }
}

/// A descriptor with these settings, or the index of one that is wrong and why.
fn build(settings: &[(Setting, i64)]) -> Result<Descriptor, (usize, String)> {
    let mut descriptor = Descriptor([0; Descriptor::SIZE]);
    let set = |descriptor: &mut Descriptor, field, value| {
        assert!(descriptor.set(field, value), "{value} was checked to fit {field:?}");
    };
    DescriptorField::ALL
        .iter()
        .for_each(|&field| set(&mut descriptor, field, field.default_value()));
    let mut registers = [0, 0, 1, 1, 0];
    for (index, &(setting, value)) in settings.iter().enumerate() {
        let fits = u32::try_from(value).is_ok_and(|value| match setting {
            Setting::Field(field) => descriptor.set(field, value),
            Setting::Registers(which) => {
                registers[which] = value;
                value <= REGISTER_SETTINGS[which].1
            }
        });
        if !fits {
            return Err((index, format!("{value} is out of range for .amdhsa_{}", setting.name())));
        }
    }
    let [vgprs, sgprs, vcc, flat_scratch, xnack_mask] = registers;
    let sgprs = sgprs + extra_sgprs(vcc != 0, flat_scratch != 0, xnack_mask != 0);
    set(&mut descriptor, DescriptorField::VgprBlocks, vgprs.saturating_sub(1) / 4);
    set(&mut descriptor, DescriptorField::SgprBlocks, sgprs.saturating_sub(1) / 8);

    let asked = DescriptorField::USER_SGPRS.iter().filter(|(field, _)| descriptor.has(*field));
    let asked: u32 = asked.map(|&(_, count)| u32::from(count)).sum();
    match settings
        .iter()
        .position(|given| given.0 == Setting::Field(DescriptorField::UserSgprCount))
    {
        Some(index) if settings[index].1 < asked.into() => {
            return Err((index, format!("the other directives ask for {asked} user SGPRs")));
        }
        Some(_) => {}
        None => set(&mut descriptor, DescriptorField::UserSgprCount, asked),
    }
    Ok(descriptor)
}

/// The lines of a block that makes this descriptor, unless it has bits that no directive sets.
pub(crate) fn descriptor_directives(descriptor: &Descriptor) -> Option<String> {
    let sgprs = descriptor.sgpr_count() - extra_sgprs(true, true, false);
    let counts = [descriptor.vgpr_count(), sgprs.min(ScalarRegister::SGPR_COUNT.into())];
    let settings: Vec<_> = Setting::all()
        .filter_map(|setting| match setting {
            Setting::Field(field) if descriptor.get(field) == field.default_value() => None,
            Setting::Field(field) => Some((setting, descriptor.get(field).into())),
            Setting::Registers(index) => Some((setting, (*counts.get(index)?).into())),
        })
        .collect();
    let mut rebuilt = build(&settings).ok()?;
    rebuilt.0[Descriptor::ENTRY_OFFSET..][..8]
        .copy_from_slice(&descriptor.entry_offset().to_le_bytes());
    let lines =
        settings.iter().map(|(setting, value)| format!("\t\t.amdhsa_{} {value}\n", setting.name()));
    (rebuilt == *descriptor).then(|| lines.collect())
}
