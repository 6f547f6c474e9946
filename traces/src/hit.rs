//! What a sweep reports.

use std::cmp::Ordering;
use std::ops::Deref;

use glam::Vec3;

use crate::piece::Piece;
use crate::search::Workspace;
use crate::{Placement, Touch};

/// What was struck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Struck {
    /// A [`Hurt::shield`](crate::Hurt::shield). It stops the blow.
    Shield {
        /// Whose it is.
        owner: u32,
        /// The number it was given.
        part: u32,
    },
    /// A weapon from [`Scene::add_blade`](crate::Scene::add_blade). It stops the blow.
    Blade {
        /// Whose it is.
        owner: u32,
        /// Index into that weapon's sections.
        section: usize,
    },
    /// Level geometry. It stops the blow.
    Level {
        /// The [`Nearest::id`](crate::Nearest::id) that the level gave.
        id: u64,
    },
    /// A [`Hurt::body`](crate::Hurt::body). A blade goes on; a projectile stops.
    Body {
        /// Whose it is.
        owner: u32,
        /// The number it was given.
        part: u32,
    },
}

impl Struck {
    /// Whose it is. The level is nobody's.
    pub fn owner(&self) -> Option<u32> {
        match *self {
            Self::Shield { owner, .. } | Self::Blade { owner, .. } | Self::Body { owner, .. } => Some(owner),
            Self::Level { .. } => None,
        }
    }

    /// Whether it ends a swing.
    pub fn stops(&self) -> bool {
        !matches!(self, Self::Body { .. })
    }
}

/// One contact of a weapon, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Hit {
    /// Seconds into the step.
    pub time: f32,
    /// On the surface that was struck, in metres.
    pub point: Vec3,
    /// Unit direction out of that surface, toward the weapon.
    pub normal: Vec3,
    /// Velocity of the weapon at `point` less that of the surface there, in m/s.
    pub velocity: Vec3,
    /// How far the two overlap, in metres. Above zero only if they did so when the search began.
    pub depth: f32,
    /// Index into [`Weapon::sections`](crate::Weapon::sections).
    pub section: usize,
    /// What was struck.
    pub struck: Struck,
    /// Where the weapon was at `time`.
    pub placement: Placement,
}

impl Hit {
    pub(crate) fn new(touch: Touch, section: usize, struck: Struck) -> Self {
        let Touch { time, point, normal, velocity, depth } = touch;
        Self { time, point, normal, velocity, depth, section, struck, placement: Placement::IDENTITY }
    }

    /// By time. At equal times, what stops a blow comes first, and then the deeper overlap.
    #[inline]
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        self.time.total_cmp(&other.time).then_with(|| {
            (other.struck.stops().cmp(&self.struck.stops()))
                .then(other.depth.total_cmp(&self.depth))
                .then(self.struck.cmp(&other.struck))
        })
    }
}

/// The hits of the latest sweep in time order, as a slice. If something stopped the blow, it is the last.
///
/// This is scratch, and also holds the sweep's working memory: keep one for each thread and reuse it.
#[derive(Clone, Debug)]
pub struct Hits {
    pub(crate) found: Vec<Hit>,
    /// The first hit on each nearby item or owner in the scene, with that item's index.
    pub(crate) pending: Vec<(Hit, usize)>,
    pub(crate) pieces: Vec<Piece>,
    pub(crate) rays: Vec<(Vec3, Vec3)>,
    pub(crate) work: Workspace,
}

impl Hits {
    /// No hits, and room for a usual sweep.
    pub fn new() -> Self {
        Self {
            found: Vec::with_capacity(16),
            pending: Vec::with_capacity(64),
            pieces: Vec::with_capacity(256),
            rays: Vec::new(),
            work: Workspace::new(),
        }
    }

    /// The hit that stopped the blow, if any did.
    pub fn stop(&self) -> Option<&Hit> {
        self.found.last().filter(|hit| hit.struck.stops())
    }

    pub(crate) fn clear(&mut self) {
        self.found.clear();
        self.pending.clear();
        self.pieces.clear();
        self.rays.clear();
    }
}

impl Default for Hits {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for Hits {
    type Target = [Hit];

    fn deref(&self) -> &[Hit] {
        &self.found
    }
}

impl<'a> IntoIterator for &'a Hits {
    type Item = &'a Hit;
    type IntoIter = std::slice::Iter<'a, Hit>;

    fn into_iter(self) -> Self::IntoIter {
        self.found.iter()
    }
}
