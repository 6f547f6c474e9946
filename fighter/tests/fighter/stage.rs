//! A fight on a floor, and the measures that the tests and the benchmarks share.
//!
//! Each measure reads only what is drawn: joints of the model pose, and the items' transforms.

use sinew_fighter::glam::{Quat, Vec3};
use sinew_fighter::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
use sinew_fighter::rig::{Capsule, Role, mannequin};
use sinew_fighter::{
    Action, Asset, BodyPart, Bot, Event, Fight, Fighter, FighterId, Form, Intent, Kind, Limb, Loadout, Outcome, Side,
    SolverWorld, State, Target, Transform,
};
use std::f32::consts::PI;
use std::path::PathBuf;

pub const KNIGHT: &str = "corpus/gltf/characters/KayKit_Knight.glb";
pub const LIBRARY: &str = "corpus/gltf/characters/Quaternius_UAL/AnimationLibrary_Godot_Standard.gltf";
pub const ROCKETBOX: &str = "corpus/fbx/Rocketbox_Male_Adult_01.fbx";
pub const MELEE: [&str; 6] = ["sword-and-shield", "sword", "two-handed", "dual", "spear", "unarmed"];

/// A file in the folder that `SINEW_SHARED` names.
pub fn shared(file: &str) -> PathBuf {
    let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared");
    std::env::var_os("SINEW_SHARED").map_or_else(beside, PathBuf::from).join(file)
}

pub fn load(file: &str) -> Asset {
    Asset::load(shared(file)).unwrap()
}

/// A kind of 1.8 m.
pub fn kind(body: &Asset, pack: Option<&Asset>, loadout: &str) -> Kind {
    let builder = Kind::builder(body.clone()).height(1.8).loadout(Loadout::named(loadout).unwrap());
    pack.into_iter().fold(builder, |builder, pack| builder.clips(pack.clone())).build().unwrap()
}

/// The mannequin with the starter clips.
pub fn man(height: f32, loadout: Loadout) -> Kind {
    Kind::builder(mannequin::model()).height(height).loadout(loadout).build().unwrap()
}

pub struct Stage {
    pub world: SolverWorld<PhysicsWorld>,
    pub fight: Fight,
    pub bots: Vec<(FighterId, Bot)>,
}

impl Clone for Stage {
    fn clone(&self) -> Self {
        let world = SolverWorld { host: sinew_fighter::clone_world(&self.world), solver: self.world.solver.clone() };
        Self { world, fight: self.fight.clone(), bots: self.bots.clone() }
    }
}

impl Stage {
    /// A floor at y = 0, stepped `rate` times a second.
    pub fn new(rate: f32) -> Self {
        let mut world: PhysicsWorld = PhysicsWorld::new();
        world.integration_parameters.dt = 1.0 / rate;
        world.insert_collider(ColliderBuilder::cuboid(60.0, 1.0, 60.0).translation(Vec3::NEG_Y).friction(0.8), None);
        world.step();
        Self { world: world.into(), fight: Fight::new(1.0 / rate).unwrap(), bots: Vec::new() }
    }

    pub fn spawn(&mut self, kind: &Kind, position: Vec3, heading: f32, team: u32) -> FighterId {
        self.fight.spawn(kind, &mut self.world, Transform::new(position, Quat::from_rotation_y(heading)), team).unwrap()
    }

    /// Two who face each other, `distance` metres apart.
    pub fn pair(rate: f32, kinds: [&Kind; 2], distance: f32) -> (Self, [FighterId; 2]) {
        let mut stage: Self = Self::new(rate);
        let ids = [stage.spawn(kinds[0], Vec3::ZERO, 0.0, 0), stage.spawn(kinds[1], Vec3::Z * distance, PI, 1)];
        (stage, ids)
    }

    /// Two bots.
    pub fn duel(rate: f32, kinds: [&Kind; 2], seed: u64) -> Self {
        let (mut stage, ids) = Self::pair(rate, kinds, kinds[0].height() + kinds[1].height());
        stage.bots = (2 * seed..).zip(ids).map(|(seed, id)| (id, Bot::new(seed).with_home(Vec3::ZERO, 20.0))).collect();
        stage
    }

