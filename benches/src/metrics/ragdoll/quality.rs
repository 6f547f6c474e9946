//! How well a solver keeps a workload's ragdolls together, from their poses alone. The Jolt peer reads this file too.

use glam::{Quat, Vec3};

use super::figure::{self, HINGE, Part, SQUARE, SQUARES, Tie, Workload};

/// A part's joint in world space, and its turn from the bind pose.
pub type Frame = (Vec3, Quat);

/// A capsule's axis is sampled at so many points for its depth in the ground.
const SAMPLES: u8 = 9;

/// The worst of all that it has watched.
#[derive(Debug)]
pub struct Quality {
    /// The widest gap in a joint, m.
    pub gap: f32,
    /// The deepest that a part was in the ground or in another ragdoll, m.
    pub depth: f32,
    /// The furthest that a joint passed its limit or left its hinge, rad.
    pub limit: f32,
    workload: Workload,
    parts: Vec<Part>,
}

impl Quality {
    /// Before the first step.
    pub fn new(workload: Workload) -> Self {
        Self { gap: 0.0, depth: 0.0, limit: 0.0, workload, parts: figure::parts() }
    }

    /// Takes in every ragdoll after a step.
    pub fn watch(&mut self, ragdolls: &[Vec<Frame>]) {
        let axes: Vec<Vec<[Vec3; 2]>> = ragdolls
            .iter()
            .map(|frames| self.parts.iter().zip(frames).map(|(part, frame)| axis(part, *frame)).collect())
            .collect();
        for (i, frames) in ragdolls.iter().enumerate() {
            for (own, part) in self.parts.iter().enumerate() {
                self.depth = self.depth.max(part.radius - self.height(axes[i][own]));
                let Some(parent) = part.parent() else { continue };
                let (at, turn) = frames[parent];
                let anchor = at + turn * (Vec3::from(part.joint) - Vec3::from(self.parts[parent].joint));
                self.gap = self.gap.max(anchor.distance(frames[own].0));
                self.limit = self.limit.max(excess(part, turn.inverse() * frames[own].1));
            }
            // That workload does not ask for collisions between ragdolls, and the limbs of our upright ones have none.
            let others = if self.workload.is_powered() { 0..0 } else { 0..i };
            for other in others.filter(|other| ragdolls[*other][0].0.distance(frames[0].0) < 2.5) {
                for (a, first) in axes[i].iter().zip(&self.parts) {
                    for (b, second) in axes[other].iter().zip(&self.parts).filter(|(b, _)| b[0].distance(a[0]) < 0.9) {
                        self.depth = self.depth.max(first.radius + second.radius - distance(*a, *b));
                    }
                }
            }
        }
    }

    /// The least distance of a segment above the ground.
    fn height(&self, [a, b]: [Vec3; 2]) -> f32 {
        if self.workload != Workload::Mesh {
            return a.y.min(b.y);
        }
        (0..SAMPLES).map(|i| above_mesh(a.lerp(b, f32::from(i) / f32::from(SAMPLES - 1)))).fold(f32::MAX, f32::min)
    }
}

fn axis(part: &Part, (joint, turn): Frame) -> [Vec3; 2] {
    [part.radius, part.length - part.radius].map(|along| joint + turn * Vec3::from(part.direction) * along)
}

/// The distance from the plane of the triangle that a point is over.
fn above_mesh(point: Vec3) -> f32 {
    let [x, z] = [point.x, point.z].map(|at| at / SQUARE + 0.5 * SQUARES as f32);
    let corner = |right: u32, down: u32| figure::mesh_point(x as u32 + right, z as u32 + down);
    let far = u32::from(x.fract() + z.fract() > 1.0);
    let normal = (corner(0, 1) - corner(far, far)).cross(corner(1, 0) - corner(far, far)).normalize();
    (point - corner(far, far)).dot(normal) * normal.y.signum()
}

/// How far a part's `turn` on its parent is outside what its joint allows.
fn excess(part: &Part, turn: Quat) -> f32 {
    let about = |axis: Vec3| 2.0 * (turn.xyz().dot(axis) * turn.w.signum()).atan2(turn.w.abs());
    let swing = |axis: Vec3| (turn * axis).cross(axis).length().atan2((turn * axis).dot(axis));
    match part.tie {
        Tie::Root => 0.0,
        Tie::Cone(_, most_swing, twist) => {
            (swing(part.direction.into()) - most_swing).max(about(part.direction.into()).abs() - twist)
        }
        Tie::Hinge(_, axis) => swing(axis.into()).max(-about(axis.into())).max(about(axis.into()) - HINGE),
    }
}

/// Between two segments.
fn distance([a, b]: [Vec3; 2], [c, d]: [Vec3; 2]) -> f32 {
    let (first, second) = (b - a, d - c);
    let share = |along: f32, squared: f32| (along / squared.max(1e-12)).clamp(0.0, 1.0);
    let s = share((c - a).cross(second).dot(first.cross(second)), first.cross(second).length_squared());
    let t = share((a + first * s - c).dot(second), second.length_squared());
    let s = share((c + second * t - a).dot(first), first.length_squared());
    (a + first * s).distance(c + second * t)
}
