//! The `.amd_kernel_code_t` block, which makes the header of a version 2 kernel.

use super::program::Program;
use super::source::{Checked, Line};
use crate::loader::Descriptor;
use crate::text::cursor::Parsed;
use crate::text::source_operand::{fits, too_wide};

type Header = [u8; Descriptor::HEADER_SIZE];

/// A name, any other name after `compute_pgm_`, the byte offset, the lowest bit, the width and
/// the default.
type Setting = (&'static str, &'static str, usize, u32, u32, i64);

#[rustfmt::skip]
const SETTINGS: &[Setting] = &[
    ("amd_code_version_major", "", 0, 0, 32, 1),
    ("amd_code_version_minor", "", 4, 0, 32, 2),
    ("amd_machine_kind", "", 8, 0, 16, 1),
    ("amd_machine_version_major", "", 10, 0, 16, 0),
    ("amd_machine_version_minor", "", 12, 0, 16, 0),
    ("amd_machine_version_stepping", "", 14, 0, 16, 0),
    ("kernel_code_entry_byte_offset", "", 16, 0, 64, 256),
    ("kernel_code_prefetch_byte_size", "", 32, 0, 64, 0),
    ("max_scratch_backing_memory_byte_size", "", 40, 0, 64, 0),
    ("granulated_workitem_vgpr_count", "rsrc1_vgprs", 48, 0, 6, 0),
    ("granulated_wavefront_sgpr_count", "rsrc1_sgprs", 48, 6, 4, 0),
    ("priority", "rsrc1_priority", 48, 10, 2, 0),
    ("float_mode", "rsrc1_float_mode", 48, 12, 8, 0),
    ("priv", "rsrc1_priv", 48, 20, 1, 0),
    ("enable_dx10_clamp", "rsrc1_dx10_clamp", 48, 21, 1, 0),
    ("debug_mode", "rsrc1_debug_mode", 48, 22, 1, 0),
    ("enable_ieee_mode", "rsrc1_ieee_mode", 48, 23, 1, 0),
    ("enable_wgp_mode", "", 48, 29, 1, 0),
    ("enable_mem_ordered", "", 48, 30, 1, 0),
    ("enable_fwd_progress", "", 48, 31, 1, 0),
    ("enable_sgpr_private_segment_wave_byte_offset", "rsrc2_scratch_en", 52, 0, 1, 0),
    ("user_sgpr_count", "rsrc2_user_sgpr", 52, 1, 5, 0),
    ("enable_trap_handler", "rsrc2_trap_handler", 52, 6, 1, 0),
    ("enable_sgpr_workgroup_id_x", "rsrc2_tgid_x_en", 52, 7, 1, 0),
    ("enable_sgpr_workgroup_id_y", "rsrc2_tgid_y_en", 52, 8, 1, 0),
    ("enable_sgpr_workgroup_id_z", "rsrc2_tgid_z_en", 52, 9, 1, 0),
    ("enable_sgpr_workgroup_info", "rsrc2_tg_size_en", 52, 10, 1, 0),
    ("enable_vgpr_workitem_id", "rsrc2_tidig_comp_cnt", 52, 11, 2, 0),
    ("enable_exception_msb", "rsrc2_excp_en_msb", 52, 13, 2, 0),
    ("granulated_lds_size", "rsrc2_lds_size", 52, 15, 9, 0),
    ("enable_exception", "rsrc2_excp_en", 52, 24, 7, 0),
    ("enable_sgpr_private_segment_buffer", "", 56, 0, 1, 0),
    ("enable_sgpr_dispatch_ptr", "", 56, 1, 1, 0),
    ("enable_sgpr_queue_ptr", "", 56, 2, 1, 0),
    ("enable_sgpr_kernarg_segment_ptr", "", 56, 3, 1, 0),
    ("enable_sgpr_dispatch_id", "", 56, 4, 1, 0),
    ("enable_sgpr_flat_scratch_init", "", 56, 5, 1, 0),
    ("enable_sgpr_private_segment_size", "", 56, 6, 1, 0),
    ("enable_sgpr_grid_workgroup_count_x", "", 56, 7, 1, 0),
    ("enable_sgpr_grid_workgroup_count_y", "", 56, 8, 1, 0),
    ("enable_sgpr_grid_workgroup_count_z", "", 56, 9, 1, 0),
    ("enable_wavefront_size32", "", 56, 10, 1, 0),
    ("enable_ordered_append_gds", "", 56, 16, 1, 0),
    ("private_element_size", "", 56, 17, 2, 0),
    ("is_ptr64", "", 56, 19, 1, 0),
    ("is_dynamic_callstack", "", 56, 20, 1, 0),
    ("is_debug_enabled", "", 56, 21, 1, 0),
    ("is_xnack_enabled", "", 56, 22, 1, 0),
    ("workitem_private_segment_byte_size", "", 60, 0, 32, 0),
    ("workgroup_group_segment_byte_size", "", 64, 0, 32, 0),
    ("gds_segment_byte_size", "", 68, 0, 32, 0),
    ("kernarg_segment_byte_size", "", 72, 0, 64, 0),
    ("workgroup_fbarrier_count", "", 80, 0, 32, 0),
    ("wavefront_sgpr_count", "", 84, 0, 16, 0),
    ("workitem_vgpr_count", "", 86, 0, 16, 0),
    ("reserved_vgpr_first", "", 88, 0, 16, 0),
    ("reserved_vgpr_count", "", 90, 0, 16, 0),
    ("reserved_sgpr_first", "", 92, 0, 16, 0),
    ("reserved_sgpr_count", "", 94, 0, 16, 0),
    ("debug_wavefront_private_segment_offset_sgpr", "", 96, 0, 16, 0),
    ("debug_private_segment_buffer_sgpr", "", 98, 0, 16, 0),
    ("kernarg_segment_alignment", "", 100, 0, 8, 4),
    ("group_segment_alignment", "", 101, 0, 8, 4),
    ("private_segment_alignment", "", 102, 0, 8, 4),
    ("wavefront_size", "", 103, 0, 8, 6),
    ("call_convention", "", 104, 0, 32, -1),
    ("runtime_loader_kernel_symbol", "", 120, 0, 64, 0),
];

