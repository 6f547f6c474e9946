//! Who is near whom: positions sorted along strips of ground.

use crate::math::level;
use sinew_rig::glam::Vec3;

/// The width of a strip, in metres. Strips run along X.
const STRIP: f32 = 4.0;

#[derive(Clone, Debug, Default)]
pub struct Grid(Vec<Entry>);

#[derive(Clone, Debug)]
struct Entry {
    /// The strip, and the place along it in centimetres.
    key: [i32; 2],
    index: usize,
    position: Vec3,
}

fn key(at: Vec3) -> [i32; 2] {
    [floor(at.z / STRIP), floor(at.x * 100.0)]
}

/// On plain x86-64, the standard `floor` is a library call.
fn floor(number: f32) -> i32 {
    let whole: i32 = number as i32;
    whole.saturating_sub(i32::from(whole as f32 > number))
}

impl Grid {
    /// Replaces the positions. Each comes with its index.
    pub fn fill(&mut self, positions: impl Iterator<Item = (usize, Vec3)>) {
        self.0.clear();
        self.0.extend(positions.map(|(index, position)| Entry { key: key(position), index, position }));
        self.0.sort_unstable_by_key(|entry| (entry.key, entry.index));
    }

    /// Gives the index of everyone within `reach` metres of `centre`, along the ground.
    pub fn within(&self, centre: Vec3, reach: f32, mut visit: impl FnMut(usize)) {
        let (low, high) = (key(centre - reach), key(centre + reach));
        let mut place: usize = self.0.partition_point(|entry| entry.key < low);
        while let Some(entry) = self.0.get(place).filter(|entry| entry.key <= high) {
            let [strip, along] = entry.key;
            if (low[1]..=high[1]).contains(&along) {
                if level(entry.position - centre).length() <= reach {
                    visit(entry.index);
                }
                place += 1;
            } else {
                let next: [i32; 2] = [strip + i32::from(along > high[1]), low[1]];
                place += self.0[place..].partition_point(|entry| entry.key < next);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    #[test]
    fn within_finds_what_trying_everyone_does() {
        let mut random: Random = Random(3);
        let all: Vec<Vec3> =
            (0..300).map(|_| Vec3::new(random.range(-20.0, 20.0), 0.0, random.range(-20.0, 20.0))).collect();
        let mut grid: Grid = Grid::default();
        grid.fill(all.iter().copied().enumerate());
        for (centre, reach) in all.iter().zip([0.5, 3.5, 12.0, f32::INFINITY].into_iter().cycle()) {
            let mut found: Vec<usize> = Vec::new();
            grid.within(*centre, reach, |index| found.push(index));
            found.sort_unstable();
            assert!(found.into_iter().eq((0..all.len()).filter(|&index| all[index].distance(*centre) <= reach)));
        }
    }
}
