//! Buffer views under `EXT_meshopt_compression`.

use super::data::Data;
use crate::import::error::{Fault, fault};
use serde_json::Value;

pub fn decode(_: &Data, _: &Value) -> Result<Vec<u8>, Fault> {
    Err(fault!("it is compressed with meshopt, which needs the `meshopt` feature of sinew-rig"))
}
