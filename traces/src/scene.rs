//! Everything that can be struck during one step.

use std::ops::Range;

use crate::grid::{Bounds, Grid};
use crate::path::{Fit, follow};
use crate::piece::Piece;
use crate::placement::Checked;
use crate::shape::{Core, Solid};
use crate::status::check_span;
use crate::{Motion, Placement, Shape, Status, Struck, Weapon};

/// A shape that can be struck, and whose it is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Hurt {
    shape: Shape,
    struck: Struck,
    layers: u32,
}

impl Hurt {
    /// A part of a body. A blade that hits it goes on. The numbers are yours, and come back in each hit.
    pub const fn body(owner: u32, part: u32, shape: Shape) -> Self {
        Self { shape, struck: Struck::Body { owner, part }, layers: 1 }
    }

    /// A shield, or anything else that stops a blow.
    pub const fn shield(owner: u32, part: u32, shape: Shape) -> Self {
        Self { shape, struck: Struck::Shield { owner, part }, layers: 1 }
    }

    /// Puts it on these layers, one for each bit. The default is 1.
    pub const fn with_layers(mut self, layers: u32) -> Self {
        self.layers = layers;
        self
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub shape: Shape,
    pub struck: Struck,
    pub layers: u32,
    stretches: Range<u32>,
}

/// A steady part of an item's motion, and the seconds of the step that it takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    pub motion: Motion,
    pub span: (f32, f32),
}

/// Items that are added one after another share an entry of the grid, up to this many and this width in metres.
const CLUSTER_ITEMS: usize = 24;
const CLUSTER_WIDTH: f32 = 3.9;

/// The hurt shapes, shields and blades of one step, and how each moves.
///
/// This is scratch: fill it anew for each step. It keeps its memory, so a steady step does not allocate. Once
/// filled it is only read, so tracers on several threads can share it.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    dt: f32,
    pub(crate) items: Vec<Item>,
    /// Of each item's way.
    pub(crate) bounds: Vec<Bounds>,
    pub(crate) stretches: Vec<Stretch>,
    /// The items of each entry of the grid. The last cluster is not in it yet, and has these bounds.
    clusters: Vec<Range<usize>>,
    open: Bounds,
    grid: Grid,
}

impl Scene {
    /// An empty scene for a step of `dt` seconds.
    pub fn new(dt: f32) -> Self {
        Self { dt, ..Self::default() }
    }

    /// Empties the scene for a new step of `dt` seconds, from 0 to 10.
    pub fn begin(&mut self, dt: f32) -> Status {
        self.dt = dt;
        self.items.clear();
        self.bounds.clear();
        self.stretches.clear();
        self.clusters.clear();
        self.open = Bounds::EMPTY;
        self.grid.clear();
        Status::of(check_span(dt).map(drop))
    }

    /// The length of the step, in seconds.
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// Adds a shape whose placements at the start and the end of the step are known.
    #[inline]
    pub fn add(&mut self, hurt: Hurt, motion: Motion) -> Status {
        Status::of(self.try_add(hurt, motion))
    }

    /// Adds a shape that goes straight from each of two or more `placements` to the next, in equal parts of the step.
    pub fn add_through(&mut self, hurt: Hurt, placements: &[Placement]) -> Status {
        Status::of(hurt.shape.checked().and_then(|solid| {
            let (dt, first) = (check_span(self.dt)?, self.stretches.len());
            let legs = placements.len().checked_sub(1).filter(|&legs| legs > 0).ok_or(Status::BadSetting)?;
            let time = |leg: usize| dt * (leg as f32 / legs as f32);
            for (leg, ends) in placements.windows(2).enumerate() {
                let motion = Motion::straight(ends[0].checked()?, ends[1].checked()?);
                self.stretches.push(Stretch { motion, span: (time(leg), time(leg + 1)) });
            }
            self.push(hurt, solid, first..first + legs);
            Ok(())
        }))
    }

    /// Adds a shape that follows `path`, a function from seconds into the step to its placement.
    pub fn add_along(&mut self, hurt: Hurt, mut path: impl FnMut(f32) -> Placement) -> Status {
        Status::of(hurt.shape.checked().and_then(|solid| {
            let stretches = self.record(&mut path, solid.reach() + solid.skin)?;
            self.push(hurt, solid, stretches);
            Ok(())
        }))
    }

