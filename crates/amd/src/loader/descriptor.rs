//! The kernel descriptor: the 64 bytes that tell the hardware how to start a kernel's waves.

macro_rules! descriptor_fields {
    ($($(#[$doc:meta])* $variant:ident $name:literal $word:literal $low:literal $width:literal $default:literal;)*) => {
        /// A field of the descriptor, named as its `.amdhsa_` directive is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum DescriptorField {
            $($(#[$doc])* $variant,)*
        }

        impl DescriptorField {
            /// Every field.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The directive's name, without `.amdhsa_`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The value that it has where no directive sets it.
            pub fn default_value(self) -> u32 {
                match self { $(Self::$variant => $default,)* }
            }

            /// The offset of its word, its lowest bit there, and its largest value.
            fn position(self) -> (usize, u32, u32) {
                match self { $(Self::$variant => ($word, $low, u32::MAX >> (32 - $width)),)* }
            }
        }
    };
}

// variant, name, offset of the word, lowest bit, width, default
descriptor_fields! {
    /// The LDS bytes of a block.
    GroupSegmentFixedSize "group_segment_fixed_size" 0 0 32 0;
    /// The scratch bytes of a lane.
    PrivateSegmentFixedSize "private_segment_fixed_size" 4 0 32 0;
    /// The bytes of all arguments.
    KernargSize "kernarg_size" 8 0 32 0;
    /// The VGPRs, in fours, less one.
    VgprBlocks "vgpr_blocks" 48 0 6 0;
    /// The SGPRs, in eights, less one.
    SgprBlocks "sgpr_blocks" 48 6 4 0;
    /// How singles round.
    FloatRoundMode32 "float_round_mode_32" 48 12 2 0;
    /// How halves and doubles round.
    FloatRoundMode16And64 "float_round_mode_16_64" 48 14 2 0;
    /// Which single denormals are kept.
    FloatDenormMode32 "float_denorm_mode_32" 48 16 2 0;
    /// The same for halves and doubles.
    FloatDenormMode16And64 "float_denorm_mode_16_64" 48 18 2 3;
    /// A clamp turns NaN to zero.
    Dx10Clamp "dx10_clamp" 48 21 1 1;
    /// Signalling NaNs follow IEEE 754.
    IeeeMode "ieee_mode" 48 23 1 1;
    /// An SGPR gets the wave's scratch offset.
    SystemSgprPrivateSegmentWavefrontOffset "system_sgpr_private_segment_wavefront_offset" 52 0 1 0;
    /// Where the system SGPRs start.
    UserSgprCount "user_sgpr_count" 52 1 5 0;
    /// An SGPR gets the block's X index.
    SystemSgprWorkgroupIdX "system_sgpr_workgroup_id_x" 52 7 1 1;
    /// An SGPR gets the block's Y index.
    SystemSgprWorkgroupIdY "system_sgpr_workgroup_id_y" 52 8 1 0;
    /// An SGPR gets the block's Z index.
    SystemSgprWorkgroupIdZ "system_sgpr_workgroup_id_z" 52 9 1 0;
    /// An SGPR describes the block's waves.
    SystemSgprWorkgroupInfo "system_sgpr_workgroup_info" 52 10 1 0;
    /// How many thread indices follow X.
    SystemVgprWorkitemId "system_vgpr_workitem_id" 52 11 2 0;
    /// This exception traps.
    ExceptionFpIeeeInvalidOp "exception_fp_ieee_invalid_op" 52 24 1 0;
    /// This exception traps.
    ExceptionFpDenormSrc "exception_fp_denorm_src" 52 25 1 0;
    /// This exception traps.
    ExceptionFpIeeeDivZero "exception_fp_ieee_div_zero" 52 26 1 0;
    /// This exception traps.
    ExceptionFpIeeeOverflow "exception_fp_ieee_overflow" 52 27 1 0;
    /// This exception traps.
    ExceptionFpIeeeUnderflow "exception_fp_ieee_underflow" 52 28 1 0;
    /// This exception traps.
    ExceptionFpIeeeInexact "exception_fp_ieee_inexact" 52 29 1 0;
    /// This exception traps.
    ExceptionIntDivZero "exception_int_div_zero" 52 30 1 0;
    /// Four SGPRs get the scratch resource.
    UserSgprPrivateSegmentBuffer "user_sgpr_private_segment_buffer" 56 0 1 0;
    /// Two get the dispatch packet's address.
    UserSgprDispatchPtr "user_sgpr_dispatch_ptr" 56 1 1 0;
    /// Two get the queue's address.
    UserSgprQueuePtr "user_sgpr_queue_ptr" 56 2 1 0;
    /// Two get the arguments' address.
    UserSgprKernargSegmentPtr "user_sgpr_kernarg_segment_ptr" 56 3 1 0;
    /// Two get the launch's number.
    UserSgprDispatchId "user_sgpr_dispatch_id" 56 4 1 0;
    /// Two get the scratch offset and size.
    UserSgprFlatScratchInit "user_sgpr_flat_scratch_init" 56 5 1 0;
    /// One gets a lane's scratch size.
    UserSgprPrivateSegmentSize "user_sgpr_private_segment_size" 56 6 1 0;
    /// One gets the grid's X size (version 2).
    UserSgprGridWorkgroupCountX "user_sgpr_grid_workgroup_count_x" 56 7 1 0;
    /// One gets the grid's Y size (version 2).
    UserSgprGridWorkgroupCountY "user_sgpr_grid_workgroup_count_y" 56 8 1 0;
    /// One gets the grid's Z size (version 2).
    UserSgprGridWorkgroupCountZ "user_sgpr_grid_workgroup_count_z" 56 9 1 0;
    /// Calls may need more scratch.
    UsesDynamicStack "uses_dynamic_stack" 56 11 1 0;
}

impl DescriptorField {
    /// The values that a kernel can ask for in its first SGPRs, in order, and how many each takes.
    pub const USER_SGPRS: [(Self, u8); 10] = [
        (Self::UserSgprPrivateSegmentBuffer, 4),
        (Self::UserSgprDispatchPtr, 2),
        (Self::UserSgprQueuePtr, 2),
        (Self::UserSgprKernargSegmentPtr, 2),
        (Self::UserSgprDispatchId, 2),
        (Self::UserSgprFlatScratchInit, 2),
        (Self::UserSgprPrivateSegmentSize, 1),
        (Self::UserSgprGridWorkgroupCountX, 1),
        (Self::UserSgprGridWorkgroupCountY, 1),
        (Self::UserSgprGridWorkgroupCountZ, 1),
    ];
}

/// A kernel descriptor. The header of a version 2 kernel is converted to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor(pub [u8; Self::SIZE]);

impl Descriptor {
    /// The size in bytes.
    pub const SIZE: usize = 64;
    /// Where the distance from the descriptor to the kernel's code lies.
    pub const ENTRY_OFFSET: usize = 16;
    /// The size of a version 2 kernel's header.
    pub const HEADER_SIZE: usize = 256;

    /// Converts the header of a version 2 kernel.
    pub(super) fn from_header(header: &[u8; Self::HEADER_SIZE]) -> Self {
        let mut bytes = [0; Self::SIZE];
        // LDS, scratch and argument sizes; the entry; the two resource words and the user SGPRs.
        for (from, to, size) in [(64, 0, 4), (60, 4, 4), (72, 8, 4), (16, 16, 8), (48, 48, 10)] {
            bytes[to..to + size].copy_from_slice(&header[from..from + size]);
        }
        let has_dynamic_stack = header[58] >> 4 & 1;
        bytes[57] = bytes[57] & 3 | has_dynamic_stack << 3;
        Self(bytes)
    }

    fn word(&self, offset: usize) -> u32 {
        u32::from_le_bytes(std::array::from_fn(|index| self.0[offset + index]))
    }

    /// The value of a field.
    pub fn get(&self, field: DescriptorField) -> u32 {
        let (offset, low, largest) = field.position();
        self.word(offset) >> low & largest
    }

    /// Whether a field is not zero.
    pub fn has(&self, field: DescriptorField) -> bool {
        self.get(field) != 0
    }

    /// Sets a field, and says whether the value fits.
    #[must_use]
    pub fn set(&mut self, field: DescriptorField, value: u32) -> bool {
        let (offset, low, largest) = field.position();
        let word = self.word(offset) & !(largest << low) | (value & largest) << low;
        self.0[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
        value <= largest
    }

    /// The distance from the descriptor to the kernel's first instruction.
    pub fn entry_offset(&self) -> i64 {
        i64::from_le_bytes(std::array::from_fn(|index| self.0[Self::ENTRY_OFFSET + index]))
    }

    /// How many VGPRs a wave gets.
    pub fn vgpr_count(&self) -> u32 {
        4 * (self.get(DescriptorField::VgprBlocks) + 1)
    }

    /// How many SGPRs a wave gets, with those that hold VCC and FLAT_SCRATCH.
    pub fn sgpr_count(&self) -> u32 {
        8 * (self.get(DescriptorField::SgprBlocks) + 1)
    }
}