    pub fn tick(&mut self) -> &[Event] {
        self.think();
        self.step()
    }

    /// The first half of a tick: the bots give their intents.
    pub fn think(&mut self) {
        for (id, bot) in &mut self.bots {
            let intent: Intent = bot.think(&self.fight, *id, &self.world);
            self.fight.set_intent(*id, intent).unwrap();
        }
    }

    /// The rest of it.
    pub fn step(&mut self) -> &[Event] {
        self.fight.before_physics(&mut self.world).unwrap();
        self.world.step();
        self.fight.after_physics(&self.world).unwrap()
    }

    pub fn ticks(&self, seconds: f32) -> usize {
        (seconds / self.fight.time_step()).round() as usize
    }

    /// All that happens in `seconds`.
    pub fn run(&mut self, seconds: f32) -> Vec<Event> {
        (0..self.ticks(seconds)).flat_map(|_| self.tick().to_vec()).collect()
    }

    /// Keeps a duel going.
    pub fn heal(&mut self) {
        self.bots.iter().for_each(|(id, _)| self.fight.heal(*id, 1e5).unwrap());
    }
}

pub fn is_hit_by(event: &Event, attacker: FighterId) -> bool {
    matches!(event, Event::Blow(blow) if blow.attacker == Some(attacker) && blow.outcome == Outcome::Hit)
}

/// Whether one press lands on a still opponent, `distance` metres away and `bearing` radians to the left.
pub fn lands(attacker: &Kind, victim: &Kind, action: Action, distance: f32, bearing: f32) -> bool {
    let mut stage: Stage = Stage::new(60.0);
    let hero: FighterId = stage.spawn(attacker, Vec3::ZERO, 0.0, 0);
    let place: Vec3 = Quat::from_rotation_y(bearing) * Vec3::Z * distance;
    let other: FighterId = stage.spawn(victim, place, bearing + PI, 1);
    for id in [hero, other] {
        stage.fight.set_intent(id, Intent::default().target(Target::None)).unwrap();
    }
    stage.run(0.05);
    stage.fight.set_intent(hero, Intent::default().press(action)).unwrap();
    loop {
        if stage.tick().iter().any(|event| is_hit_by(event, hero)) {
            return true;
        }
        if stage.fight[hero].seconds_to_strike().is_none() {
            return false;
        }
    }
}

/// Ten distances from as near as two bodies stand out to `reach`, each with bearings within 20°.
pub fn approaches(attacker: &Kind, victim: &Kind, reach: f32) -> impl Iterator<Item = (f32, f32)> + use<> {
    let nearest: f32 = (attacker.radius() + victim.radius()).min(reach);
    (0..10).flat_map(move |step| {
        let bearing: f32 = [20.0_f32, 5.0, 12.0][step % 3].to_radians();
        [bearing, -bearing].map(|bearing| (nearest + (reach - nearest) * step as f32 / 9.0, bearing))
    })
}

/// For each attack of a kind: its name, and the fraction of its approaches from which it lands on `victim`.
pub fn landed(attacker: &Kind, victim: &Kind) -> Vec<(String, f32)> {
    let share = |attack: &sinew_fighter::Attack| {
        let hits = approaches(attacker, victim, attack.reach)
            .filter(|&(distance, bearing)| lands(attacker, victim, attack.action, distance, bearing));
        (attack.name.clone(), hits.count() as f32 / 20.0)
    };
    attacker.attacks(0).iter().map(share).collect()
}

/// The fraction of the attacks that `attacker` chooses, light and heavy in turn, that land on `victim` from within the
/// reach that it states for them.
pub fn chosen_landed(attacker: &Kind, victim: &Kind) -> f32 {
    let (mut stage, ids) = Stage::pair(60.0, [attacker, victim], attacker.height() + victim.height());
    stage.run(0.05);
    let tries = [Action::Light, Action::Heavy].into_iter().flat_map(|action| {
        let reach: f32 = stage.fight[ids[0]].reach(&stage.fight[ids[1]], action == Action::Heavy);
        approaches(attacker, victim, reach)
            .map(move |(distance, bearing)| lands(attacker, victim, action, distance, bearing))
    });
    tries.filter(|&landed| landed).count() as f32 / 40.0
}

