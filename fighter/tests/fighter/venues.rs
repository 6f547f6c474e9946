//! Duels where games hold them, with default settings and on both back ends. Each has falls, and ends in a death.

use crate::man;
use crate::stage::MELEE;
use sinew_fighter::glam::{Quat, Vec3, vec3};
use sinew_fighter::rapier3d::parry::utils::Array2;
use sinew_fighter::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Pose, RigidBodyBuilder, RigidBodyHandle};
use sinew_fighter::{BodyPart, Bot, Event, Fight, Fighter, FighterId, Intent, Random, SolverWorld, State, Transform};
use sinew_ragdoll::World;
use sinew_ragdoll::host::Filter;
use std::f32::consts::{PI, TAU};

const DT: f32 = 1.0 / 60.0;

struct Venue {
    name: &'static str,
    /// What moves along `path`, and what stays.
    moving: fn() -> Vec<ColliderBuilder>,
    fixed: fn() -> Vec<ColliderBuilder>,
    /// Its travel and its turn after so many seconds.
    path: fn(f32) -> (Vec3, Vec3),
}

fn block(center: Vec3, half: Vec3) -> ColliderBuilder {
    ColliderBuilder::cuboid(half.x, half.y, half.z).translation(center)
}

/// Two triangles. `across` and `along` are half its sides.
fn sheet(center: Vec3, across: Vec3, along: Vec3) -> ColliderBuilder {
    let corners: Vec<Vec3> = vec![-across - along, -across + along, across + along, across - along];
    ColliderBuilder::trimesh(corners, vec![[0, 1, 2], [0, 2, 3]]).unwrap().translation(center)
}

fn floor(x: f32, z: f32) -> Vec<ColliderBuilder> {
    vec![block(Vec3::NEG_Y * 0.1, vec3(x, 0.1, z))]
}

/// Thin walls `x` and `z` metres from the middle, that reach `height` metres up and down.
fn walls(x: f32, z: f32, height: f32) -> Vec<ColliderBuilder> {
    let (x, up, z) = (Vec3::X * x, Vec3::Y * height, Vec3::Z * z);
    vec![sheet(x, z, up), sheet(-x, z, up), sheet(z, x, up), sheet(-z, x, up)]
}

fn room(x: f32, z: f32, height: f32) -> Vec<ColliderBuilder> {
    [floor(x, z), walls(x, z, height), vec![sheet(Vec3::Y * height, Vec3::X * x, Vec3::Z * z)]].concat()
}

fn hills() -> Vec<ColliderBuilder> {
    let height = |i: usize, j: usize| 0.6 * (0.5 * (i as f32 - 20.0)).sin() * (0.4 * (j as f32 - 20.0)).sin();
    vec![ColliderBuilder::heightfield(Array2::from_fn(41, 41, height), vec3(30.0, 1.0, 30.0))]
}

fn stays(_: f32) -> (Vec3, Vec3) {
    (Vec3::ZERO, Vec3::ZERO)
}

const VENUES: [Venue; 8] = [
    // It starts and stops at once, as a lift in a game does.
    Venue {
        name: "lift",
        moving: || floor(1.98, 1.98),
        fixed: || walls(2.0, 2.0, 30.0),
        path: |time| (Vec3::Y * 2.0 * ((time % 12.0 - 6.0).abs().clamp(1.0, 5.0) - 5.0), Vec3::ZERO),
    },
    Venue {
        name: "turntable",
        moving: || {
            [vec![ColliderBuilder::cylinder(0.2, 5.0).translation(Vec3::NEG_Y * 0.2)], walls(3.5, 3.5, 3.0)].concat()
        },
        fixed: Vec::new,
        path: |time| (Vec3::ZERO, Vec3::Y * 0.7 * time),
    },
    // From 24 m/s to a halt, at 3 m/s².
    Venue {
        name: "train",
        moving: || room(1.4, 8.0, 2.3),
        fixed: || vec![block(Vec3::NEG_Y * 1.5, vec3(50.0, 0.5, 900.0))],
        path: |time| {
            let braking: f32 = (time - 4.0).clamp(0.0, 8.0);
            (Vec3::Z * (24.0 * (time.min(4.0) + braking) - 1.5 * braking * braking), Vec3::ZERO)
        },
    },
    Venue {
        name: "ship",
        moving: || [floor(3.0, 6.0), walls(3.0, 6.0, 3.0)].concat(),
        fixed: Vec::new,
        path: |time| (vec3(0.0, 0.4 * time.sin(), 6.0 * time), vec3(0.04 * (0.7 * time).sin(), 0.0, 0.14 * time.sin())),
    },
    // Its ends are too low to stand in.
    Venue {
        name: "tunnel",
        moving: Vec::new,
        fixed: || {
            let ends = [-3.5, 3.5].map(|z| block(vec3(0.0, 1.6, z), vec3(1.0, 0.5, 1.0)));
            [room(1.0, 4.5, 1.9), ends.into()].concat()
        },
        path: stays,
    },
    Venue { name: "corridor", moving: Vec::new, fixed: || room(0.42, 8.0, 2.4), path: stays },
    Venue {
        name: "slope",
        moving: Vec::new,
        fixed: || vec![sheet(Vec3::ZERO, vec3(90.0, 42.0, 0.0), Vec3::Z * 100.0)],
        path: stays,
    },
    Venue { name: "hills", moving: Vec::new, fixed: hills, path: stays },
];

