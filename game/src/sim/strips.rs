//! Who is near whom: positions sorted along strips of ground.

use sinew_rig::glam::{Vec3, Vec3Swizzles};

/// The width of a strip, in metres. Strips run along X.
const STRIP: f32 = 6.0;
/// How many on either side of one, along its strip, are its neighbours.
const NEIGHBOURS: usize = 8;

#[derive(Default)]
pub(super) struct Strips(Vec<Entry>);

struct Entry {
    key: [i32; 2],
    index: usize,
    position: Vec3,
}

fn key(at: Vec3) -> [i32; 2] {
    [(at.z / STRIP).round() as i32, (at.x * 100.0) as i32]
}

impl Strips {
    /// Replaces the positions. Each is known by its index.
    pub fn fill(&mut self, positions: impl Iterator<Item = Vec3>) {
        self.0.clear();
        self.0.extend(positions.enumerate().map(|(index, position)| Entry { key: key(position), index, position }));
        self.0.sort_unstable_by_key(|entry| (entry.key, entry.index));
    }

    /// Each index, with those of its neighbours and itself.
    pub fn neighbours(&self) -> impl Iterator<Item = (usize, impl Iterator<Item = usize>)> {
        self.0.iter().enumerate().map(|(place, entry)| {
            let near = self.0[place.saturating_sub(NEIGHBOURS)..].iter().take(2 * NEIGHBOURS + 1);
            (entry.index, near.map(|near| near.index))
        })
    }

    /// Gives the index of everyone within `reach` metres of `centre`, along the ground.
    pub fn within(&self, centre: Vec3, reach: f32, mut visit: impl FnMut(usize)) {
        let (low, high) = (key(centre - reach), key(centre + reach));
        for strip in low[0]..=high[0] {
            let first = self.0.partition_point(|entry| entry.key < [strip, low[1]]);
            let row = self.0[first..].iter().take_while(|entry| entry.key <= [strip, high[1]]);
            row.filter(|entry| entry.position.xz().distance(centre.xz()) <= reach).for_each(|entry| visit(entry.index));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::Random;

    #[test]
    fn within_finds_what_trying_everyone_does() {
        let mut random = Random(3);
        let all: Vec<_> =
            (0..300).map(|_| Vec3::new(random.range(-20.0, 20.0), 0.0, random.range(-20.0, 20.0))).collect();
        let mut strips = Strips::default();
        strips.fill(all.iter().copied());
        for centre in &all {
            let mut found = Vec::new();
            strips.within(*centre, 3.5, |index| found.push(index));
            found.sort_unstable();
            assert!(found.into_iter().eq((0..all.len()).filter(|&index| all[index].distance(*centre) <= 3.5)));
        }
    }
}
