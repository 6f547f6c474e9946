//! One side of a sweep, laid out for vectors to read.

use glam::{Quat, Vec3A};

use crate::grid::Bounds;
use crate::shape::{Core, Solid};
use crate::{Motion, Placement};

/// A checked shape in steady motion, in rows of four numbers.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
pub(crate) struct Mover {
    pub(super) rows: [[f32; 4]; 6],
    /// Of two shapes, the larger by this measure carries the plane: the ends of a long one would swing through a plane
    /// fixed to a short one. A box or a disc is larger than any capsule.
    pub(super) size: f32,
    form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Segment,
    Cuboid,
    Disc,
}

impl Mover {
    /// The middle of the core in local space, and the skin.
    pub(super) const MIDDLE: usize = 0;
    /// From there to one end, or half the extents, and 1 if the motion is curved.
    pub(super) const HALF: usize = 1;
    /// The two positions, each with its time, and the two rotations.
    pub(super) const POSITIONS: [usize; 2] = [2, 3];
    pub(super) const ROTATIONS: [usize; 2] = [4, 5];

    /// `motion` has checked placements, and takes the span of seconds.
    #[inline(always)]
    pub fn new(Solid { core, skin }: Solid, Motion { from, to, curved }: Motion, (start, end): (f32, f32)) -> Self {
        let (form, middle, half) = match core {
            Core::Segment(a, b) => (Form::Segment, 0.5 * (a + b), 0.5 * (b - a)),
            Core::Cuboid(half) => (Form::Cuboid, Vec3A::ZERO, half),
            Core::Disc(radius) => (Form::Disc, Vec3A::ZERO, Vec3A::X * radius),
        };
        let rows: [[f32; 4]; 6] = [
            middle.extend(skin).into(),
            half.extend(curved.into()).into(),
            from.position.extend(start).into(),
            to.position.extend(end).into(),
            from.rotation.into(),
            to.rotation.into(),
        ];
        let size = if form == Form::Segment { half.length_squared() } else { f32::INFINITY };
        Self { rows, size, form }
    }

    #[inline]
    pub fn solid(&self) -> Solid {
        let (middle, half) = (self.vector(Self::MIDDLE), self.vector(Self::HALF));
        let core = match self.form {
            Form::Segment => Core::Segment(middle - half, middle + half),
            Form::Cuboid => Core::Cuboid(half),
            Form::Disc => Core::Disc(half.x),
        };
        Solid { core, skin: self.rows[Self::MIDDLE][3] }
    }

    #[inline]
    pub fn motion(&self) -> Motion {
        let end = |end: usize| {
            Placement::new(self.vector(Self::POSITIONS[end]).into(), Quat::from_array(self.rows[Self::ROTATIONS[end]]))
        };
        Motion { from: end(0), to: end(1), curved: self.rows[Self::HALF][3] > 0.0 }
    }

    /// A box around all places that it passes through.
    #[inline(always)]
    pub fn bounds(&self) -> Bounds {
        let (center, radius) = self.solid().ball();
        self.motion().bounds(center, radius)
    }

    /// The seconds at which its motion starts and ends.
    #[inline]
    pub fn span(&self) -> (f32, f32) {
        (self.rows[Self::POSITIONS[0]][3], self.rows[Self::POSITIONS[1]][3])
    }

    #[inline]
    pub(super) fn is_capsule(&self) -> bool {
        self.form == Form::Segment
    }

    #[inline]
    fn vector(&self, row: usize) -> Vec3A {
        Vec3A::from_vec4(self.rows[row].into())
    }
}
