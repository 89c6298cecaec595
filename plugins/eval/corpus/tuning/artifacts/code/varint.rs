//! Unsigned LEB128 integers: seven bits to a byte, lowest group first.

/// The most bytes that a `u64` needs.
pub const MAX_LEN: usize = 10;

/// Why a byte string could not be decoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecodeError {
    /// The input ended inside a number.
    Truncated,
    /// The number does not fit in 64 bits.
    Overflow,
    /// The number has a shorter encoding.
    Padded,
}

impl std::fmt::Display for DecodeError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Truncated => "input ends inside a number",
            Self::Overflow => "number does not fit in 64 bits",
            Self::Padded => "number is not in its shortest form",
        })
    }
}

impl std::error::Error for DecodeError {}

/// Appends the shortest encoding of `value` to `out`.
pub fn encode(mut value: u64, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Reads one number from untrusted input and returns it with the unread rest.
pub fn decode(input: &[u8]) -> Result<(u64, &[u8]), DecodeError> {
    let mut value = 0u64;
    for (index, &byte) in input.iter().enumerate() {
        if index == MAX_LEN - 1 && byte > 1 {
            return Err(DecodeError::Overflow);
        }
        value |= u64::from(byte & 0x7f) << (7 * index);
        if byte & 0x80 == 0 {
            if byte == 0 && index > 0 {
                return Err(DecodeError::Padded);
            }
            return Ok((value, &input[index + 1..]));
        }
    }
    Err(DecodeError::Truncated)
}
