//! Tests whether the addresses of a chunk are evenly spaced. Every ordinary access starts with
//! this, and the compiler makes poor vector code of it.

use super::frame::CHUNK;

/// Whether each address is `stride` past the one before. A run that wraps may count as one or not.
///
/// # Safety
///
/// An x86 host must have AVX2.
#[inline(always)]
pub(super) unsafe fn is_run<T: Copy + Into<u64>>(addresses: &[T; CHUNK], stride: u32) -> bool {
    cfg_select! {
        target_arch = "x86_64" => {
            use std::arch::x86_64::*;
            let (first, is_wide) = (addresses[0].into() as i64, size_of::<T>() == 8);
            // SAFETY: the caller's promise, and the loads are inside the array.
            unsafe {
                let mut wrong = _mm256_setzero_si256();
                for vector in 0..size_of_val(addresses) / 32 {
                    let vectors = addresses.as_ptr().cast::<__m256i>();
                    let found = _mm256_loadu_si256(vectors.add(vector));
                    let offset = |index| (vector * 32 / size_of::<T>() + index) as u32 * stride;
                    let expected = if is_wide {
                        let offsets: [u64; 4] = std::array::from_fn(|index| offset(index).into());
                        let offsets = _mm256_loadu_si256(offsets.as_ptr().cast());
                        _mm256_add_epi64(_mm256_set1_epi64x(first), offsets)
                    } else {
                        let offsets: [u32; 8] = std::array::from_fn(offset);
                        let offsets = _mm256_loadu_si256(offsets.as_ptr().cast());
                        _mm256_add_epi32(_mm256_set1_epi32(first as i32), offsets)
                    };
                    wrong = _mm256_or_si256(wrong, _mm256_xor_si256(found, expected));
                }
                _mm256_testz_si256(wrong, wrong) != 0
            }
        }
        _ => {
            let expected = |index: u32| addresses[0].into().wrapping_add((index * stride).into());
            (0..).zip(addresses).all(|(index, &address)| address.into() == expected(index))
        }
    }
}
