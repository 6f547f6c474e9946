//! Vectors and rotations, in lanes.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use fearless_simd::Simd;

use super::number::{Mask, Real, Wide, wide};
use crate::glam::{Quat, Vec3};

wide!(pub(crate) Vector of Vec3 { x: Real, y: Real, z: Real });
wide!(pub(crate) Rotation of Quat { x: Real, y: Real, z: Real, w: Real });

/// Addition, subtraction and scaling, field by field.
macro_rules! linear {
    ($type:ident { $($field:ident),* }) => {
        impl<S: Simd> Add for $type<S> {
            type Output = Self;

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self { $($field: self.$field + other.$field),* }
            }
        }

        impl<S: Simd> AddAssign for $type<S> {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl<S: Simd> Sub for $type<S> {
            type Output = Self;

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self { $($field: self.$field - other.$field),* }
            }
        }

        impl<S: Simd> Neg for $type<S> {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self { $($field: -self.$field),* }
            }
        }

        impl<S: Simd> Mul<Real<S>> for $type<S> {
            type Output = Self;

            #[inline(always)]
            fn mul(self, factor: Real<S>) -> Self {
                Self { $($field: self.$field * factor),* }
            }
        }
    };
}
pub(crate) use linear;
linear!(Vector { x, y, z });
linear!(Rotation { x, y, z, w });

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub fn new(x: Real<S>, y: Real<S>, z: Real<S>) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Real<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline(always)]
    pub fn length(self) -> Real<S> {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn lerp(self, to: Self, t: Real<S>) -> Self {
        self + (to - self) * t
    }

    /// Zero in the lanes that `mask` leaves out.
    #[inline(always)]
    pub fn only(self, mask: Mask<S>) -> Self {
        Self::new(self.x.only(mask), self.y.only(mask), self.z.only(mask))
    }
}

impl<S: Simd> Rotation<S> {
    #[inline(always)]
    pub fn vector(self) -> Vector<S> {
        Vector::new(self.x, self.y, self.z)
    }

    #[inline(always)]
    fn of(vector: Vector<S>, w: Real<S>) -> Self {
        Self { x: vector.x, y: vector.y, z: vector.z, w }
    }

    /// `other`, and then this.
    #[inline(always)]
    pub fn after(self, other: Self) -> Self {
        let (a, b) = (self.vector(), other.vector());
        Self::of(b * self.w + a * other.w + a.cross(b), self.w * other.w - a.dot(b))
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self::of(-self.vector(), self.w)
    }

    #[inline(always)]
    pub fn apply(self, vector: Vector<S>) -> Vector<S> {
        let once = self.vector().cross(vector);
        let twice = once + once;
        vector + twice * self.w + self.vector().cross(twice)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Real<S> {
        self.vector().dot(other.vector()) + self.w * other.w
    }

    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * self.dot(self).sqrt().recip()
    }

    /// The same rotation with a W that is not negative.
    #[inline(always)]
    pub fn shortest(self) -> Self {
        (-self).or(self.w.is_negative(), self)
    }

    /// Its axis times its angle, the short way.
    #[inline(always)]
    pub fn rotation_vector(self) -> Vector<S> {
        let q = self.shortest();
        let sine = q.vector().length().at_least(1e-12);
        q.vector() * (sine.half_plane_angle(q.w) * 2.0 / sine)
    }

    /// A turn by about the rotation vector `turn`, not normalised. This is Cayley's map, which needs no sine.
    #[inline(always)]
    pub fn from_turn(turn: Vector<S>) -> Self {
        Self::of(turn * turn.x.same(0.5), turn.x.same(1.0))
    }

    /// The exact inverse of [`from_turn`](Self::from_turn), for up to 160°.
    #[inline(always)]
    pub fn to_turn(self) -> Vector<S> {
        let q = self.shortest();
        q.vector() * (q.w.same(2.0) / q.w.at_least(0.17))
    }

    /// The same as [`rotation_vector`](Self::rotation_vector), and exact to `f32` for the small turns of most steps.
    #[inline(always)]
    pub fn exact_rotation_vector(self) -> Vector<S> {
        let vector: Vector<S> = self.shortest().vector();
        let square: Real<S> = vector.dot(vector);
        // The series of 2·asin(s)/s.
        let small: Vector<S> = vector * (((square * 0.089_286 + 0.15) * square + 1.0 / 3.0) * square + 2.0);
        let is_large: Mask<S> = !square.below(0.05);
        if is_large.any() { self.rotation_vector().or(is_large, small) } else { small }
    }

    /// Goes from `self` at a `share` of 0 to `to` at 1, the short way and at an even rate.
    #[inline(always)]
    pub fn slerp(self, to: Self, share: Real<S>) -> Self {
        let half: Vector<S> = to.after(self.inverse()).exact_rotation_vector() * (share * 0.5);
        // The series of sin(x)/x and cos(x), for x up to π/2.
        let x: Real<S> = half.dot(half);
        let sine: Real<S> = (((x * (1.0 / 362_880.0) - 1.0 / 5040.0) * x + 1.0 / 120.0) * x - 1.0 / 6.0) * x + 1.0;
        let cosine: Real<S> = (((x * (1.0 / 40_320.0) - 1.0 / 720.0) * x + 1.0 / 24.0) * x - 0.5) * x + 1.0;
        Self::of(half * sine, cosine).after(self).normalized()
    }
}
