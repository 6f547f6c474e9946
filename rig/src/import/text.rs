//! Text as editors save it.

use std::borrow::Cow;

/// Drops a byte-order mark and converts UTF-16. Anything else, binary files included, stays as it is.
pub fn to_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (wide, unit): (_, fn([u8; 2]) -> u16) = match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => return rest.into(),
        [0xFF, 0xFE, rest @ ..] => (rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => (rest, u16::from_be_bytes),
        _ => return bytes.into(),
    };
    let units = wide.as_chunks().0.iter().copied().map(unit);
    char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect::<String>().into_bytes().into()
}

/// UTF-8 if it is that, and otherwise Latin-1, which has the accented letters of Windows-1252.
#[cfg(any(feature = "gltf", feature = "bvh"))]
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| bytes.iter().map(|&byte| char::from(byte)).collect(), Cow::Borrowed)
}
