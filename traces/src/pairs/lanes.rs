//! Vectors with one lane for each pair. Nothing is fused or approximated, so every instruction set gives the same bits.

use std::ops::{Add, Mul, Sub};

use glam::Vec3;

/// One number for each lane. As a mask, all of a lane's bits are set or none.
pub(super) type Wide = wide::f32x4;
pub(super) const WIDTH: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Wide3 {
    pub x: Wide,
    pub y: Wide,
    pub z: Wide,
}

impl Wide3 {
    #[inline(always)]
    pub fn new(x: Wide, y: Wide, z: Wide) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Wide {
        self.flat_dot(other) + self.z * other.z
    }

    /// The dot product of the parts in the XY plane.
    #[inline(always)]
    pub fn flat_dot(self, other: Self) -> Wide {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(self.y * other.z - self.z * other.y, self.z * other.x - self.x * other.z, self.flat_cross(other))
    }

    /// The Z of the cross product.
    #[inline(always)]
    pub fn flat_cross(self, other: Self) -> Wide {
        self.x * other.y - self.y * other.x
    }

    /// Turned about Z by the angle of this sine and cosine.
    #[inline(always)]
    pub fn turned(self, sin: Wide, cos: Wide) -> Self {
        Self::new(self.x * cos - self.y * sin, self.y * cos + self.x * sin, self.z)
    }

    /// Zero in the lanes that `mask` leaves out.
    #[inline(always)]
    pub fn only(self, mask: Wide) -> Self {
        Self::new(self.x & mask, self.y & mask, self.z & mask)
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x.as_array()[lane], self.y.as_array()[lane], self.z.as_array()[lane])
    }
}

impl Add for Wide3 {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Wide3 {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Mul<Wide> for Wide3 {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Wide) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

/// A quaternion in each lane.
#[derive(Clone, Copy, Debug)]
pub(super) struct WideQuat {
    pub vector: Wide3,
    pub w: Wide,
}

impl WideQuat {
    #[inline(always)]
    pub fn length_squared(self) -> Wide {
        self.vector.dot(self.vector) + self.w * self.w
    }

    /// The turn that takes `from` to `self`.
    #[inline(always)]
    pub fn after(self, from: Self) -> Self {
        Self {
            vector: self.vector * from.w - from.vector * self.w + from.vector.cross(self.vector),
            w: self.w * from.w + self.vector.dot(from.vector),
        }
    }

    /// `per_length` is 2 over the squared length, so the quaternion need not be a unit one.
    #[inline(always)]
    pub fn rotate(self, v: Wide3, per_length: Wide) -> Wide3 {
        let across = self.vector.cross(v);
        v + (across * self.w + self.vector.cross(across)) * per_length
    }
}

/// Three unit axes at right angles, in world space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Basis([Wide3; 3]);

impl Basis {
    /// A right-handed one with this Z, by the branchless method of Duff et al. (2017).
    #[inline(always)]
    pub fn with_z(z: Wide3) -> Self {
        let sign = Wide::ONE.copysign(z.z);
        let a = -Wide::ONE / (sign + z.z);
        let b = z.x * z.y * a;
        let x = Wide3::new(Wide::ONE + sign * z.x * z.x * a, sign * b, -sign * z.x);
        Self([x, Wide3::new(b, sign + z.y * z.y * a, -z.y), z])
    }

    #[inline(always)]
    pub fn local(&self, world: Wide3) -> Wide3 {
        Wide3::new(self.0[0].dot(world), self.0[1].dot(world), self.0[2].dot(world))
    }

    #[inline(always)]
    pub fn world(&self, local: Wide3) -> Wide3 {
        self.0[0] * local.x + self.0[1] * local.y + self.0[2] * local.z
    }
}
