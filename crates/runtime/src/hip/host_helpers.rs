//! Helpers for host code, which do not use the device.

use half::f16;

/// `hipChannelFormatDesc`.
#[repr(C)]
pub struct ChannelFormat {
    bits: [i32; 4],
    kind: i32,
}

/// A texture's constructor calls this, even in a program that never binds the texture.
#[unsafe(no_mangle)]
pub extern "C" fn hipCreateChannelDesc(x: i32, y: i32, z: i32, w: i32, kind: i32) -> ChannelFormat {
    ChannelFormat { bits: [x, y, z, w], kind }
}

#[unsafe(no_mangle)]
pub extern "C" fn __gnu_h2f_ieee(bits: u16) -> f32 {
    f16::from_bits(bits).to_f32()
}

#[unsafe(no_mangle)]
pub extern "C" fn __gnu_f2h_ieee(value: f32) -> u16 {
    f16::from_f32(value).to_bits()
}

crate::header::header_test! {
    Hip:
    struct ChannelFormat = hipChannelFormatDesc {
        bits = x, kind = f,
    }
}
