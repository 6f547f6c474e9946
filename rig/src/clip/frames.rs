//! A clip's stored frames: what never moves once, and the rest frame by frame in 16 or 32 bits.

use crate::kernel::{self, Block, Key, LANES, RangedRow, Row, Shorts};
use crate::{Pose, Region, Transform};
use glam::Quat;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    Short,
    Full,
}

#[derive(Clone, Debug, PartialEq)]
enum Keys {
    Short(Box<[Shorts]>),
    Full(Box<[Row]>),
}

impl Keys {
    /// `rows` must already be scaled to the range of an `i16` for [`Precision::Short`].
    fn new(rows: Vec<Row>, precision: Precision) -> Self {
        match precision {
            Precision::Short => Self::Short(rows.iter().map(|row| Shorts(row.0.map(|v| v.round() as i16))).collect()),
            Precision::Full => Self::Full(rows.into()),
        }
    }

    #[inline]
    fn lerp(&self, first: usize, stride: usize, lane: usize, t: f32) -> f32 {
        let (a, b) = match self {
            Self::Short(keys) => (keys[first].lane(lane), keys[first + stride].lane(lane)),
            Self::Full(keys) => (keys[first].lane(lane), keys[first + stride].lane(lane)),
        };
        a + (b - a) * t
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Short(keys) => size_of_val(&keys[..]),
            Self::Full(keys) => size_of_val(&keys[..]),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Frames {
    base: Box<[Block]>,
    /// Whether each block has rotation keys, and how many do.
    turning: Box<[bool]>,
    turning_count: usize,
    rotations: Keys,
    /// In order of block and row.
    moving: Box<[RangedRow]>,
    vectors: Keys,
}

impl Frames {
    /// Stores two or more poses.
    pub fn pack(poses: &[Pose], rotations: Precision, vectors: Precision) -> Self {
        let mut base: Box<[Block]> = poses[0].blocks.as_slice().into();
        let varies =
            |block: usize, row: usize| poses.iter().any(|p| p.blocks[block].0[row] != poses[0].blocks[block].0[row]);
        let turning: Box<[bool]> = (0..base.len()).map(|block| (0..4).any(|row| varies(block, row))).collect();
        let mut moving = Vec::new();
        for (index, block) in base.iter_mut().enumerate() {
            for row in (Block::TRANSLATION..Block::ROWS).filter(|&row| varies(index, row)) {
                let mut step = Row([1.0; LANES]);
                for lane in 0..LANES {
                    let values = poses.iter().map(|pose| pose.blocks[index].0[row].0[lane]);
                    let (low, high) = values.fold((f32::MAX, f32::MIN), |(low, high), v| (low.min(v), high.max(v)));
                    (block.0[row].0[lane], step.0[lane]) = match vectors {
                        Precision::Short => (low + (high - low) * 0.5, (high - low) / 65_534.0),
                        Precision::Full => (0.0, 1.0),
                    };
                }
                moving.push(RangedRow { step, block: index as u16, row: row as u8 });
            }
        }
        let mut vector_keys = Vec::with_capacity(poses.len() * moving.len());
        for pose in poses {
            vector_keys.extend(moving.iter().map(|&RangedRow { step, block, row }| {
                let (block, row) = (usize::from(block), usize::from(row));
                let offset = |lane: usize| pose.blocks[block].0[row].0[lane] - base[block].0[row].0[lane];
                Row(std::array::from_fn(|lane| if step.0[lane] > 0.0 { offset(lane) / step.0[lane] } else { 0.0 }))
            }));
        }
        Self {
            rotations: Keys::new(rotation_keys(poses, &turning, rotations), rotations),
            vectors: Keys::new(vector_keys, vectors),
            turning_count: turning.iter().filter(|&&turns| turns).count(),
            moving: moving.into(),
            base,
            turning,
        }
    }

    /// Writes the pose at fraction `t` between `frame` and the next.
    #[inline]
    pub fn sample(&self, region: Region, frame: usize, t: f32, out: &mut [Block]) {
        match (&self.rotations, &self.vectors) {
            (Keys::Short(r), Keys::Short(v)) => kernel::run(self.kernel(r, v, region, frame, t, out)),
            (Keys::Short(r), Keys::Full(v)) => kernel::run(self.kernel(r, v, region, frame, t, out)),
            (Keys::Full(r), Keys::Short(v)) => kernel::run(self.kernel(r, v, region, frame, t, out)),
            (Keys::Full(r), Keys::Full(v)) => kernel::run(self.kernel(r, v, region, frame, t, out)),
        }
    }

    #[inline]
    fn kernel<'a, R: Key, V: Key>(
        &'a self,
        rotations: &'a [R],
        vectors: &'a [V],
        region: Region,
        frame: usize,
        t: f32,
        out: &'a mut [Block],
    ) -> kernel::Sample<'a, R, V> {
        let rotations = two_frames(rotations.as_chunks().0, frame, self.turning_count);
        let vectors = two_frames(vectors, frame, self.moving.len());
        kernel::Sample {
            base: &self.base,
            turning: &self.turning,
            rotations,
            moving: &self.moving,
            vectors,
            t,
            region,
            out,
        }
    }

