//! Tells from its name which joint of the body another armature's joint copies.

use sinew_rig::{JointId, Skeleton};
use std::collections::BTreeMap;

/// A name without its namespace, case or punctuation.
pub fn stem(name: &str) -> String {
    let bare = name.rsplit([':', '|']).next().and_then(|name| name.split('#').next()).unwrap_or(name);
    let letters: String = bare.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    if letters.is_empty() { name.into() } else { letters }
}

/// The stem without the number that Blender gives a copy, as in `Hips.001`.
fn unnumbered(name: &str) -> String {
    let is_number = |end: &str| end.len() == 3 && end.bytes().all(|byte| byte.is_ascii_digit());
    stem(name.rsplit_once('.').filter(|(_, end)| is_number(end)).map_or(name, |(start, _)| start))
}

/// One way to read a joint's name: as a name of the body with a prefix and a suffix.
#[derive(Clone)]
pub struct Reading<'a> {
    pub affixes: [String; 2],
    /// The joints of the body that have this name.
    pub namesakes: &'a [JointId],
}

/// The joints of the body by name, without the prefix and suffix that all of them share.
pub struct BodyNames(BTreeMap<String, Vec<JointId>>);

impl BodyNames {
    pub fn new(skeleton: &Skeleton, joints: &[JointId]) -> Self {
        let mut names: Vec<Vec<char>> =
            joints.iter().map(|&j| unnumbered(skeleton.name(j)).chars().collect()).collect();
        // Once for the prefix, and once more, backward, for the suffix.
        for _ in 0..2 {
            let is_shared = |&i: &usize| names.iter().all(|name| i + 1 < name.len() && name[i] == names[0][i]);
            let shared = (0..names.first().map_or(0, Vec::len)).take_while(is_shared).count();
            for name in &mut names {
                name.drain(..shared);
                name.reverse();
            }
        }
        let mut by_name: BTreeMap<String, Vec<JointId>> = BTreeMap::new();
        for (name, &joint) in names.into_iter().zip(joints) {
            by_name.entry(name.into_iter().collect()).or_default().push(joint);
        }
        Self(by_name)
    }

    /// The likeliest come first: those with the shortest affixes.
    pub fn readings(&self, name: &str) -> Vec<Reading<'_>> {
        let (name, mut readings) = (unnumbered(name), Vec::new());
        for (own, namesakes) in &self.0 {
            let affixes = name.rsplit_once(own).map(|(prefix, suffix)| [prefix.into(), suffix.into()]);
            readings.extend(affixes.map(|affixes| Reading { affixes, namesakes }));
        }
        readings.sort_by_key(|reading| reading.affixes.iter().map(String::len).sum::<usize>());
        readings
    }
}
