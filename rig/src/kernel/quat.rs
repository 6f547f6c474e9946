//! Eight quaternions at once.

use super::{Block, Lanes};

#[derive(Clone, Copy)]
pub(super) struct Quats<L> {
    pub x: L,
    pub y: L,
    pub z: L,
    pub w: L,
}

#[inline(always)]
pub(super) fn lerp<L: Lanes>(a: L, b: L, t: L) -> L {
    a + (b - a) * t
}

impl<L: Lanes> Quats<L> {
    #[inline(always)]
    pub fn splat([x, y, z, w]: [f32; 4]) -> Self {
        Self { x: L::splat(x), y: L::splat(y), z: L::splat(z), w: L::splat(w) }
    }

    #[inline(always)]
    pub fn load(block: &Block) -> Self {
        Self { x: L::load(&block.0[0]), y: L::load(&block.0[1]), z: L::load(&block.0[2]), w: L::load(&block.0[3]) }
    }

    #[inline(always)]
    pub fn store(self, block: &mut Block) {
        block.0[0] = self.x.to_row();
        block.0[1] = self.y.to_row();
        block.0[2] = self.z.to_row();
        block.0[3] = self.w.to_row();
    }

    #[inline(always)]
    pub fn dot(self, o: Self) -> L {
        (self.x * o.x + self.y * o.y) + (self.z * o.z + self.w * o.w)
    }

    #[inline(always)]
    pub fn scaled(self, by: L) -> Self {
        Self { x: self.x * by, y: self.y * by, z: self.z * by, w: self.w * by }
    }

    #[inline(always)]
    pub fn plus(self, o: Self) -> Self {
        Self { x: self.x + o.x, y: self.y + o.y, z: self.z + o.z, w: self.w + o.w }
    }

    #[inline(always)]
    pub fn normalized(self) -> Self {
        self.scaled(L::splat(1.0) / self.dot(self).sqrt())
    }

    /// Normalised linear interpolation, the short way.
    #[inline(always)]
    pub fn nlerp(self, o: Self, t: L) -> Self {
        self.scaled(L::splat(1.0) - t).plus(o.scaled(t.flip_sign(self.dot(o)))).normalized()
    }

    #[inline(always)]
    pub fn conjugate(self) -> Self {
        let minus = L::splat(-1.0);
        Self { x: self.x.flip_sign(minus), y: self.y.flip_sign(minus), z: self.z.flip_sign(minus), w: self.w }
    }

    #[inline(always)]
    pub fn times(self, o: Self) -> Self {
        Self {
            x: (self.w * o.x + self.x * o.w) + (self.y * o.z - self.z * o.y),
            y: (self.w * o.y + self.y * o.w) + (self.z * o.x - self.x * o.z),
            z: (self.w * o.z + self.z * o.w) + (self.x * o.y - self.y * o.x),
            w: (self.w * o.w - self.x * o.x) - (self.y * o.y + self.z * o.z),
        }
    }

    /// `self` in the lanes where `a > b`, and `no` in the rest.
    #[inline(always)]
    pub fn where_greater(self, a: L, b: L, no: Self) -> Self {
        Self {
            x: a.if_greater(b, self.x, no.x),
            y: a.if_greater(b, self.y, no.y),
            z: a.if_greater(b, self.z, no.z),
            w: a.if_greater(b, self.w, no.w),
        }
    }
}
