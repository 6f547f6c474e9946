//! A physics engine of a dozen lines, and strategies.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sinew_physanim::glam::{Mat3, Quat, Vec3};
use sinew_physanim::{Body, Drive, Motor, Placement, Status};

pub const DT: f32 = 1.0 / 60.0;

/// `PROPTEST_CASES` runs them deeper.
pub fn config() -> Config {
    Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() }
}

pub fn vector(size: f32) -> impl Strategy<Value = Vec3> + Clone {
    prop::array::uniform3(-size..size).prop_map(Vec3::from)
}

pub fn frame(size: f32) -> impl Strategy<Value = Placement> + Clone {
    (vector(size), vector(1.8)).prop_map(|(position, turn)| Placement::new(position, Quat::from_scaled_axis(turn)))
}

/// Mostly ordinary numbers, and some of every kind that breaks things.
pub fn wild() -> impl Strategy<Value = f32> + Clone {
    let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1e20, 1e5, 1e-30, 0.0];
    prop_oneof![6 => -2f32..2.0, 1 => prop::sample::select(odd.to_vec())]
}

pub fn at(position: Vec3) -> Placement {
    Placement::at(position)
}

pub fn ball(mass: f32, position: Vec3) -> Body {
    Body::new(at(position), mass, Vec3::ZERO, Mat3::IDENTITY * 0.01 * mass)
}

/// Bodies with no joints and no contacts, moved by semi-implicit Euler.
pub struct Space {
    pub drive: Drive,
    pub bodies: Vec<Body>,
    pub gravity: Vec3,
    pub substeps: u32,
}

impl Space {
    /// Each body is the child of the one before.
    pub fn new(bodies: Vec<Body>, motor: Motor) -> Self {
        let mut drive = Drive::new(&(0..bodies.len()).map(|i| i.checked_sub(1)).collect::<Vec<_>>()).unwrap();
        assert_eq!(drive.set_motors(&vec![motor; bodies.len()], 0.0), Status::Ok);
        Self { drive, bodies, gravity: Vec3::ZERO, substeps: 1 }
    }

    pub fn step(&mut self, targets: &[Placement], dt: f32) -> Status {
        let status = self.drive.step(&self.bodies, targets, dt);
        let h = dt / self.substeps as f32;
        for (body, correction) in
            self.bodies.iter_mut().zip(self.drive.corrections()).filter(|(body, _)| body.mass > 0.0)
        {
            body.linear_velocity += correction.add_linear_velocity;
            body.angular_velocity += correction.add_angular_velocity;
            let spin_up = body.world_inertia().inverse() * correction.torque;
            for _ in 0..self.substeps {
                body.linear_velocity += (correction.force / body.mass + self.gravity * correction.gravity_scale) * h;
                body.angular_velocity += spin_up * h;
                let center = body.world_center() + body.linear_velocity * h;
                body.placement.rotation =
                    (Quat::from_scaled_axis(body.angular_velocity * h) * body.placement.rotation).normalize();
                body.placement.position = center - body.placement.rotation * body.local_center;
            }
        }
        status
    }
}
