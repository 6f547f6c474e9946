//! Finds what a weapon on a path touches in a scene, and decides which of those touches count.

use smallvec::SmallVec;

use crate::batch::{Batch, Case, Mover};
use crate::grid::Bounds;
use crate::path::Path;
use crate::piece::Piece;
use crate::scene::Item;
use crate::shape::Rod;
use crate::{Hit, Level, Scene, Shape, Status, Struck, level};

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

/// The working memory of a search.
#[derive(Clone, Debug)]
pub(crate) struct Workspace {
    legs: Vec<Leg>,
    candidates: Vec<Candidate>,
    batch: Batch,
}

impl Workspace {
    /// With room for a usual sweep.
    pub fn new() -> Self {
        Self { legs: Vec::with_capacity(256), candidates: Vec::with_capacity(1024), batch: Batch::default() }
    }
}

/// One section of a weapon during one piece of its path.
#[derive(Clone, Copy, Debug)]
struct Leg {
    piece: usize,
    section: usize,
    shape: Shape,
    bounds: Bounds,
}

/// A leg and a stretch of an item that the broad phase has let through, by their indices.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    leg: usize,
    item: usize,
    stretch: usize,
    span: (f32, f32),
}

/// The sections of a weapon on their way through part of a step. Hits lack their placement until [`Search::place`].
pub(crate) struct Search<'a, R> {
    pub rods: R,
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
        (filter, memory): (&Filter, &Memory),
        work: &mut Workspace,
        pending: &mut Vec<(Hit, usize)>,
    ) {
        let bounds = self.lay_out(&mut work.legs);
        work.candidates.clear();
        scene.near(&bounds, |index, item| {
            if filter.admits(item) {
                self.propose(scene, index, memory.ready(item.struck), work);
            }
        });
        self.narrow(scene, work, |hit, item| pending.push((hit, item)));
        pending.extend(self.level(level).map(|hit| (hit, NO_ITEM)));
    }

    /// Searches one item anew, `from` a later time. It follows [`Search::gather`].
    pub fn item(&mut self, scene: &Scene, item: usize, from: f32, work: &mut Workspace) -> Option<Hit> {
        if item == NO_ITEM || from > self.span.1 {
            return None;
        }
        let mut found = None;
        work.candidates.clear();
        self.propose(scene, item, from, work);
        self.narrow(scene, work, |hit, _| found = Some(hit));
        found
    }

    /// Gives hits the weapon's placement at their times.
    pub fn place(&self, hits: &mut [Hit]) {
        hits.iter_mut().for_each(|hit| hit.placement = { self.path }.seek(hit.time).placement(hit.time));
    }

    /// Cuts the weapon's way into legs, and gives the bounds of all.
    fn lay_out(&self, legs: &mut Vec<Leg>) -> Bounds {
        legs.clear();
        for (piece, Piece { motion, .. }) in self.path.pieces.iter().enumerate() {
            legs.extend(self.rods.clone().enumerate().map(|(section, Rod { a, b, radius })| {
                let bounds = motion.bounds(a, radius).union(motion.bounds(b, radius));
                Leg { piece, section, shape: Shape::capsule(a.into(), b.into(), radius), bounds }
            }));
        }
        legs.iter().fold(Bounds::EMPTY, |all, leg| all.union(leg.bounds))
    }

    /// Adds a candidate for each leg that comes near an item `from` a time on.
    #[inline]
    fn propose(&self, scene: &Scene, item: usize, from: f32, work: &mut Workspace) {
        for (leg, own) in work.legs.iter().enumerate().filter(|(_, leg)| leg.bounds.overlaps(&scene.bounds[item])) {
            let piece = &self.path.pieces[own.piece];
            let span = (piece.start.max(self.span.0).max(from), piece.end.min(self.span.1));
            for stretch in scene.stretches_in(&scene.items[item], span).filter(|_| span.0 <= span.1) {
                let (start, end) = scene.stretches[stretch].span;
                work.candidates.push(Candidate { leg, item, stretch, span: (span.0.max(start), span.1.min(end)) });
            }
        }
    }

    /// Sweeps the candidates, and gives the first hit on each item with its index.
    fn narrow(&mut self, scene: &Scene, work: &mut Workspace, mut found: impl FnMut(Hit, usize)) {
        let (Workspace { legs, candidates, batch }, pieces) = (work, self.path.pieces);
        let case = |index: usize| {
            let Candidate { leg, item, stretch, span } = candidates[index];
            let (piece, stretch) = (&pieces[legs[leg].piece], &scene.stretches[stretch]);
            let weapon = Mover { shape: legs[leg].shape, motion: &piece.motion, span: (piece.start, piece.end) };
            Case {
                weapon,
                target: Mover { shape: scene.items[item].shape, motion: &stretch.motion, span: stretch.span },
                span,
            }
        };
        // An item's candidates come together.
        let mut best: Option<(Hit, usize)> = None;
        batch.sweep(candidates.len(), case, |index, answer| {
            let Candidate { leg, item, .. } = candidates[index];
            let Ok(touch) = answer.inspect_err(|status| self.status = *status) else { return };
            let hit = Hit::new(touch, legs[leg].section, scene.items[item].struck);
            if let Some((hit, item)) = best.take_if(|(_, own)| *own != item) {
                found(hit, item);
            }
            if best.as_ref().is_none_or(|(best, _)| hit.order(best).is_lt()) {
                best = Some((hit, item));
            }
        });
        best.into_iter().for_each(|(hit, item)| found(hit, item));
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
                    let hit = Hit::new(touch, section, struck);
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