    /// One lane of [`Frames::sample`], by the same operations in the same order.
    pub fn sample_joint(&self, frame: usize, t: f32, joint: usize) -> Transform {
        let (block, lane) = (joint / LANES, joint % LANES);
        let Some(base) = self.base.get(block) else { return Transform::IDENTITY };
        let mut local = base.get(lane);
        if self.turning[block] {
            let first = frame * self.turning_count + self.turning[..block].iter().filter(|&&turns| turns).count();
            let [x, y, z, w] =
                [0, 1, 2, 3].map(|row| self.rotations.lerp(first * 4 + row, self.turning_count * 4, lane, t));
            local.rotation = Quat::from_xyzw(x, y, z, w) * (1.0 / ((x * x + y * y) + (z * z + w * w)).sqrt());
        }
        let rows = self.moving.iter().enumerate().skip(self.moving.partition_point(|m| usize::from(m.block) < block));
        for (index, moving) in rows.take_while(|(_, m)| usize::from(m.block) == block) {
            let key = self.vectors.lerp(frame * self.moving.len() + index, self.moving.len(), lane, t);
            let row = usize::from(moving.row) - Block::TRANSLATION;
            let part = if row < 3 { &mut local.translation } else { &mut local.scale };
            part[row % 3] += moving.step.0[lane] * key;
        }
        local
    }

    pub fn heap_bytes(&self) -> usize {
        let layout = size_of_val(&self.base[..]) + self.turning.len() + size_of_val(&self.moving[..]);
        layout + self.rotations.bytes() + self.vectors.bytes()
    }
}

#[inline]
fn two_frames<T>(keys: &[T], frame: usize, stride: usize) -> [&[T]; 2] {
    keys[frame * stride..][..2 * stride].split_at(stride).into()
}

/// The rotation rows of every frame, each quaternion on the side of the one before, so that sampling need not check.
fn rotation_keys(poses: &[Pose], turning: &[bool], precision: Precision) -> Vec<Row> {
    let length = if precision == Precision::Short { 32_767.0 } else { 1.0 };
    let mut last = poses[0].blocks.clone();
    let mut keys = Vec::new();
    for pose in poses {
        for ((block, last), _) in pose.blocks.iter().zip(&mut last).zip(turning).filter(|(_, turns)| **turns) {
            for lane in 0..LANES {
                let rotation = block.rotation(lane);
                let side = if rotation.dot(last.rotation(lane)) < 0.0 { -length } else { length };
                last.set_rotation(lane, rotation * side);
            }
            keys.extend_from_slice(&last.0[..4]);
        }
    }
    keys
}