trait BackEnd: World + From<PhysicsWorld> {
    fn level(&mut self) -> &mut PhysicsWorld;
    fn advance(&mut self);
}

impl BackEnd for PhysicsWorld {
    fn level(&mut self) -> &mut PhysicsWorld {
        self
    }

    fn advance(&mut self) {
        self.step();
    }
}

impl BackEnd for SolverWorld<PhysicsWorld> {
    fn level(&mut self) -> &mut PhysicsWorld {
        &mut self.host
    }

    fn advance(&mut self) {
        self.step();
    }
}

/// The longest that each thing was wrong with a fighter, in seconds.
#[derive(Clone, Copy, Debug, Default)]
struct Wrong {
    /// It was alive and took no input.
    helpless: f32,
    /// It stood, with its pelvis half a metre from its root or its trunk 8 cm into the level.
    astray: f32,
    /// It stood with neither foot planted.
    afloat: f32,
    /// There was no floor under the middle of some part of it.
    buried: f32,
    /// It stood with an ankle inside a wall or beyond one.
    walled_in: f32,
    /// It was dead and not asleep.
    awake: f32,
}

impl Wrong {
    fn of(fighter: &Fighter, world: &dyn World) -> [bool; 6] {
        let (shapes, stands): (Vec<_>, bool) = (fighter.hurt_shapes().collect(), fighter.state() == State::Upright);
        let mut depth: f32 = 0.0;
        for shape in shapes.iter().filter(|shape| matches!(shape.part, BodyPart::Chest | BodyPart::Pelvis)) {
            world.contacts(shape.world(), 0.0, Filter::LEVEL, &mut |contact| depth = depth.max(contact.depth));
        }
        let aside: f32 = (shapes[0].placement.position - fighter.root().translation).with_y(0.0).length();
        let is_cut_off = |point: Vec3| {
            let (way, distance) = (point - shapes[0].world().center()).normalize_and_length();
            distance > 0.0 && world.cast_ray(shapes[0].world().center(), way, distance, Filter::LEVEL).is_some()
        };
        let has_floor: bool = world.cast_ray(shapes[0].world().center(), Vec3::NEG_Y, 3.0, Filter::LEVEL).is_some();
        let mut feet = shapes.iter().filter(|shape| matches!(shape.part, BodyPart::Foot(_)));
        let lies: bool = fighter.state() == State::Settling;
        [
            !fighter.ragdoll().is_dead() && !fighter.state().takes_input(),
            stands && (aside > 0.5 || depth > 0.08),
            stands && !sinew_fighter::Side::BOTH.into_iter().any(|side| fighter.is_planted(side)),
            !has_floor || (lies && shapes.iter().any(|shape| is_cut_off(shape.world().center()))),
            stands && feet.any(|foot| is_cut_off(foot.placement.position)),
            fighter.ragdoll().is_dead() && !fighter.ragdoll().is_asleep(),
        ]
    }
}

