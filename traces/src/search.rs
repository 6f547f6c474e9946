//! Finds what a weapon on a path touches in a scene, and decides which of those touches count.

use smallvec::SmallVec;

use crate::advance::first_touch;
use crate::path::Path;
use crate::scene::Item;
use crate::shape::Rod;
use crate::weapon::Extent;
use crate::{Hit, Level, Scene, Status, Struck, level};

/// How often one swing may hit the same target.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Repeat {
    /// Once for each owner. After a hit on the body, that owner's shield and blade are ignored too.
    #[default]
    OncePerOwner,
    /// Once for each part of each owner.
    OncePerPart,
    /// For each owner, again after this many seconds: at least 0.001.
    Every(f32),
}

/// Which items of a scene a weapon can strike.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Filter {
    pub layers: u32,
    pub ignored: SmallVec<[u32; 4]>,
}

impl Filter {
    pub fn ignoring(owner: u32) -> Self {
        Self { layers: u32::MAX, ignored: SmallVec::from_slice(&[owner]) }
    }

    pub fn admits(&self, item: &Item) -> bool {
        item.layers & self.layers != 0 && item.struck.owner().is_none_or(|owner| !self.ignored.contains(&owner))
    }
}

/// What one swing has hit so far, and when, in seconds from the start of the current step.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Memory {
    pub repeat: Repeat,
    pub struck: SmallVec<[(Struck, f32); 8]>,
}

impl Memory {
    fn same(&self, a: Struck, b: Struck) -> bool {
        if self.repeat == Repeat::OncePerPart { a == b } else { a.owner() == b.owner() }
    }

    /// The time from which `target` can be hit.
    pub fn ready(&self, target: Struck) -> f32 {
        match (self.struck.iter().find(|(struck, _)| self.same(*struck, target)), self.repeat) {
            (None, _) => f32::NEG_INFINITY,
            (Some((_, time)), Repeat::Every(seconds)) => time + seconds,
            (Some(_), _) => f32::INFINITY,
        }
    }

    fn note(&mut self, hit: &Hit) {
        match self.struck.iter().position(|(struck, _)| self.same(*struck, hit.struck)) {
            Some(index) => self.struck[index].1 = hit.time,
            None => self.struck.push((hit.struck, hit.time)),
        }
    }

    pub fn end_step(&mut self, dt: f32) {
        if let Repeat::Every(seconds) = self.repeat {
            self.struck.retain(|(_, time)| {
                *time -= dt;
                *time + seconds > 0.0
            });
        }
    }

    /// Moves the hits that count from `pending` to `found`, in order, up to one that stops the blow.
    /// `again` searches an item anew from a later time.
    pub fn accept(
        &mut self,
        pending: &mut Vec<(Hit, usize)>,
        found: &mut Vec<Hit>,
        mut again: impl FnMut(usize, f32) -> Option<Hit>,
    ) {
        while let Some(&(hit, _)) = pending.iter().min_by(|a, b| a.0.order(&b.0)) {
            found.push(hit);
            if hit.struck.stops() {
                return;
            }
            self.note(&hit);
            pending.retain_mut(|(other, item)| {
                let ready = self.ready(other.struck);
                other.time >= ready || again(*item, ready).map(|later| *other = later).is_some()
            });
        }
    }
}

/// Marks a pending hit on the level, which is no item of the scene.
pub(crate) const NO_ITEM: usize = usize::MAX;

/// The sections of a weapon on their way through part of a step.
pub(crate) struct Search<'a, R> {
    pub rods: R,
    pub extent: Extent,
    pub path: Path<'a>,
    pub span: (f32, f32),
    pub status: Status,
}

impl<R: Iterator<Item = Rod> + Clone> Search<'_, R> {
    /// Adds the first hit on the level and on each nearby item to `pending`.
    pub fn gather(
        &mut self,
        scene: &Scene,
        level: &(impl Level + ?Sized),
        filter: &Filter,
        memory: &Memory,
        pending: &mut Vec<(Hit, usize)>,
    ) {
        scene.near(&self.path.bounds(self.extent.center, self.extent.radius), |index, item| {
            if filter.admits(item) {
                pending.extend(self.item(scene, item, memory.ready(item.struck)).map(|hit| (hit, index)));
            }
        });
        pending.extend(self.level(level).map(|hit| (hit, NO_ITEM)));
    }

    pub fn item(&mut self, scene: &Scene, item: &Item, from: f32) -> Option<Hit> {
        let (path, theirs) = (self.path, scene.path(item));
        self.earliest(
            from,
            |rod, span| Ok(first_touch(rod, path, &item.solid, theirs, span)?.map(|t| (t, item.struck))),
        )
    }

    pub fn level(&mut self, level: &(impl Level + ?Sized)) -> Option<Hit> {
        let path = self.path;
        self.earliest(self.span.0, |rod, span| {
            Ok(level::first_touch(rod, path, level, span)?.map(|(touch, id)| (touch, Struck::Level { id })))
        })
    }

    /// The hit of the section that touches first.
    pub fn earliest(
        &mut self,
        from: f32,
        touch: impl Fn(&Rod, (f32, f32)) -> Result<Option<(crate::Touch, Struck)>, Status>,
    ) -> Option<Hit> {
        let from = from.max(self.span.0);
        if from > self.span.1 {
            return None;
        }
        let mut best: Option<Hit> = None;
        for (section, rod) in self.rods.clone().enumerate() {
            match touch(&rod, (from, best.map_or(self.span.1, |best| best.time))) {
                Ok(Some((touch, struck))) => {
                    let hit = Hit::new(touch, section, struck, { self.path }.seek(touch.time).placement(touch.time));
                    if best.is_none_or(|best| hit.order(&best).is_lt()) {
                        best = Some(hit);
                    }
                }
                Ok(None) => {}
                Err(status) => self.status = status,
            }
        }
        best
    }
}
