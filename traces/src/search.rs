//! Finds what a weapon on a path touches in a scene, and decides which of those touches count.

use smallvec::SmallVec;

use crate::grid::Bounds;
use crate::narrow::{Case, Mover, first_touches};
use crate::path::Path;
use crate::scene::Item;
use crate::shape::Rod;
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
        item.layers & self.layers != 0 && !self.ignores(item.owner)
    }

    #[inline]
    fn ignores(&self, owner: u32) -> bool {
        self.ignored.contains(&owner)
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
    #[inline]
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
        pending.sort_unstable_by(|a, b| b.0.order(&a.0).then((b.0.section, b.1).cmp(&(a.0.section, a.1))));
        while let Some((hit, item)) = pending.pop() {
            if hit.time >= self.ready(hit.struck) {
                found.push(hit);
                if hit.struck.stops() {
                    return;
                }
                self.note(&hit);
            }
            if let Repeat::Every(_) = self.repeat
                && let Some(next) = again(item, self.ready(hit.struck))
            {
                pending.insert(pending.partition_point(|other| other.0.order(&next).is_gt()), (next, item));
            }
        }
    }
}

/// Marks a pending hit on the level, which is no item of the scene.
pub(crate) const NO_ITEM: usize = usize::MAX;

/// The working memory of a search.
#[derive(Clone, Debug)]
pub(crate) struct Workspace {
    /// Each section of the weapon during each piece of its path, and the bounds and the open seconds of its way there.
    /// Rays keep their targets here instead.
    pub legs: Vec<Mover>,
    ways: Vec<(Bounds, (f32, f32))>,
    /// The legs and stretches that the broad phase has let through, and the item of each.
    pub cases: Vec<Case>,
    pub items: Vec<usize>,
}

impl Workspace {
    /// With room for a usual sweep.
    pub fn new() -> Self {
        Self {
            legs: Vec::with_capacity(256),
            ways: Vec::with_capacity(256),
            cases: Vec::with_capacity(1024),
            items: Vec::with_capacity(1024),
        }
    }

    pub fn clear_cases(&mut self) {
        self.cases.clear();
        self.items.clear();
    }
}

/// The sections of a weapon on their way through part of a step. Hits lack their placement until [`Search::place`].
pub(crate) struct Search<'a, R> {
    pub rods: R,
    pub path: Path<'a>,
    pub span: (f32, f32),
    pub status: Status,
}

impl<R: Iterator<Item = Rod> + Clone> Search<'_, R> {
    /// Adds the first hit on the level and on each nearby item or owner to `pending`.
    pub fn gather(
        &mut self,
        scene: &Scene,
        level: &(impl Level + ?Sized),
        (filter, memory): (&Filter, &Memory),
        work: &mut Workspace,
        pending: &mut Vec<(Hit, usize)>,
    ) {
        let bounds = self.lay_out(work);
        // Where an owner is hit once, only the first of its items to be touched matters, so they race.
        let by_owner: bool = memory.repeat == Repeat::OncePerOwner;
        work.clear_cases();
        // An owner's items mostly come together: the owner at hand, from when it can be hit, and its first case.
        let mut run: Option<(u32, f32, usize)> = None;
        scene.near(&bounds, |index, item| {
            let (_, from, first) = match run {
                Some(run) if run.0 == item.owner && by_owner => run,
                _ if filter.ignores(item.owner) => return,
                _ => *run.insert((item.owner, memory.ready(item.struck), work.cases.len())),
            };
            if item.layers & filter.layers != 0 {
                self.propose(scene, index, from, work.cases.len() > first, work);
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
        work.clear_cases();
        self.propose(scene, item, from, false, work);
        self.narrow(scene, work, |hit, _| found = Some(hit));
        found
    }

    /// Gives hits the weapon's placement at their times.
    pub fn place(&self, hits: &mut [Hit]) {
        hits.iter_mut().for_each(|hit| hit.placement = { self.path }.seek(hit.time).placement(hit.time));
    }

    /// Cuts the weapon's way into legs, and gives the bounds of all.
    fn lay_out(&self, work: &mut Workspace) -> Bounds {
        work.legs.clear();
        work.ways.clear();
        let mut all = Bounds::EMPTY;
        for piece in self.path.pieces {
            for rod in self.rods.clone() {
                let bounds = rod.bounds(&piece.motion);
                work.legs.push(Mover::new(rod.into(), piece.motion, (piece.start, piece.end)));
                work.ways.push((bounds, (piece.start.max(self.span.0), piece.end.min(self.span.1))));
                all = all.union(bounds);
            }
        }
        all
    }

    /// Adds a race of the legs that come near an item `from` a time on. If it `joins`, it goes on the race before it.
    #[inline(always)]
    fn propose(&self, scene: &Scene, item: usize, from: f32, mut joins: bool, work: &mut Workspace) {
        let (own, bounds) = (&scene.items[item], &scene.bounds[item]);
        for (weapon, (way, (start, end))) in (0..).zip(&work.ways) {
            let span = (later(*start, from), *end);
            if !way.overlaps(bounds) || span.0 > span.1 {
                continue;
            }
            for stretch in scene.stretches_in(own, span) {
                let (start, end) = scene.stretches[stretch].span();
                let span = (later(span.0, start), sooner(span.1, end));
                work.cases.push(Case { weapon, target: stretch as u32, span, is_rival: joins });
                work.items.push(item);
                joins = true;
            }
        }
    }

    /// Sweeps the cases, and gives the first hit of each race with its item's index.
    fn narrow(&self, scene: &Scene, work: &Workspace, mut found: impl FnMut(Hit, usize)) {
        let (sections, mut best) = (self.rods.clone().count(), None::<(Hit, usize)>);
        first_touches([&work.legs, &scene.stretches], &work.cases, &mut |index, touch| {
            let (leg, item) = (work.cases[index].weapon as usize, work.items[index]);
            let hit = Hit::new(touch, leg % sections, scene.items[item].struck);
            let is_over =
                |&mut (_, case): &mut (Hit, usize)| work.cases[case + 1..=index].iter().any(|case| !case.is_rival);
            if let Some((hit, case)) = best.take_if(is_over) {
                found(hit, work.items[case]);
            }
            if best.as_ref().is_none_or(|(best, _)| hit.order(best).is_lt()) {
                best = Some((hit, index));
            }
        });
        best.into_iter().for_each(|(hit, case)| found(hit, work.items[case]));
    }

    /// The hit of the section that touches the level first.
    pub fn level(&mut self, level: &(impl Level + ?Sized)) -> Option<Hit> {
        let mut best: Option<Hit> = None;
        for (section, rod) in self.rods.clone().enumerate() {
            match level::first_touch(&rod, self.path, level, (self.span.0, best.map_or(self.span.1, |best| best.time)))
            {
                Ok(Some((touch, id))) => {
                    let hit = Hit::new(touch, section, Struck::Level { id });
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

/// One instruction, where `f32::max` takes four to look after NaN.
#[inline(always)]
fn later(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn sooner(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
