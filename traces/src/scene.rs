//! Everything that can be struck during one step.

use std::ops::Range;

use crate::grid::{Bounds, Grid};
use crate::narrow::Mover;
use crate::path::{Fit, follow};
use crate::piece::Piece;
use crate::placement::Checked;
use crate::shape::Solid;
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
    pub struck: Struck,
    pub owner: u32,
    pub layers: u32,
    stretches: Range<u32>,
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
    /// The steady parts of the items' motions.
    pub(crate) stretches: Vec<Mover>,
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
            let mut bounds = Bounds::EMPTY;
            let time = |leg: usize| dt * (leg as f32 / legs as f32);
            for (leg, ends) in placements.windows(2).enumerate() {
                let motion = Motion::straight(ends[0].checked()?, ends[1].checked()?);
                bounds = bounds.union(self.stretch(solid, motion, (time(leg), time(leg + 1))));
            }
            self.push(&hurt, first, bounds);
            Ok(())
        }))
    }

    /// Adds a shape that follows `path`, a function from seconds into the step to its placement.
    pub fn add_along(&mut self, hurt: Hurt, mut path: impl FnMut(f32) -> Placement) -> Status {
        Status::of(
            hurt.shape.checked().and_then(|solid| self.follow(&hurt, solid, solid.reach() + solid.skin, &mut path)),
        )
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
        let hurt = |index: usize| Hurt {
            shape: weapon.sections()[index].shape(),
            struck: Struck::Blade { owner, section: index },
            layers,
        };
        let start = self.stretches.len();
        let followed = self.follow(&hurt(0), weapon.sections()[0].rod.into(), weapon.reach(), &mut path);
        let way = start..self.stretches.len();
        for (index, rod) in weapon.rods().enumerate().skip(1).filter(|_| followed.is_ok()) {
            let (first, mut bounds) = (self.stretches.len(), Bounds::EMPTY);
            for stretch in way.clone() {
                let (motion, span) = (self.stretches[stretch].motion(), self.stretches[stretch].span());
                bounds = bounds.union(self.stretch(rod.into(), motion, span));
            }
            self.push(&hurt(index), first, bounds);
        }
        Status::of(followed)
    }

    #[inline]
    fn try_add(&mut self, hurt: Hurt, motion: Motion) -> Result<(), Status> {
        let (solid, span, first) = (hurt.shape.checked()?, (0.0, check_span(self.dt)?), self.stretches.len());
        let bounds = self.stretch(solid, motion.checked()?, span);
        self.push(&hurt, first, bounds);
        Ok(())
    }

    /// Adds an item along `path`, which is followed for points within `reach` of its origin.
    fn follow(
        &mut self,
        hurt: &Hurt,
        solid: Solid,
        reach: f32,
        path: &mut dyn FnMut(f32) -> Placement,
    ) -> Result<(), Status> {
        let (first, mut bounds) = (self.stretches.len(), Bounds::EMPTY);
        follow(path, (0.0, check_span(self.dt)?), reach, Fit::TRACE, &mut |piece| {
            bounds = bounds.union(self.stretch(solid, piece.motion, (piece.start, piece.end)));
            true
        })?;
        self.push(hurt, first, bounds);
        Ok(())
    }

    /// Adds a stretch, and gives the bounds of its way.
    #[inline(always)]
    fn stretch(&mut self, solid: Solid, motion: Motion, span: (f32, f32)) -> Bounds {
        let (center, radius) = solid.ball();
        let bounds = motion.bounds(center, radius);
        self.stretches.push(Mover::new(solid, motion, span));
        bounds
    }

    /// Adds an item whose stretches are those from `first` on.
    #[inline(always)]
    fn push(&mut self, &Hurt { struck, layers, .. }: &Hurt, first: usize, bounds: Bounds) {
        let (members, joined) = (self.open_cluster(), self.open.union(bounds));
        if !members.is_empty() && (members.len() == CLUSTER_ITEMS || joined.width() > CLUSTER_WIDTH) {
            self.grid.add(std::mem::replace(&mut self.open, bounds));
            self.clusters.push(members);
        } else {
            self.open = joined;
        }
        self.bounds.push(bounds);
        let (owner, stretches) = (struck.owner().unwrap_or(u32::MAX), first as u32..self.stretches.len() as u32);
        self.items.push(Item { struck, owner, layers, stretches });
    }

    #[inline]
    fn open_cluster(&self) -> Range<usize> {
        self.clusters.last().map_or(0, |last| last.end)..self.items.len()
    }

    /// The indices of an item's stretches that have a part in `span`.
    #[inline(always)]
    pub(crate) fn stretches_in(&self, item: &Item, (from, until): (f32, f32)) -> Range<usize> {
        let (start, end) = (item.stretches.start as usize, item.stretches.end as usize);
        if end - start == 1 {
            return start..end;
        }
        let first = start + self.stretches[start..end - 1].partition_point(|stretch| stretch.span().1 <= from);
        first..first + 1 + self.stretches[first + 1..end].iter().take_while(|stretch| stretch.span().0 < until).count()
    }

    /// An item's shape, and how it moves at `time`.
    pub(crate) fn at(&self, item: &Item, time: f32) -> (Solid, Piece) {
        let stretch = &self.stretches[self.stretches_in(item, (time, time)).start];
        let (Motion { from, to, curved }, (start, end)) = (stretch.motion(), stretch.span());
        (stretch.solid(), Piece::new(from, to, start, end, curved))
    }

    /// Gives each item whose motion may enter `bounds`, with its index.
    #[inline]
    pub(crate) fn near(&self, bounds: &Bounds, mut visit: impl FnMut(usize, &Item)) {
        let mut search = |members: Range<usize>| {
            for (index, own) in members.clone().zip(&self.bounds[members]) {
                if own.overlaps(bounds) {
                    visit(index, &self.items[index]);
                }
            }
        };
        self.grid.query(bounds, &mut |cluster| search(self.clusters[cluster].clone()));
        if self.open.overlaps(bounds) {
            search(self.open_cluster());
        }
    }
}