/// Two stand idle for 2 s and fight for 14 s, and each is thrown once. Then one is killed, and the other looks on for 10 s.
fn duel<W: BackEnd>(venue: &Venue, seed: u64) -> (Wrong, Vec<String>) {
    let (mut level, mut random) = (PhysicsWorld::new(), Random(seed));
    let body: RigidBodyHandle = level.insert_body(RigidBodyBuilder::kinematic_position_based());
    (venue.moving)().into_iter().for_each(|collider| _ = level.insert_collider(collider, Some(body)));
    (venue.fixed)().into_iter().for_each(|collider| _ = level.insert_collider(collider, None));
    let (mut world, mut fight) = (W::from(level), Fight::new(DT).unwrap());
    let mut bots: [(FighterId, Bot, usize); 2] = [0u8, 1].map(|team| {
        let root = Transform::new(Vec3::Z * (2.0 * f32::from(team) - 1.0), Quat::from_rotation_y(PI * f32::from(team)));
        let id = fight.spawn(man(MELEE[random.bits() as usize % 6]), &mut world, root, team.into()).unwrap();
        (id, Bot::new(random.bits()), random.range(180.0, 720.0) as usize)
    });
    let (mut now, mut longest, mut mishaps) = ([[0.0f32; 6]; 2], [0.0f32; 6], Vec::new());
    for tick in 0..1560 {
        let (travel, turn) = (venue.path)((tick + 1) as f32 * DT);
        world.level().bodies[body].set_next_kinematic_position(Pose::new(travel, turn));
        for (id, bot, thrown) in &mut bots {
            let intent: Intent =
                if (120..960).contains(&tick) { bot.think(&fight, *id, &world) } else { Intent::default() };
            fight.set_intent(*id, intent).unwrap();
            let (chest, ragdoll) = (fight[*id].chest(), fight.ragdoll_mut(*id).unwrap());
            if tick == *thrown {
                let velocity: Vec3 = Quat::from_rotation_y(random.range(0.0, TAU)) * Vec3::Z * random.range(3.0, 6.0);
                assert!(ragdoll.hit(ragdoll.def().body(BodyPart::Chest).unwrap(), chest, velocity * 75.0).is_ok());
            }
            if tick < 960 {
                fight.heal(*id, 1e5).unwrap();
            }
        }
        if tick == 1020 {
            fight.ragdoll_mut(bots[0].0).unwrap().kill();
        }
        fight.before_physics(&mut world).unwrap();
        world.advance();
        for event in fight.after_physics(&world).unwrap() {
            use sinew_ragdoll::Event::{Changed, Collapsed, Crushed, NoRoom};
            match event {
                Event::Body(_, Crushed { .. } | Collapsed | NoRoom) => mishaps.push(format!("{tick} {event:?}")),
                Event::Body(_, Changed { from: State::Upright, .. }) if !(120..1080).contains(&tick) => {
                    mishaps.push(format!("{tick} {event:?}"));
                }
                _ => {}
            }
        }
        for (fighter, now) in fight.fighters().zip(&mut now) {
            for ((is_wrong, now), longest) in Wrong::of(fighter, &world).into_iter().zip(now).zip(&mut longest) {
                *now = if is_wrong { *now + DT } else { 0.0 };
                *longest = longest.max(*now);
            }
        }
    }
    let [helpless, astray, afloat, buried, walled_in, awake] = longest;
    (Wrong { helpless, astray, afloat, buried, walled_in, awake }, mishaps)
}

fn faults<W: BackEnd>(seeds: u64) -> Vec<String> {
    let seeds: u64 = std::env::var("SINEW_SOAK").map_or(seeds, |count| count.parse().unwrap());
    let duels = VENUES.iter().flat_map(|venue| (0..seeds).map(move |seed| (venue.name, seed, duel::<W>(venue, seed))));
    let is_fine = |own: &Wrong| {
        own.helpless < 10.0
            && own.astray < 0.5
            && own.afloat < 1.5
            && own.buried < 1.0
            && own.walled_in < 0.2
            && own.awake < 8.0
    };
    let faulty = duels.filter(|(.., (wrong, mishaps))| !is_fine(wrong) || !mishaps.is_empty());
    faulty.map(|duel| format!("{duel:.2?}")).collect()
}

#[test]
fn nothing_goes_wrong_on_the_solver() {
    let faults: Vec<String> = faults::<SolverWorld<PhysicsWorld>>(2);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn nothing_goes_wrong_on_rapiers_bodies() {
    let faults: Vec<String> = faults::<PhysicsWorld>(1);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
