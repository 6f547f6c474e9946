//! Boxes along the world's axes, and finding the trees in one.

use crate::glam::Vec3A;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Bounds {
    /// Overlaps nothing, however it is grown or moved.
    pub const EMPTY: Self = Self { min: Vec3A::splat(1e20), max: Vec3A::splat(-1e20) };

    #[inline]
    pub fn new(min: impl Into<Vec3A>, max: impl Into<Vec3A>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn grown(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    #[inline]
    pub fn translated(self, by: Vec3A) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// All that it passes through when it moves by `travel`.
    #[inline]
    pub fn swept(self, travel: Vec3A) -> Self {
        self.union(self.translated(travel))
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    pub fn center(self) -> Vec3A {
        self.min.midpoint(self.max)
    }

    pub fn half(self) -> Vec3A {
        0.5 * (self.max - self.min)
    }
}

/// The bounds of the trees in world space, sorted along X.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Index {
    entries: Vec<(Bounds, usize)>,
    widest: f32,
}

impl Index {
    /// Fills it with these bounds, each with its tree's slot.
    pub fn rebuild(&mut self, entries: impl Iterator<Item = (Bounds, usize)>) {
        self.entries.clear();
        self.entries.extend(entries.filter(|(bounds, _)| !bounds.is_empty()));
        self.entries.sort_unstable_by(|a, b| a.0.min.x.total_cmp(&b.0.min.x).then(a.1.cmp(&b.1)));
        self.widest = self.entries.iter().fold(0.0, |widest, (bounds, _)| widest.max(bounds.max.x - bounds.min.x));
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The slots whose bounds overlap these.
    pub fn near(&self, bounds: Bounds) -> impl Iterator<Item = usize> + '_ {
        let first = self.entries.partition_point(|(entry, _)| entry.min.x < bounds.min.x - self.widest);
        let strip = self.entries[first..].iter().take_while(move |(entry, _)| entry.min.x <= bounds.max.x);
        strip.filter(move |(entry, _)| entry.overlaps(bounds)).map(|(_, slot)| *slot)
    }
}
