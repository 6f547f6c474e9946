//! The solver, against closed forms and conservation laws.

mod contacts;
mod lanes;
mod laws;
mod properties;
#[cfg(feature = "rapier")]
mod props;

use proptest::prelude::*;
use sinew_physanim::glam::{Mat3, Quat, Vec3};
use sinew_physanim::host::{Capsule, ColliderState, ShapeList, Solid};
use sinew_physanim::solver::{Collider, Joint, Link, Solver, Tree, TreeId};
use sinew_physanim::{Body, Placement};

use crate::support::{self, DT};

const GRAVITY: f32 = 9.81;

/// A rod of `length` metres along its X, with its origin at one end.
fn rod(placement: Placement, length: f32, mass: f32) -> Body {
    let across = mass * length * length / 12.0;
    Body::new(placement, mass, Vec3::X * 0.5 * length, Mat3::from_diagonal(Vec3::new(0.5, 1.0, 1.0) * across))
}

/// Gives each link a capsule along its rod.
fn solid(links: &[Link], radius: f32) -> Tree {
    let mut tree = Tree::new(links).unwrap();
    let collider =
        |(i, link): (usize, &Link)| Collider::new(i, Capsule::reaching(2.0 * link.body.local_center, radius));
    assert!(tree.set_colliders(&links.iter().enumerate().map(collider).collect::<Vec<_>>()).is_ok());
    tree
}

/// `count` rods of 30 cm and 5 kg in a row along the X of `start`, on cones.
fn chain(count: usize, start: Placement, velocity: Vec3) -> Tree {
    let link = |i: usize| {
        let body = rod(start * Placement::at(Vec3::X * 0.3 * i as f32), 0.3, 5.0).with_velocity(velocity, Vec3::ZERO);
        Link::new(i.checked_sub(1), body).with_joint(Joint::cone(0.8, 0.5, 0.3))
    };
    solid(&(0..count).map(link).collect::<Vec<_>>(), 0.06)
}

fn add_box(level: &mut ShapeList, placement: Placement, half: Vec3) {
    level.add(Solid::cuboid(half).unwrap(), ColliderState::fixed(placement).with_friction(0.8)).unwrap();
}

fn run(solver: &mut Solver, level: &mut ShapeList, seconds: f32) {
    for _ in 0..(seconds / level.time_step).round() as u32 {
        assert!(solver.step(level).is_ok());
        level.step();
    }
}

fn alone(tree: Tree) -> (Solver, TreeId) {
    let mut solver = Solver::default();
    let id = solver.insert(tree);
    (solver, id)
}

fn mass(tree: &Tree) -> f32 {
    tree.bodies().map(|body| body.mass).sum()
}

fn center(tree: &Tree) -> Vec3 {
    tree.bodies().map(|body| body.world_center() * body.mass).sum::<Vec3>() / mass(tree)
}

/// Linear momentum, and angular momentum about `point`.
fn momentum(tree: &Tree, point: Vec3) -> (Vec3, Vec3) {
    let linear = |body: &Body| body.linear_velocity * body.mass;
    let angular =
        |body: Body| body.world_inertia() * body.angular_velocity + (body.world_center() - point).cross(linear(&body));
    (tree.bodies().map(|body| linear(&body)).sum(), tree.bodies().map(angular).sum())
}

fn kinetic_energy(tree: &Tree) -> f32 {
    let spin = |body: &Body| body.angular_velocity.dot(body.world_inertia() * body.angular_velocity);
    tree.bodies().map(|body| 0.5 * (body.mass * body.linear_velocity.length_squared() + spin(&body))).sum()
}

fn top_speed(tree: &Tree) -> f32 {
    tree.bodies().map(|body| body.linear_velocity.length()).fold(0.0, f32::max)
}

/// Trees of up to ten rods of 0.5 to 20 kg, on every kind of joint, about a point 2 m up. Each starts within its limits.
fn any_links() -> impl Strategy<Value = Vec<Link>> + Clone {
    let joint = prop_oneof![
        Just(Joint::FREE),
        (-1.5..0.0f32, 0.0..1.5f32).prop_map(|(min, max)| Joint::hinge(min, max)),
        (0.2..1.5f32, 0.2..1.5f32, 0.1..1.0f32).prop_map(|(y, z, twist)| Joint::cone(y, z, twist)),
    ];
    let part = (any::<prop::sample::Index>(), support::frame(1.0), 0.15..0.5f32, 0.5..20.0f32, joint);
    prop::collection::vec(part, 1..10).prop_map(|parts| {
        let mut links: Vec<Link> = Vec::new();
        for (parent, Placement { rotation, .. }, length, mass, joint) in parts {
            let parent = (!links.is_empty()).then(|| parent.index(links.len()));
            let above = parent.map_or(Placement::at(Vec3::Y * 2.0), |parent| {
                let body = links[parent].body;
                body.placement * Placement::at(2.0 * body.local_center)
            });
            let joint = joint.with_axes(above.rotation.conjugate() * rotation, Quat::IDENTITY);
            links
                .push(Link::new(parent, rod(Placement::new(above.position, rotation), length, mass)).with_joint(joint));
        }
        links
    })
}
