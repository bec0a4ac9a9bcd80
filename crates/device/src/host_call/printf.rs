//! Device `printf`: formats a message of 64-bit words with the host's C library.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_int};
use std::ptr;

const CONVERSIONS: &[u8] = b"diouxXcfFeEgGaAspn";
/// A field wider than this is a wrong argument, not a wish for a gigabyte of spaces.
const WIDEST_FIELD: u32 = 1 << 20;

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    static stderr: *mut libc::FILE;
}

/// Prints a message through C's streams, which keeps it in order with the host program's own
/// output, and returns what `printf` returns.
///
/// The message is the stream (1 for standard error), the format and the arguments. A number takes
/// one word, and a string is padded to whole words.
pub fn print(message: &[u8]) -> i64 {
    let mut words = Words(message);
    let (Some(stream @ (0 | 1)), Some(format)) = (words.number(), words.string()) else {
        return -1;
    };
    let text = render(format.to_bytes(), words);
    // SAFETY: the C library keeps its standard streams valid, and `text` has this length.
    unsafe {
        let stream = if stream == 0 { stdout } else { stderr };
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stream) as i64
    }
}

/// Sends on what [`print`] left in C's buffer.
pub fn flush() {
    // SAFETY: the C library keeps its standard streams valid.
    unsafe { libc::fflush(stdout) };
}

struct Words<'a>(&'a [u8]);

impl<'a> Words<'a> {
    fn number(&mut self) -> Option<u64> {
        self.0.split_off(..8)?.try_into().ok().map(u64::from_le_bytes)
    }

    fn string(&mut self) -> Option<&'a CStr> {
        let string = CStr::from_bytes_until_nul(self.0).ok()?;
        self.0.split_off(..(string.count_bytes() + 1).next_multiple_of(8))?;
        Some(string)
    }
}

/// As in ROCm, the text ends where the arguments run out.
fn render(mut format: &[u8], mut arguments: Words) -> Vec<u8> {
    let mut text = Vec::new();
    while let Some(&byte) = format.split_off_first() {
        if byte != b'%' || format.first() == Some(&b'%') && format.split_off_first().is_some() {
            text.push(byte);
            continue;
        }
        let Some(length) = format.iter().position(|byte| CONVERSIONS.contains(byte)) else { break };
        let Some(field) = convert(&format[..length], format[length], &mut arguments) else { break };
        text.extend(field);
        format = &format[length + 1..];
    }
    text
}

fn convert(options: &[u8], conversion: u8, arguments: &mut Words) -> Option<Vec<u8>> {
    // The C library sees only what is rebuilt here, so that it reads just the one argument.
    let mut specification = String::from("%");
    let mut size = String::new();
    for &byte in options {
        match byte {
            b'*' => match arguments.number()? as i32 {
                ..0 if specification.ends_with('.') => drop(specification.pop()),
                number => specification += &number.to_string(),
            },
            b'-' | b'+' | b' ' | b'#' | b'.' | b'0'..=b'9' => specification.push(byte.into()),
            b'h' if size.len() < 2 => size.push('h'),
            b'l' | b'j' | b'z' | b't' | b'L' => size = "ll".to_owned(),
            _ => return None,
        }
    }
    let numbers = specification.split(|character: char| !character.is_ascii_digit());
    for number in numbers.filter(|number| !number.is_empty()) {
        number.parse().ok().filter(|&number: &u32| number <= WIDEST_FIELD)?;
    }
    if b"diouxX".contains(&conversion) {
        specification += &size;
    }
    specification.push(conversion.into());
    let specification = CString::new(specification).ok()?;
    let argument = match conversion {
        b'n' => return arguments.number().map(|_| Vec::new()),
        b's' => Argument::String(arguments.string()?),
        _ if b"diouxXcp".contains(&conversion) => Argument::Integer(arguments.number()?),
        _ => Argument::Float(f64::from_bits(arguments.number()?)),
    };
    let length = usize::try_from(argument.format(&specification, &mut [])).ok()?;
    let mut field = vec![0; length + 1];
    argument.format(&specification, &mut field);
    field.truncate(length);
    Some(field)
}

enum Argument<'a> {
    Integer(u64),
    Float(f64),
    String(&'a CStr),
}

impl Argument<'_> {
    fn format(&self, specification: &CStr, field: &mut [u8]) -> c_int {
        let start = if field.is_empty() { ptr::null_mut() } else { field.as_mut_ptr().cast() };
        let (room, format) = (field.len(), specification.as_ptr());
        // SAFETY: `convert` built a specification that takes one argument of this class, and a
        // narrower integer is the low part of the same register.
        unsafe {
            match *self {
                Self::Integer(number) => libc::snprintf(start, room, format, number),
                Self::Float(number) => libc::snprintf(start, room, format, number),
                Self::String(string) => libc::snprintf(start, room, format, string.as_ptr()),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(format: &str, words: &[u64]) -> String {
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        String::from_utf8(render(format.as_bytes(), Words(&bytes))).unwrap()
    }

    #[test]
    fn conversions_follow_c() {
        let minus = |number: i32| u64::from((-number).cast_unsigned());
        let text = u64::from_le_bytes(*b"abcdefg\0");
        assert_eq!(rendered("%d%% %hhu %lx", &[minus(5), 257, 1 << 40]), "-5% 1 10000000000");
        assert_eq!(rendered("%+08.2lf|%c", &[2.5f64.to_bits(), 65]), "+0002.50|A");
        assert_eq!(rendered("%*d|%.*s|", &[minus(3), 7, minus(1), text]), "7  |abcdefg|");
        assert_eq!(rendered("%.2s %20s %d", &[text, text, 1]), format!("ab {:>20} 1", "abcdefg"));
    }

    #[test]
    fn a_format_cannot_reach_past_its_arguments() {
        assert_eq!(rendered("a%n b%d c%s", &[8, 1]), "a b1 c");
        assert_eq!(rendered("a%9$s", &[0]), "a");
        assert_eq!(rendered("a%s", &[u64::MAX]), "a");
        assert_eq!(rendered("a%2000000000d", &[1]), "a");
        assert_eq!(rendered("a%", &[]), "a");
    }
}
