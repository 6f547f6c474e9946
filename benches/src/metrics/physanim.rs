//! The figures of `sinew-physanim`.
//!
//! Accuracy is measured on the mannequin's ragdoll on both back ends, with the default motors, at every joint of the shown pose,
//! which is all physics. Each scene is described where it is built, in [`stage`].

use sinew_physanim::glam::{Mat3, Quat, Vec3};
use sinew_physanim::{Body, Drive, Jiggle, Motor, Obstacle, Placement, VerletChain};
use sinew_rig::Transform;

use super::ragdoll::stage::{self, DT};
use super::ragdoll::{on_rapier, trials};
use crate::Report;

pub(super) fn measure(report: &mut Report) {
    trials::motors(report, "physanim");
    on_rapier::trials::motors(report, "physanim.rapier");

    let (mut pins, mut muscles) = (Character::new(Motor::STIFF), Character::new(Motor::muscles(8.0, 1.0)));
    let mut tail = Tail::new(8);
    report.allocations("physanim.tick", || {
        let _ = pins.drive.hit(2, Vec3::Y, Vec3::X * 40.0);
        pins.step();
        muscles.step();
        tail.step();
    });
    report.time("physanim.pins", 2000, || (0..2000).for_each(|_| pins.step()));
    report.time("physanim.muscles", 2000, || (0..2000).for_each(|_| muscles.step()));
    report.time("physanim.chain", 2000, || (0..2000).for_each(|_| tail.step()));
}

/// The drive alone on the mannequin's 16 bodies, which trail targets that sway.
#[derive(Debug)]
pub struct Character {
    drive: Drive,
    bodies: Vec<Body>,
    targets: [Vec<Placement>; 2],
}

impl Character {
    /// With this motor on every body.
    pub fn new(motor: Motor) -> Self {
        let (def, rest) = (&*stage::DEF, stage::DEF.skeleton().rest_model());
        let frames = |yaw| def.map().placements(Transform::from_rotation(Quat::from_rotation_y(yaw)), rest);
        let body = |(frame, def): (Placement, &sinew_ragdoll::BodyDef)| {
            Body::new(frame, def.mass, def.shape.center(), Mat3::IDENTITY * 0.01 * def.mass)
        };
        let mut drive = Drive::new(def.map().parents()).unwrap();
        let _ = drive.set_motors(&vec![motor; def.bodies().len()], 0.0);
        let targets = [frames(0.02).collect(), frames(0.05).collect()];
        Self { drive, bodies: frames(0.0).zip(def.bodies()).map(body).collect(), targets }
    }

    /// One step of the drive.
    pub fn step(&mut self) {
        self.targets.swap(0, 1);
        let _ = self.drive.step(&self.bodies, &self.targets[0], DT);
        std::hint::black_box(self.drive.corrections());
    }
}

/// A chain that is shaken beside a capsule.
#[derive(Debug)]
pub struct Tail {
    chain: VerletChain,
    points: Vec<Vec3>,
}

impl Tail {
    /// Of so many points.
    pub fn new(count: usize) -> Self {
        let chain = VerletChain::new(Jiggle::new(2.0, 0.3).with_gravity(Vec3::NEG_Y * 9.81), count, 0.02).unwrap();
        Self { chain, points: (0..count).map(|i| Vec3::new(0.01, 1.0, -0.1 * i as f32)).collect() }
    }

    /// One update of 1/60 s.
    pub fn step(&mut self) {
        self.points.iter_mut().for_each(|point| point.x = -point.x);
        let _ =
            self.chain.update(&self.points, &[Obstacle::Capsule { a: Vec3::ZERO, b: Vec3::Y * 0.8, radius: 0.15 }], DT);
        std::hint::black_box(self.chain.points());
    }
}