/// The capsules of the weapons in a fighter's hands, in world space.
pub fn blades(fighter: &Fighter) -> Vec<Capsule> {
    let parts = |held: sinew_fighter::Held<'_>| match &held.item.form {
        Form::Weapon { parts, .. } if held.in_hand => parts
            .iter()
            .map(|part| {
                Capsule::new(
                    held.transform.transform_point(part.from),
                    held.transform.transform_point(part.to),
                    part.radius,
                )
            })
            .collect(),
        _ => Vec::new(),
    };
    fighter.items().flat_map(parts).collect()
}

/// How deep a fighter's blade is in its own head or trunk, in metres, by dense sampling along it.
pub fn blade_depth(fighter: &Fighter) -> f32 {
    let along = |blade: Capsule| (0..=24).map(move |step| (blade.a.lerp(blade.b, step as f32 / 24.0), blade.radius));
    depth_in_owner(fighter, blades(fighter).into_iter().flat_map(along))
}

/// The same for the shield in its hand, by sampling all over it.
pub fn shield_depth(fighter: &Fighter) -> f32 {
    let over = |held: sinew_fighter::Held<'_>| {
        let (Form::Shield { radius, thickness }, true) = (&held.item.form, held.in_hand) else { return Vec::new() };
        let point =
            |step: u16| Quat::from_rotation_z(f32::from(step / 6) * PI / 18.0) * Vec3::X * f32::from(step % 6) / 5.0;
        let within: f32 = radius - 0.5 * thickness;
        (0..216).map(|step| (held.transform.transform_point(point(step) * within), 0.5 * thickness)).collect()
    };
    depth_in_owner(fighter, fighter.items().flat_map(over))
}

/// How deep the deepest of some balls, each a centre and a radius, is in a fighter's head or trunk, in metres.
fn depth_in_owner(fighter: &Fighter, balls: impl Iterator<Item = (Vec3, f32)>) -> f32 {
    let is_bulk =
        |part: BodyPart| matches!(part, BodyPart::Head | BodyPart::Chest | BodyPart::Abdomen | BodyPart::Pelvis);
    let bulk: Vec<Capsule> =
        fighter.hurt_shapes().filter(|shape| is_bulk(shape.part)).map(|shape| shape.world()).collect();
    let depth = |point: Vec3, radius: f32, solid: &Capsule| {
        let along: Vec3 = solid.b - solid.a;
        let nearest: Vec3 =
            solid.a + along * ((point - solid.a).dot(along) / along.length_squared().max(1e-9)).clamp(0.0, 1.0);
        radius + solid.radius - point.distance(nearest)
    };
    balls.flat_map(|(point, radius)| bulk.iter().map(move |solid| depth(point, radius, solid))).fold(0.0, f32::max)
}

/// The points of the sole under the ankle and under the toes' joint, or where that would be, in world space.
pub fn sole(fighter: &Fighter, side: Side) -> [Vec3; 2] {
    let (humanoid, rest) = (fighter.kind().humanoid(), fighter.kind().model().skeleton.rest_model());
    let ankle = humanoid.joint(Role::LeftFoot.on(side));
    let to_world = fighter.root().to_affine() * fighter.model_pose().affine(ankle) * rest.affine(ankle).inverse();
    let toes: Vec3 = match humanoid.get(Role::LeftToes.on(side)) {
        Some(toes) => rest.position(toes),
        None => {
            rest.position(ankle) + Vec3::Z * 0.15 * rest.position(humanoid.leg(side)[0]).distance(rest.position(ankle))
        }
    };
    [rest.position(ankle), toes].map(|point| to_world.transform_point3(point.with_y(0.0)))
}

/// A sole that is on the floor, and how far it has travelled there in metres.
type Stance = ([Vec3; 2], f32);

/// What is seen over bot duels on a level floor.
#[derive(Debug, Default)]
pub struct Watch {
    /// For each stance of an upright fighter: how far the foot's stillest point travelled while it was on the floor, in metres.
    pub slides: Vec<f32>,
    /// Ticks of fighters on their feet, and those of them with a blade over 2 cm inside its owner.
    pub standing: u32,
    pub in_owner: u32,
    /// The furthest that a drawn tip was from the traced one, in metres, and in how many ticks there was one.
    pub drawn_off: f32,
    pub traced: u32,
    pub hits: u32,
    pub falls: u32,
}

