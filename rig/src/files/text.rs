//! Bytes to text: `chardetng` tells the encoding and `encoding_rs` decodes it.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use std::borrow::Cow;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// How much of a file decides its encoding.
const SAMPLE_BYTES: usize = 1 << 16;

/// The content of a text file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Text<'a> {
    /// Without its byte-order mark.
    pub content: Cow<'a, str>,
    /// What to tell the user if a name may have come out wrong: the encoding was inferred, or some bytes were not valid.
    pub warning: Option<String>,
}

/// Reads a plain file of up to `max_bytes` as [`decode_text`] does. An error does not repeat the path.
pub fn read_text(path: impl AsRef<Path>, max_bytes: usize) -> io::Result<Text<'static>> {
    let bytes = read_bytes(path.as_ref(), max_bytes)?;
    let Text { content, warning } = decode_text(&bytes)?;
    Ok(Text { content: Cow::Owned(content.into_owned()), warning })
}

/// Decodes UTF-8, UTF-16 with a byte-order mark, or a legacy encoding such as Windows-1252 or Shift JIS.
pub fn decode_text(bytes: &[u8]) -> io::Result<Text<'_>> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // Only the words with other bytes than ASCII say anything, and megabytes of numbers would take seconds to weigh.
    let words = bytes.split_inclusive(|&byte| byte < b'0').filter(|word| !word.is_ascii());
    let sample: Vec<u8> = words.flatten().copied().take(SAMPLE_BYTES).collect();
    detector.feed(&sample, sample.len() < SAMPLE_BYTES);
    let (content, encoding, damaged) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    if content.chars().take(2).any(|c| c == '\0') {
        let why = "it is not text, or its encoding is UTF-32 or UTF-16 without a byte-order mark; save it as UTF-8";
        return Err(io::Error::new(ErrorKind::InvalidData, why));
    }
    let name = encoding.name();
    let warning = if damaged {
        Some(format!("some bytes are not valid in its encoding, {name}, and became \u{fffd}; save it as UTF-8"))
    } else {
        let inferred = !name.starts_with("UTF");
        inferred.then(|| {
            format!("its encoding is not UTF-8 and was taken to be {name}; check its names, or save it as UTF-8")
        })
    };
    Ok(Text { content, warning })
}

/// The bytes of a plain file. A pipe or a device might never end, so it is not opened.
pub(crate) fn read_bytes(path: &Path, max_bytes: usize) -> io::Result<Vec<u8>> {
    let unreadable = |error: io::Error| io::Error::new(error.kind(), format!("cannot read it: {error}"));
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a file"));
    }
    let length = metadata.len();
    if length > max_bytes as u64 {
        let why = format!("{length} bytes are beyond the limit of {max_bytes}");
        return Err(io::Error::new(ErrorKind::FileTooLarge, why));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    std::fs::File::open(path).and_then(|file| file.take(length).read_to_end(&mut bytes)).map_err(unreadable)?;
    Ok(bytes)
}
