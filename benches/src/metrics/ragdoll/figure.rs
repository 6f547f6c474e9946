//! The ragdoll workloads in plain numbers. The Jolt peer reads this file too.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3, vec3};

/// Ragdolls in the world.
pub const COUNT: usize = 100;
/// Steps of 1/60 s in a run.
pub const STEPS: usize = 500;
/// Of every collider.
pub const FRICTION: f32 = 0.8;
/// The motors' frequency in Hz, and their damping ratio.
pub const MOTOR: (f32, f32) = (20.0, 2.0);
/// Hinges turn from 0 to this, in radians.
pub const HINGE: f32 = 2.4;

/// How a part is tied to its parent.
#[derive(Clone, Copy, Debug)]
pub enum Tie {
    /// It has none.
    Root,
    /// Parent, and the largest swing and twist in radians.
    Cone(usize, f32, f32),
    /// Parent and axis.
    Hinge(usize, [f32; 3]),
}

/// A capsule that runs from its joint along its direction, caps included. Model space, metres and kg.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Part {
    pub joint: [f32; 3],
    pub direction: [f32; 3],
    pub length: f32,
    pub radius: f32,
    pub mass: f32,
    pub tie: Tie,
}

impl Part {
    /// The index of its parent.
    pub fn parent(&self) -> Option<usize> {
        match self.tie {
            Tie::Root => None,
            Tie::Cone(parent, ..) | Tie::Hinge(parent, _) => Some(parent),
        }
    }
}

/// The 15 parts, 70 kg in all.
pub fn parts() -> Vec<Part> {
    let part = |joint, direction, length, radius, mass, tie| Part { joint, direction, length, radius, mass, tie };
    let (up, down) = ([0.0, 1.0, 0.0], [0.0, -1.0, 0.0]);
    let mut parts = vec![
        part([0.0, 0.9, 0.0], up, 0.25, 0.11, 15.0, Tie::Root),
        part([0.0, 1.15, 0.0], up, 0.35, 0.13, 20.0, Tie::Cone(0, 0.5, 0.4)),
        part([0.0, 1.5, 0.0], up, 0.25, 0.10, 5.0, Tie::Cone(1, 0.6, 0.8)),
    ];
    for s in [1.0, -1.0] {
        let (first, out) = (parts.len(), [s, 0.0, 0.0]);
        parts.extend([
            part([0.18 * s, 1.42, 0.0], out, 0.28, 0.05, 2.0, Tie::Cone(1, 1.3, 0.5)),
            part([0.46 * s, 1.42, 0.0], out, 0.26, 0.04, 1.5, Tie::Hinge(first, [0.0, -s, 0.0])),
            part([0.72 * s, 1.42, 0.0], out, 0.16, 0.04, 0.5, Tie::Cone(first + 1, 0.6, 0.3)),
            part([0.1 * s, 0.92, 0.0], down, 0.44, 0.07, 7.0, Tie::Cone(0, 1.0, 0.4)),
            part([0.1 * s, 0.48, 0.0], down, 0.42, 0.05, 3.0, Tie::Hinge(first + 3, [1.0, 0.0, 0.0])),
            part([0.1 * s, 0.06, 0.0], [0.0, 0.0, 1.0], 0.22, 0.05, 1.0, Tie::Cone(first + 4, 0.5, 0.2)),
        ]);
    }
    parts
}

/// One of the races against Jolt. In none does a ragdoll sleep, or collide with itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// Dropped on a box floor, with motors that hold the bind pose.
    Powered,
    /// The same, limp.
    Limp,
    /// Limp, from a metre higher, on a rolling triangle mesh.
    Mesh,
    /// Ten limp piles of ten on the box floor.
    Pile,
    /// The first ragdoll of `Powered`, alone.
    Single,
}

/// Where a ragdoll's model space is at the start, and how fast it moves.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Start {
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
}

impl Workload {
    /// Each, with its name in the report and in the peer's jobs.
    pub const ALL: [(Self, &str); 5] = [
        (Self::Powered, "powered"),
        (Self::Limp, "limp"),
        (Self::Mesh, "mesh"),
        (Self::Pile, "pile"),
        (Self::Single, "single"),
    ];

    /// How many ragdolls it has.
    pub fn count(self) -> usize {
        if self == Self::Single { 1 } else { COUNT }
    }

    /// Whether the motors are on.
    pub fn is_powered(self) -> bool {
        matches!(self, Self::Powered | Self::Single)
    }

    /// How ragdoll `i` starts.
    pub fn start(self, i: usize) -> Start {
        let (column, row) = ((i % 10) as f32, (i / 10) as f32);
        if self == Self::Pile {
            let rotation = Quat::from_rotation_y(2.4 * column) * Quat::from_rotation_x(-FRAC_PI_2);
            let pelvis = vec3(6.0 * row - 27.0, 0.5 + 0.4 * column, 0.0);
            return Start {
                position: pelvis - rotation * Vec3::from(parts()[0].joint),
                rotation,
                velocity: Vec3::ZERO,
            };
        }
        let ((sin, cos), height) = ((i as f32).sin_cos(), if self == Self::Mesh { 1.5 } else { 0.5 });
        let position = vec3(4.0 * column - 18.0, height, 4.0 * row - 18.0);
        Start { position, rotation: Quat::IDENTITY, velocity: 2.0 * vec3(cos, 0.0, sin) }
    }
}

/// The mesh has so many squares of this size (m) along each side, and its middle is over the origin.
pub const SQUARES: u32 = 100;
/// See [`SQUARES`].
pub const SQUARE: f32 = 0.5;

/// One corner of the mesh's squares.
pub fn mesh_point(column: u32, row: u32) -> Vec3 {
    let [x, z] = [column, row].map(|i| (i as f32 - 0.5 * SQUARES as f32) * SQUARE);
    vec3(x, 0.3 * x.sin() * (0.7 * z).cos(), z)
}

/// The mesh's points and its triangles, which face up.
pub fn mesh() -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let side = SQUARES + 1;
    let corners = (0..SQUARES * SQUARES).map(|i| i / SQUARES * side + i % SQUARES);
    let triangles = corners.flat_map(|i| [[i, i + side, i + 1], [i + 1, i + side, i + side + 1]]);
    ((0..side * side).map(|i| mesh_point(i % side, i / side)).collect(), triangles.collect())
}