impl Watch {
    /// A sole within this many metres of the floor is on it.
    const TOUCHING: f32 = 0.003;

    pub fn duel(&mut self, mut stage: Stage, seconds: f32) {
        let mut feet: [[Option<Stance>; 2]; 2] = [[None; 2]; 2];
        for _ in 0..stage.ticks(seconds) {
            for event in stage.tick() {
                self.hits += u32::from(matches!(event, Event::Blow(blow) if blow.outcome == Outcome::Hit));
                self.falls += u32::from(matches!(event, Event::Fell(_)));
            }
            stage.heal();
            for (fighter, feet) in stage.fight.fighters().zip(&mut feet) {
                self.standing += u32::from(fighter.is_on_feet());
                self.in_owner += u32::from(fighter.is_on_feet() && blade_depth(fighter) > 0.02);
                for (limb, traced) in Limb::ALL.into_iter().filter_map(|limb| Some((limb, fighter.traced_tip(limb)?))) {
                    (self.drawn_off, self.traced) =
                        (self.drawn_off.max(traced.distance(fighter.tip(limb))), self.traced + 1);
                }
                for (side, stance) in Side::BOTH.into_iter().zip(feet) {
                    let now: [Vec3; 2] = sole(fighter, side);
                    if fighter.state() != State::Upright || now[0].y.min(now[1].y) > Self::TOUCHING {
                        self.slides.extend(stance.take().map(|(_, travel)| travel));
                        continue;
                    }
                    let (before, travel) = stance.unwrap_or((now, 0.0));
                    *stance = Some((now, travel + least_travel(before, now)));
                }
            }
        }
    }

    /// The 95th percentile of the slides, in metres.
    pub fn slide(&self) -> f32 {
        let mut slides: Vec<f32> = self.slides.clone();
        slides.sort_by(f32::total_cmp);
        slides[slides.len() * 95 / 100]
    }
}

/// The staggers of bot duels. One that a further blow ends by breaking the fighter's stance is left out.
#[derive(Debug, Default)]
pub struct Staggers {
    pub count: u32,
    pub on_own_feet: u32,
    pub falls: u32,
    /// Their whole length in seconds, and all the assistance in them in N·s.
    pub seconds: f32,
    pub help: f32,
}

impl Staggers {
    pub fn duel(&mut self, mut stage: Stage, seconds: f32) {
        // The tick in which each fighter's began, the help that it had had before, and whether it is on its own feet.
        let mut begun: [Option<(usize, f32, bool)>; 2] = [None; 2];
        for tick in 0..stage.ticks(seconds) {
            let helped: Vec<f32> = stage.fight.fighters().map(|own| own.ragdoll().assist_impulse()).collect();
            let events: Vec<Event> = stage.tick().to_vec();
            stage.heal();
            for ((fighter, begun), helped) in stage.fight.fighters().zip(&mut begun).zip(helped) {
                if fighter.state() == State::Staggering {
                    begun.get_or_insert((tick, helped, false)).2 |= fighter.ragdoll().balance().is_some();
                    continue;
                }
                let breaks = |event: &Event| matches!(event, Event::Blow(blow) if blow.target == Some(fighter.id()) && blow.poise_broken);
                if let Some((start, helped, on_own_feet)) = begun.take().filter(|_| !events.iter().any(breaks)) {
                    self.count += 1;
                    self.on_own_feet += u32::from(on_own_feet);
                    self.falls += u32::from(fighter.state().is_down());
                    self.seconds += (tick - start) as f32 * stage.fight.time_step();
                    self.help += fighter.ragdoll().assist_impulse() - helped;
                }
            }
        }
    }
}

/// A foot may roll and pivot, so it has slid only as far as the point of its sole that moved least along the floor.
fn least_travel(before: [Vec3; 2], now: [Vec3; 2]) -> f32 {
    let [heel, ball] = [0, 1].map(|end| (now[end] - before[end]).with_y(0.0));
    heel.lerp(ball, (-heel.dot(ball - heel) / (ball - heel).length_squared().max(1e-12)).clamp(0.0, 1.0)).length()
}
