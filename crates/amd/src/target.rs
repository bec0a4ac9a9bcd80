//! The GPUs that wavelift knows, and the names and ELF flags of those that it does not.

use std::fmt;
use std::str::FromStr;

/// A family of GPUs that share their encodings: one opcode column of the instruction table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Generation {
    /// GCN3 and GCN4.
    Gfx8,
}

/// A supported GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    name: &'static str,
    generation: Generation,
    version: [u8; 3],
}

/// Code for a GPU that is not in [`Target::ALL`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the target {name} is not supported; the supported targets are: {} (build with --offload-arch={})",
    Target::ALL.map(Target::name).join(", "),
    Target::GFX803
)]
pub struct UnsupportedTarget {
    /// The name of the GPU, or the names of several.
    pub name: String,
}

impl Target {
    /// Fiji and Polaris.
    pub const GFX803: Self =
        Self { name: "gfx803", generation: Generation::Gfx8, version: [8, 0, 3] };
    /// Every supported target.
    pub const ALL: [Self; 1] = [Self::GFX803];

    /// The name that compilers take, such as `gfx803`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The family whose encodings this GPU uses.
    pub fn generation(self) -> Generation {
        self.generation
    }

    /// The major version, the minor version and the stepping, which make up the name.
    pub fn version(self) -> [u8; 3] {
        self.version
    }

    /// The processor's number in an ELF header's flags.
    pub fn elf_machine(self) -> u8 {
        let known = ELF_MACHINES.iter().find(|(_, name)| *name == self.name);
        known.expect("every supported target has a number").0
    }
}

impl FromStr for Target {
    type Err = UnsupportedTarget;

    /// Takes a processor's name, with or without features such as `:xnack-`.
    fn from_str(text: &str) -> Result<Self, UnsupportedTarget> {
        let name = match text.split([':', '+']).next().unwrap_or(text) {
            "fiji" | "polaris10" | "polaris11" => "gfx803",
            name => name,
        };
        let found = Self::ALL.into_iter().find(|target| target.name == name);
        found.ok_or_else(|| UnsupportedTarget { name: text.to_owned() })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name)
    }
}

/// The name of the processor that an ELF header's flags select.
pub(crate) fn processor_name(elf_machine: u8) -> Option<&'static str> {
    ELF_MACHINES.iter().find(|(number, _)| *number == elf_machine).map(|(_, name)| *name)
}

#[rustfmt::skip]
const ELF_MACHINES: &[(u8, &str)] = &[
    (0x20, "gfx600"), (0x21, "gfx601"), (0x22, "gfx700"), (0x23, "gfx701"), (0x24, "gfx702"),
    (0x25, "gfx703"), (0x26, "gfx704"), (0x28, "gfx801"), (0x29, "gfx802"), (0x2a, "gfx803"),
    (0x2b, "gfx810"), (0x2c, "gfx900"), (0x2d, "gfx902"), (0x2e, "gfx904"), (0x2f, "gfx906"),
    (0x30, "gfx908"), (0x31, "gfx909"), (0x32, "gfx90c"), (0x33, "gfx1010"), (0x34, "gfx1011"),
    (0x35, "gfx1012"), (0x36, "gfx1030"), (0x37, "gfx1031"), (0x38, "gfx1032"), (0x39, "gfx1033"),
    (0x3a, "gfx602"), (0x3b, "gfx705"), (0x3c, "gfx805"), (0x3d, "gfx1035"), (0x3e, "gfx1034"),
    (0x3f, "gfx90a"), (0x41, "gfx1100"), (0x42, "gfx1013"), (0x43, "gfx1150"), (0x44, "gfx1103"),
    (0x45, "gfx1036"), (0x46, "gfx1101"), (0x47, "gfx1102"), (0x48, "gfx1200"), (0x49, "gfx1250"),
    (0x4a, "gfx1151"), (0x4c, "gfx942"), (0x4e, "gfx1201"), (0x4f, "gfx950"),
    (0x51, "gfx9-generic"), (0x52, "gfx10-1-generic"), (0x53, "gfx10-3-generic"),
    (0x54, "gfx11-generic"), (0x55, "gfx1152"), (0x58, "gfx1153"), (0x59, "gfx12-generic"),
    (0x5a, "gfx1251"), (0x5f, "gfx9-4-generic"),
];
