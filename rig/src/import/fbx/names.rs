//! The names and paths of a binary file that are not UTF-8.

use crate::files::decode_text;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Names {
    /// By the file's own bytes.
    decoded: BTreeMap<Vec<u8>, String>,
    pub warning: Option<String>,
}

/// The bytes of an element's name, which only a scene that was loaded with `retain_dom` has.
fn raw_name(element: &ufbx::Element) -> Option<&[u8]> {
    let value = element.dom_node.as_ref()?.values.iter().find(|value| !value.value_blob.is_empty())?;
    // The element's class follows a zero byte.
    value.value_blob.split(|&byte| byte == 0).next()
}

impl Names {
    /// All are decoded together, since one name is too short to tell its encoding.
    pub fn new(scene: &ufbx::Scene) -> Self {
        let paths = scene.textures.iter().flat_map(|t| [&*t.raw_relative_filename, &*t.raw_absolute_filename]);
        let all = scene.elements.iter().filter_map(|element| raw_name(element)).chain(paths);
        let is_legacy = |raw: &&[u8]| str::from_utf8(raw).is_err() && !raw.contains(&b'\n');
        let legacy: Vec<&[u8]> = all.filter(is_legacy).collect::<BTreeSet<_>>().into_iter().collect();
        let lines = legacy.join(&b'\n');
        let Ok(text) = decode_text(&lines) else { return Self::default() };
        let decoded = legacy.iter().zip(text.content.split('\n')).map(|(raw, name)| (raw.to_vec(), name.into()));
        Self { decoded: decoded.collect(), warning: text.warning }
    }

    pub fn of<'a>(&'a self, element: &'a ufbx::Element) -> &'a str {
        self.text(raw_name(element).unwrap_or_default(), &element.name)
    }

    /// The text of `raw`, which ufbx has `read` as UTF-8.
    pub fn text<'a>(&'a self, raw: &[u8], read: &'a str) -> &'a str {
        self.decoded.get(raw).map_or(read, String::as_str)
    }
}