    /// Adds a weapon that other weapons can meet, on the given layers. It stops their blows.
    ///
    /// `path` is as for [`add_along`](Self::add_along). With two placements, pass `|t| motion.at(t / dt)`.
    pub fn add_blade(
        &mut self,
        owner: u32,
        layers: u32,
        weapon: &Weapon,
        mut path: impl FnMut(f32) -> Placement,
    ) -> Status {
        Status::of(self.record(&mut path, weapon.reach()).map(|stretches| {
            for (index, section) in weapon.sections().iter().enumerate() {
                let hurt = Hurt { shape: section.shape(), struck: Struck::Blade { owner, section: index }, layers };
                self.push(hurt, section.rod.into(), stretches.clone());
            }
        }))
    }

    #[inline]
    fn try_add(&mut self, hurt: Hurt, motion: Motion) -> Result<(), Status> {
        let (solid, span) = (hurt.shape.checked()?, (0.0, check_span(self.dt)?));
        let (motion, first) =
            (Motion { from: motion.from.checked()?, to: motion.to.checked()?, ..motion }, self.stretches.len());
        self.stretches.push(Stretch { motion, span });
        self.push(hurt, solid, first..first + 1);
        Ok(())
    }

    fn record(&mut self, path: &mut dyn FnMut(f32) -> Placement, reach: f32) -> Result<Range<usize>, Status> {
        let first = self.stretches.len();
        follow(path, (0.0, check_span(self.dt)?), reach, Fit::TRACE, &mut |piece| {
            self.stretches.push(Stretch { motion: piece.motion, span: (piece.start, piece.end) });
            true
        })?;
        Ok(first..self.stretches.len())
    }

    #[inline(always)]
    fn push(&mut self, Hurt { shape, struck, layers }: Hurt, solid: Solid, stretches: Range<usize>) {
        let radius = match solid.core {
            Core::Segment(a, b) => 0.5 * a.distance(b),
            _ => solid.reach(),
        };
        let mut bounds = Bounds::EMPTY;
        for stretch in &self.stretches[stretches.clone()] {
            bounds = bounds.union(stretch.motion.bounds(solid.center(), radius + solid.skin));
        }
        let (members, joined) = (self.open_cluster(), self.open.union(bounds));
        if !members.is_empty() && (members.len() == CLUSTER_ITEMS || joined.width() > CLUSTER_WIDTH) {
            self.grid.add(std::mem::replace(&mut self.open, bounds));
            self.clusters.push(members);
        } else {
            self.open = joined;
        }
        self.bounds.push(bounds);
        self.items.push(Item { shape, struck, layers, stretches: stretches.start as u32..stretches.end as u32 });
    }

    #[inline]
    fn open_cluster(&self) -> Range<usize> {
        self.clusters.last().map_or(0, |last| last.end)..self.items.len()
    }

    /// The indices of an item's stretches that have a part in `span`.
    #[inline]
    pub(crate) fn stretches_in(&self, item: &Item, (from, until): (f32, f32)) -> impl Iterator<Item = usize> {
        let (start, end) = (item.stretches.start as usize, item.stretches.end as usize);
        let first = start + self.stretches[start..end - 1].partition_point(|stretch| stretch.span.1 <= from);
        (first..end).take_while(move |&index| index == first || self.stretches[index].span.0 < until)
    }

    /// How an item moves at `time`.
    pub(crate) fn piece_at(&self, item: &Item, time: f32) -> Piece {
        let Stretch { motion, span } = self.stretches[self.stretches_in(item, (time, time)).next().unwrap_or(0)];
        Piece::new(motion.from, motion.to, span.0, span.1, motion.curved)
    }

    /// Gives each item whose motion may enter `bounds`, with its index.
    pub(crate) fn near(&self, bounds: &Bounds, mut visit: impl FnMut(usize, &Item)) {
        let mut search = |members: Range<usize>| {
            members
                .filter(|&index| self.bounds[index].overlaps(bounds))
                .for_each(|index| visit(index, &self.items[index]));
        };
        self.grid.query(bounds, |cluster| search(self.clusters[cluster].clone()));
        search(self.open_cluster());
    }
}
