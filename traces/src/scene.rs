//! Everything that can be struck during one step.

use std::ops::Range;

use crate::grid::{Bounds, Grid};
use crate::path::{Fit, Path, follow};
use crate::piece::Piece;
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
    pub solid: Solid,
    pub struck: Struck,
    pub layers: u32,
    pieces: Range<u32>,
    top_speed: f32,
}

/// The hurt shapes, shields and blades of one step, and how each moves.
///
/// This is scratch: fill it anew for each step. It keeps its memory, so a steady step does not allocate. Once
/// filled it is only read, so tracers on several threads can share it.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    dt: f32,
    pub(crate) items: Vec<Item>,
    pieces: Vec<Piece>,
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
        self.pieces.clear();
        self.grid.clear();
        Status::of(check_span(dt).map(drop))
    }

    /// The length of the step, in seconds.
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// Adds a shape whose placements at the start and the end of the step are known.
    pub fn add(&mut self, hurt: Hurt, motion: Motion) -> Status {
        Status::of(self.try_add(hurt, motion))
    }

    /// Adds a shape that follows `path`, a function from seconds into the step to its placement.
    pub fn add_along(&mut self, hurt: Hurt, mut path: impl FnMut(f32) -> Placement) -> Status {
        Status::of(hurt.shape.checked().and_then(|solid| {
            let (pieces, jumps) = self.record(&mut path, solid.reach() + solid.skin)?;
            self.push(hurt, solid, pieces, jumps);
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
        Status::of(self.record(&mut path, weapon.reach()).map(|(pieces, jumps)| {
            for (index, section) in weapon.sections().iter().enumerate() {
                let hurt = Hurt { shape: section.shape(), struck: Struck::Blade { owner, section: index }, layers };
                self.push(hurt, section.rod.into(), pieces.clone(), jumps);
            }
        }))
    }

    fn try_add(&mut self, hurt: Hurt, motion: Motion) -> Result<(), Status> {
        let solid = hurt.shape.checked()?;
        let first = self.pieces.len();
        self.pieces.push(motion.piece(check_span(self.dt)?)?);
        self.push(hurt, solid, first..first + 1, false);
        Ok(())
    }

    fn record(&mut self, path: &mut dyn FnMut(f32) -> Placement, reach: f32) -> Result<(Range<usize>, bool), Status> {
        let first = self.pieces.len();
        let jumps = follow(path, (0.0, check_span(self.dt)?), reach, Fit::TRACE, &mut |piece| {
            self.pieces.push(piece);
            true
        })?;
        Ok((first..self.pieces.len(), jumps))
    }

    fn push(&mut self, hurt: Hurt, solid: Solid, pieces: Range<usize>, jumps: bool) {
        let path = Path::new(&self.pieces[pieces.clone()], solid.reach(), jumps);
        let radius = match solid.core {
            Core::Segment(a, b) => 0.5 * a.distance(b),
            _ => solid.reach(),
        };
        self.grid.add(path.bounds(solid.center(), radius + solid.skin));
        let Hurt { shape, struck, layers } = hurt;
        let pieces = pieces.start as u32..pieces.end as u32;
        self.items.push(Item { shape, solid, struck, layers, pieces, top_speed: path.top_speed });
    }

    pub(crate) fn path(&self, item: &Item) -> Path<'_> {
        Path { pieces: &self.pieces[item.pieces.start as usize..item.pieces.end as usize], top_speed: item.top_speed }
    }

    /// Gives each item whose motion may enter `bounds`, with its index.
    pub(crate) fn near(&self, bounds: &Bounds, mut visit: impl FnMut(usize, &Item)) {
        self.grid.query(bounds, |index| visit(index, &self.items[index]));
    }
}
