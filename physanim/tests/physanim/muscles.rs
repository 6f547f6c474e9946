//! Muscles, against Newton's laws.

use proptest::prelude::*;
use sinew_physanim::glam::{Mat3, Quat, Vec3};
use sinew_physanim::{Body, Correction, Drive, Gain, Motor, Placement};

use crate::support::{DT, at, config, frame, vector};

#[derive(Clone, Debug)]
struct Tree {
    parents: Vec<Option<usize>>,
    bodies: Vec<Body>,
    targets: Vec<Placement>,
    motors: Vec<Motor>,
}

fn tree() -> impl Strategy<Value = Tree> {
    let frequency = prop_oneof![Just(0.0), 0.5f32..30.0, Just(1e5)];
    let gain = (frequency, 0f32..3.0, prop::option::of(1f32..500.0)).prop_map(|(frequency, damping, cap)| {
        let mut gain = Gain::new(frequency, damping);
        gain.max_force = cap;
        Motor::LIMP.with_muscle(gain)
    });
    let body = (frame(0.6), 0.5f32..20.0, vector(0.2), vector(0.004), vector(3.0)).prop_map(
        |(frame, mass, center, shape, spin)| {
            let mut body = Body::new(frame, mass, center, Mat3::from_diagonal((shape + 0.012) * mass));
            body.angular_velocity = spin;
            body
        },
    );
    prop::collection::vec((any::<prop::sample::Index>(), body, frame(0.6), gain), 2..20).prop_map(|parts| Tree {
        parents: parts.iter().enumerate().map(|(i, part)| (i > 0).then(|| part.0.index(i))).collect(),
        bodies: parts.iter().map(|part| part.1).collect(),
        targets: parts.iter().map(|part| part.2).collect(),
        motors: parts.iter().map(|part| part.3).collect(),
    })
}

impl Tree {
    fn corrections(&self) -> Vec<Correction> {
        let mut drive = Drive::new(&self.parents).unwrap();
        drive.set_motors(&self.motors, 0.0);
        assert!(drive.step(&self.bodies, &self.targets, DT).is_ok());
        drive.corrections().to_vec()
    }

    /// The linear impulse on the branch from `top` on, the angular one about its joint, and a size to judge them by.
    fn impulse_on(&self, top: usize, corrections: &[Correction]) -> (Vec3, Vec3, f32) {
        let (mut linear, mut angular, mut size) = (Vec3::ZERO, Vec3::ZERO, 0.01);
        for (i, (body, c)) in self.bodies.iter().zip(corrections).enumerate() {
            let push = c.add_linear_velocity * body.mass + c.force * DT;
            size += push.length();
            if std::iter::successors(Some(i), |i| self.parents[*i]).any(|i| i == top) {
                linear += push;
                angular += body.world_inertia() * c.add_angular_velocity + c.torque * DT;
                angular += (body.world_center() - self.bodies[top].placement.position).cross(push);
            }
        }
        (linear, angular, size)
    }
}

#[test]
fn a_capped_muscle_gives_its_torque_and_no_more() {
    let limb = Body::new(at(Vec3::X), 2.0, Vec3::X * 0.2, Mat3::IDENTITY * 0.03);
    let tree = Tree {
        parents: vec![None, Some(0)],
        bodies: vec![Body::fixed(Placement::IDENTITY), limb],
        targets: vec![Placement::IDENTITY, Placement::new(Vec3::X, Quat::from_rotation_z(1.0))],
        motors: vec![Motor::LIMP.with_muscle(Gain::new(10.0, 1.0).with_max_force(5.0)); 2],
    };
    let corrections = tree.corrections();
    assert!((tree.impulse_on(1, &corrections).1 / DT).abs_diff_eq(Vec3::Z * 5.0, 1e-3));
    assert_eq!(corrections[0], Correction::NONE);
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn muscles_conserve_momentum(tree in tree()) {
        let corrections = tree.corrections();
        let (linear, angular, size) = tree.impulse_on(0, &corrections);
        prop_assert!(linear.length() < 1e-3 * size && angular.length() < 1e-3 * size, "{linear} {angular} of {size}");
        prop_assert!(corrections.iter().all(|c| c.gravity_scale == 1.0));
    }

    #[test]
    fn a_joint_without_a_muscle_carries_no_torque(tree in tree()) {
        let corrections = tree.corrections();
        for limp in (1..tree.bodies.len()).filter(|i| tree.motors[*i].muscle.is_off()) {
            let (_, angular, size) = tree.impulse_on(limp, &corrections);
            prop_assert!(angular.length() < 1e-3 * size, "{angular} of {size}");
        }
    }

    #[test]
    fn muscles_do_not_pull_joints_open(tree in tree()) {
        let corrections = tree.corrections();
        for (i, parent) in tree.parents.iter().enumerate().skip(1) {
            let [own, parents] = [i, parent.unwrap()].map(|body| {
                let arm = tree.bodies[i].placement.position - tree.bodies[body].world_center();
                corrections[body].add_linear_velocity + corrections[body].add_angular_velocity.cross(arm)
            });
            prop_assert!(own.distance(parents) < 1e-3);
        }
    }

    #[test]
    fn muscles_ignore_where_the_animation_is_in_the_world(tree in tree(), elsewhere in frame(50.0)) {
        let moved = Tree { targets: tree.targets.iter().map(|target| elsewhere * *target).collect(), ..tree.clone() };
        for (a, b) in tree.corrections().iter().zip(moved.corrections()) {
            prop_assert!(a.add_angular_velocity.distance(b.add_angular_velocity) < 0.02 + 1e-3 * a.add_angular_velocity.length());
        }
    }
}