pub(super) fn read(program: &mut Program, opener: &Line, body: &[Line]) -> Checked<()> {
    let mut header = [0; Descriptor::HEADER_SIZE];
    let mut version = program.target.version().into_iter().map(i64::from);
    for setting @ (name, .., default) in SETTINGS {
        let own = name.starts_with("amd_machine_version").then(|| version.next()).flatten();
        set(&mut header, setting, own.unwrap_or(*default));
    }
    for line in body {
        read_setting(program, line, &mut header).map_err(|error| line.mistake(error))?;
    }
    program.emit(&header, 1, opener.cursor()).map_err(|error| opener.mistake(error))
}

fn read_setting(program: &Program, line: &Line, header: &mut Header) -> Parsed<()> {
    let mut cursor = line.cursor();
    let word = cursor.word();
    let other = word.strip_prefix("compute_pgm_").filter(|name| !name.is_empty());
    let setting = SETTINGS.iter().find(|setting| setting.0 == word || Some(setting.1) == other);
    let setting = setting.ok_or_else(|| line.cursor().expected("a field of amd_kernel_code_t"))?;
    cursor.expect("=")?;
    let (start, value, (.., width, _)) = (cursor, cursor.constant(program)?, *setting);
    if !fits(value, width) {
        return Err(start.error(too_wide(value, width)));
    }
    set(header, setting, value);
    cursor.expect_end()
}

fn set(header: &mut Header, &(_, _, offset, low, width, _): &Setting, value: i64) {
    let place = header[offset..].first_chunk_mut().expect("the header ends in reserved bytes");
    let mask = u64::MAX >> (64 - width) << low;
    *place = (u64::from_le_bytes(*place) & !mask | (value as u64) << low & mask).to_le_bytes();
}
