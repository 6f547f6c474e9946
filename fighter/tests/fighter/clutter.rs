//! Duels on a cluttered, moving deck, for the tests and the benchmarks.

use super::stage::Stage;
use sinew_fighter::glam::{Quat, Vec3, vec3};
use sinew_fighter::rapier3d::prelude::{ColliderBuilder, Cuboid, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};
use sinew_fighter::{BodyPart, Bot, Event, Fight, Kind, Random, Transform};
use std::f32::consts::{PI, TAU};

/// The deck reaches this many metres each way, to walls of this height.
const HALF_WIDTH: f32 = 5.0;
const WALL: f32 = 3.0;
const PIECES: usize = 14;

/// Triangles with no thickness.
#[derive(Default)]
struct Mesh {
    corners: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Mesh {
    fn add(&mut self, corners: impl IntoIterator<Item = Vec3>, triangles: &[[u32; 3]]) {
        let first: u32 = self.corners.len() as u32;
        self.corners.extend(corners);
        self.triangles.extend(triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
    }

    /// `across` and `along` are half its sides.
    fn sheet(&mut self, center: Vec3, across: Vec3, along: Vec3) {
        let corners = [-across - along, -across + along, across + along, across - along];
        self.add(corners.map(|corner| center + corner), &[[0, 1, 2], [0, 2, 3]]);
    }

    /// A box that stands on `base`.
    fn block(&mut self, base: Vec3, rotation: Quat, half: Vec3) {
        let (corners, triangles) = Cuboid::new(half).to_trimesh();
        self.add(corners.into_iter().map(|corner| base + rotation * corner + Vec3::Y * half.y), &triangles);
    }

    /// A crate, a table, a screen, a ramp, a post or a flight of steps.
    fn clutter(&mut self, at: Vec3, random: &mut Random) {
        let (rotation, size) = (Quat::from_rotation_y(random.range(0.0, TAU)), random.range(0.3, 0.8));
        let [across, along] = [rotation * Vec3::X, rotation * Vec3::Z];
        match random.bits() % 6 {
            0 => self.block(at, rotation, vec3(0.6 * size, random.range(0.15, 0.5), 0.3)),
            1 => {
                self.sheet(at + Vec3::Y * 0.78, across * (size + 0.2), along * 0.6);
                for (x, z) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
                    self.block(at + across * x * (size + 0.15) + along * z * 0.55, rotation, vec3(0.03, 0.39, 0.03));
                }
            }
            2 => self.sheet(at + Vec3::Y * size, across * size, Vec3::Y * size),
            3 => self.sheet(at + Vec3::Y * 0.5 * size, across * 0.7, along * 0.9 + Vec3::Y * 0.5 * size),
            4 => self.block(at, rotation, vec3(0.08, 1.3, 0.08)),
            _ => (0..4u8).map(f32::from).for_each(|step| {
                self.block(at + along * 0.3 * (step - 1.5), rotation, vec3(0.6, 0.085 * (step + 1.0), 0.15));
            }),
        }
    }
}

/// A walled deck that is one triangle mesh, and moves at `velocity` m/s and turns at `spin` rad/s. It has clutter on it
/// if there is a `random` to choose that, but none where the two of [`duel_on`] start.
pub fn deck(rate: f32, velocity: Vec3, spin: f32, random: Option<&mut Random>) -> (Stage, RigidBodyHandle) {
    let mut mesh: Mesh = Mesh::default();
    mesh.sheet(Vec3::ZERO, Vec3::X * HALF_WIDTH, Vec3::Z * HALF_WIDTH);
    for out in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
        mesh.sheet(out * HALF_WIDTH + Vec3::Y * 0.5 * WALL, out.cross(Vec3::Y) * HALF_WIDTH, Vec3::Y * 0.5 * WALL);
    }
    if let Some(random) = random {
        for _ in 0..PIECES {
            mesh.clutter(Quat::from_rotation_y(random.range(0.0, TAU)) * Vec3::Z * random.range(2.1, 4.2), random);
        }
    }
    let mut world: PhysicsWorld = PhysicsWorld::new();
    world.integration_parameters.dt = 1.0 / rate;
    let body = RigidBodyBuilder::kinematic_velocity_based().linvel(velocity).angvel(Vec3::Y * spin);
    let (deck, _) = world.insert(body, ColliderBuilder::trimesh(mesh.corners, mesh.triangles).unwrap().friction(0.8));
    (Stage { world: world.into(), fight: Fight::new(1.0 / rate).unwrap(), bots: Vec::new() }, deck)
}

