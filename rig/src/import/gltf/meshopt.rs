//! Buffer views under `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use super::data::Data;
use crate::import::error::{Fault, fault};
use serde_json::Value;

#[cfg(not(feature = "meshopt"))]
pub fn decode(_: &Data, _: &Value) -> Result<Vec<u8>, Fault> {
    Err(fault!("it is compressed with meshopt, which needs the `meshopt` feature of sinew-rig"))
}

/// The library asserts what the format requires, so all of that is checked first.
#[cfg(feature = "meshopt")]
pub fn decode(data: &Data, settings: &Value) -> Result<Vec<u8>, Fault> {
    use bytemuck::{cast_slice, cast_slice_mut};
    use meshopt::encoding as codec;

    let number =
        |key: &str| super::json::index(&settings[key]).ok_or_else(|| fault!("its meshopt `{key}` is not a count"));
    let (count, stride) = (number("count")?, number("byteStride")?);
    let encoded = data.range(number("buffer")?, number("byteOffset").unwrap_or(0), number("byteLength")?)?;
    data.spend(count.saturating_mul(stride.max(4)) / 4)?;
    let damaged = |_| fault!("its meshopt data is damaged");
    let indices = |list: Vec<u32>| list.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect();
    let mode = settings["mode"].as_str().unwrap_or_default();
    let unfit = || fault!("meshopt mode `{mode}` cannot hold {count} elements of {stride} bytes");
    macro_rules! attributes {
        ($($words:literal)*) => {
            match stride / 4 {
                $($words => codec::decode_vertex_buffer::<Element<$words>>(encoded, count).map(|list| list.iter().flat_map(|e| e.0).collect()),)*
                _ => return Err(unfit()),
            }
        };
    }
    let words: Result<Vec<u32>, _> = match (mode, stride) {
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => {
            return codec::decode_index_buffer(encoded, count).map(indices).map_err(damaged);
        }
        ("INDICES", 2 | 4) => return codec::decode_index_sequence(encoded, count).map(indices).map_err(damaged),
        ("ATTRIBUTES", _) if stride % 4 == 0 => attributes!(
            1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
            33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
        ),
        _ => return Err(unfit()),
    };
    let mut words = words.map_err(damaged)?;
    match (settings["filter"].as_str().unwrap_or("NONE"), stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => codec::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => codec::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => codec::decode_filter_quat(cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => codec::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
        ("COLOR", 4) => codec::decode_filter_color::<i8>(cast_slice_mut(&mut words)),
        ("COLOR", 8) => codec::decode_filter_color::<i16>(cast_slice_mut(&mut words)),
        (filter, _) => return Err(fault!("meshopt filter `{filter}` is not for elements of {stride} bytes")),
    }
    Ok(cast_slice(&words).to_vec())
}

/// The library takes an element's size from its type.
#[cfg(feature = "meshopt")]
#[derive(Clone)]
#[repr(transparent)]
struct Element<const WORDS: usize>([u32; WORDS]);

#[cfg(feature = "meshopt")]
impl<const WORDS: usize> Default for Element<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}
