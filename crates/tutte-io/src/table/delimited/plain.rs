//! The shortcut for a short row of plain numbers. A loop over bytes would mispredict the end of most
//! numbers, so this finds all the ends at once and converts eight digits at a time.

use super::rows::Delimiter;
use crate::number::digits;

/// A row must end within this many bytes.
const WINDOW: usize = 32;

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// Eight bytes with the digits turned into 0 to 9.
#[inline]
fn values(window: &[u8; WINDOW + 8], start: usize) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|at| window[start + at])) ^ (u64::from(b'0') * EACH_BYTE)
}

/// A bit for each byte that is not a digit. After a byte that is not ASCII the bits may be wrong.
#[inline]
fn non_digits(window: &[u8; WINDOW + 8]) -> u32 {
    (0..WINDOW).step_by(8).fold(0, |mask, start| {
        let values = values(window, start);
        let above_nine = (values | values.wrapping_add(0x76 * EACH_BYTE)) & (0x80 * EACH_BYTE);
        // The product gathers the eight high bits in the top byte.
        mask | ((above_nine.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32) << start
    })
}

/// The value of one to eight digits: neighbours join into pairs, then fours, then all eight.
#[inline]
fn join(values: u64, length: usize) -> u64 {
    let ones = values << (64 - 8 * length);
    let pairs = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// Reads the row that `text` starts with and returns its length, line end included, if it is `N`
/// numbers with no needless zero in front and single delimiters between them.
#[inline]
pub(super) fn plain_row<const N: usize>(
    text: &[u8],
    delimiter: Delimiter,
    numbers: &mut [u64; N],
) -> Option<usize> {
    let window = text.first_chunk()?;
    let (mut ends, mut start) = (non_digits(window), 0);
    for (column, number) in numbers.iter_mut().enumerate() {
        let end = ends.trailing_zeros() as usize;
        if end >= WINDOW || end <= start {
            return None;
        }
        let separates = match delimiter {
            _ if column == N - 1 => matches!(window[end], b'\n' | b'\r'),
            Delimiter::Spaces => matches!(window[end], b' ' | b'\t'),
            Delimiter::Byte(byte) => window[end] == byte,
            Delimiter::None => false,
        };
        if !separates || (window[start] == b'0' && end - start > 1) {
            return None;
        }
        *number = if end - start <= 8 {
            join(values(window, start), end - start)
        } else {
            digits(&window[start..end])?
        };
        (ends, start) = (ends & (ends - 1), end + 1);
    }
    if window[start - 1] == b'\r' && window[start] == b'\n' {
        return Some(start + 1);
    }
    Some(start)
}