/// Puts two bots in the middle of a deck that has not moved yet, with the second `nudge` metres off its place.
pub fn duel_on(stage: &mut Stage, kinds: [&Kind; 2], seed: u64, nudge: Vec3) {
    for (team, (kind, side)) in (0..).zip(kinds.into_iter().zip([-1.0, 1.0])) {
        let id = stage.spawn(kind, Vec3::Z * 0.7 * side + nudge * team as f32, 0.5 * PI * (1.0 + side), team);
        stage.bots.push((id, Bot::new(2 * seed + u64::from(team))));
    }
}

/// How the fighters of one duel fared.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fared {
    /// The longest that one was alive and took no input, and was drawn upright 0.5 m from its root, in seconds.
    pub helpless: f32,
    pub astray: f32,
    /// How many were stuck: helpless for 10 s, or astray for 1 s. One who has left the deck counts too.
    pub stuck: u32,
    pub falls: u32,
}

/// A duel of 24 s in clutter, on a deck that goes at up to 15 m/s, climbs or sinks, and turns. So that every duel has
/// falls among the clutter, each fighter is also thrown once, as by a blast. Nobody dies.
pub fn cluttered_duel(kinds: [&Kind; 2], seed: u64) -> Fared {
    let mut random: Random = Random(seed);
    let heading = |random: &mut Random| Quat::from_rotation_y(random.range(0.0, TAU)) * Vec3::Z;
    let velocity: Vec3 = heading(&mut random) * random.range(0.5, 15.0) + Vec3::Y * random.range(-1.0, 1.0);
    let (mut stage, deck) = deck(60.0, velocity, random.range(-0.2, 0.2), Some(&mut random));
    duel_on(&mut stage, kinds, seed, Vec3::ZERO);
    let throws: [usize; 2] = [(); 2].map(|()| stage.ticks(random.range(1.0, 10.0)));
    let (mut fared, mut times, mut stuck) = (Fared::default(), [[0.0; 2]; 2], [false; 2]);
    for tick in 0..stage.ticks(24.0) {
        for ((id, _), _) in stage.bots.iter().zip(throws).filter(|(_, at)| *at == tick) {
            let (chest, ragdoll) = (stage.fight[*id].chest(), stage.fight.ragdoll_mut(*id).unwrap());
            let impulse: Vec3 = heading(&mut random) * random.range(3.0, 6.0) * ragdoll.def().mass();
            assert!(ragdoll.hit(ragdoll.def().body(BodyPart::Chest).unwrap_or(0), chest, impulse).is_ok());
        }
        fared.falls += stage.tick().iter().filter(|event| matches!(event, Event::Fell(_))).count() as u32;
        stage.heal();
        for ((fighter, [helpless, astray]), stuck) in stage.fight.fighters().zip(&mut times).zip(&mut stuck) {
            let (dt, pelvis) = (stage.fight.time_step(), fighter.hurt_shape(0).unwrap().placement.position);
            let root: Transform = fighter.root();
            let animated = fighter.animated_pose().model_transform(
                &fighter.kind().model().skeleton,
                fighter.kind().ragdoll().map().joints().next().unwrap(),
            );
            let is_astray: bool = pelvis.distance(root.transform_point(animated.translation)) > 0.5
                || (pelvis - root.translation).with_y(0.0).length() > 0.5;
            *helpless = if fighter.is_alive() && !fighter.state().takes_input() { *helpless + dt } else { 0.0 };
            *astray = if fighter.state().takes_input() && is_astray { *astray + dt } else { 0.0 };
            let aboard: Vec3 = stage.world.bodies[deck].position().inverse_transform_point(pelvis);
            *stuck |= *helpless >= 10.0
                || *astray >= 1.0
                || aboard.y < 0.0
                || aboard.with_y(0.0).abs().max_element() > HALF_WIDTH;
            (fared.helpless, fared.astray) = (fared.helpless.max(*helpless), fared.astray.max(*astray));
        }
    }
    Fared { stuck: stuck.into_iter().map(u32::from).sum(), ..fared }
}
