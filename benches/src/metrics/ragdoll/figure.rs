//! The ragdoll workload in plain numbers. The Jolt peer reads this file too.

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

/// Where ragdoll `i` starts, and at what velocity.
pub fn start(i: usize) -> ([f32; 3], [f32; 3]) {
    let (sin, cos) = (i as f32).sin_cos();
    ([4.0 * (i % 10) as f32 - 18.0, 0.5, 4.0 * (i / 10) as f32 - 18.0], [2.0 * cos, 0.0, 2.0 * sin])
}

/// The upper median.
pub fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    let mut values: Vec<f32> = values.into_iter().collect();
    values.sort_by(f32::total_cmp);
    values[values.len() / 2]
}
