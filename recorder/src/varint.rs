//! Numbers in seven bits per byte, low bits first. Only a number's last byte has its high bit
//! clear, so a series of them can be read from either end.

pub(crate) const MAX_LEN: usize = 10;

/// Writes `value` at `bytes[*end..]`, and moves `end` past it.
#[inline]
pub(crate) fn write(bytes: &mut [u8], end: &mut usize, mut value: u64) {
    loop {
        let more = value >= 0x80;
        bytes[*end] = (value & 0x7f) as u8 | u8::from(more) << 7;
        *end += 1;
        value >>= 7;
        if !more {
            return;
        }
    }
}

/// Appends a number.
#[cfg(feature = "file")]
#[inline]
pub(crate) fn put_number(bytes: &mut alloc::vec::Vec<u8>, number: impl TryInto<u64>) {
    let (mut room, mut len) = ([0; MAX_LEN], 0);
    write(&mut room, &mut len, number.try_into().unwrap_or(u64::MAX));
    // Most have one byte, for which a call of `memcpy` is slow.
    room[..len].iter().for_each(|&byte| bytes.push(byte));
}

/// Reads the number that starts at `position`, and moves past it.
#[inline]
pub(crate) fn read(byte_at: impl Fn(u64) -> u8, position: &mut u64) -> u64 {
    let (mut value, mut shift) = (0, 0);
    loop {
        let byte = byte_at(*position);
        *position += 1;
        value |= u64::from(byte & 0x7f) << shift;
        shift += 7;
        if byte < 0x80 {
            return value;
        }
    }
}

/// Reads the number that ends at `position`, and moves before it, but never before `start`.
#[inline]
pub(crate) fn read_back(byte_at: impl Fn(u64) -> u8, position: &mut u64, start: u64) -> u64 {
    *position -= 1;
    while *position > start && byte_at(*position - 1) >= 0x80 {
        *position -= 1;
    }
    read(byte_at, &mut position.clone())
}
