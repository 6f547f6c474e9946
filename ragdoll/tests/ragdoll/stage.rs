//! A mannequin on a floor, and simple animations for it. The benchmarks use this file too.
#![allow(dead_code, unused_must_use)]

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::LazyLock;

use sinew_ragdoll::glam::{Quat, Vec3, vec3};
use sinew_ragdoll::rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle,
};
use sinew_ragdoll::{BodyPart, Event, Host, Item, Lying, Placement, Ragdoll, RagdollDef, Settings, State, Status};
use sinew_rig::{Model, ModelPose, Pose, Side, Transform, mannequin};

pub const DT: f32 = 1.0 / 60.0;
pub const GET_UP_SECONDS: f32 = 2.2;

pub static MODEL: LazyLock<Model> = LazyLock::new(mannequin::model);
pub static DEF: LazyLock<RagdollDef> = LazyLock::new(|| RagdollDef::from_model(&MODEL, 75.0).unwrap());

pub fn body(part: BodyPart) -> usize {
    DEF.body(part).unwrap()
}

/// Repeatable random numbers.
pub struct Dice(u32);

impl Dice {
    pub fn new(seed: u32) -> Self {
        Self(seed.wrapping_add(1).wrapping_mul(0x9E37_79B9))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        low + (high - low) * (self.0 >> 8) as f32 / (1 << 24) as f32
    }

    pub fn vector(&mut self, size: f32) -> Vec3 {
        vec3(self.between(-size, size), self.between(-size, size), self.between(-size, size))
    }

    pub fn heading(&mut self) -> Vec3 {
        Quat::from_rotation_y(self.between(0.0, TAU)) * Vec3::Z
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_axis_angle(self.vector(1.0).normalize_or(Vec3::Y), self.between(0.0, TAU))
    }
}

/// A pose of the mannequin in a few angles, in radians. Pairs are left, then right.
#[derive(Clone, Copy)]
pub struct Angles {
    pub pelvis: Vec3,
    /// Forward is positive, for the pelvis and for the spine as a whole.
    pub pitch: f32,
    pub spine: f32,
    /// Forward from hanging down.
    pub shoulders: [f32; 2],
    pub elbows: [f32; 2],
    pub hips: [f32; 2],
    pub knees: [f32; 2],
    pub ankles: [f32; 2],
}

pub const STANDING: Angles = Angles {
    pelvis: vec3(0.0, 0.972, 0.0),
    pitch: 0.0,
    spine: 0.03,
    shoulders: [0.0; 2],
    elbows: [0.3; 2],
    hips: [0.12; 2],
    knees: [0.22; 2],
    ankles: [-0.1; 2],
};

impl Angles {
    pub fn pose(&self) -> Pose {
        let mut pose = Pose::new(&MODEL.skeleton);
        let _ = pose.set_translation(MODEL.skeleton.find("pelvis").unwrap(), self.pelvis);
        let mut turn = |name: &str, rotation: Quat| {
            let _ = pose.set_rotation(MODEL.skeleton.find(name).unwrap(), rotation);
        };
        turn("pelvis", Quat::from_rotation_x(self.pitch));
        for name in ["spine_01", "spine_02", "spine_03"] {
            turn(name, Quat::from_rotation_x(self.spine / 3.0));
        }
        let names = [
            ["upperarm_l", "lowerarm_l", "thigh_l", "calf_l", "foot_l"],
            ["upperarm_r", "lowerarm_r", "thigh_r", "calf_r", "foot_r"],
        ];
        for (i, [shoulder, elbow, hip, knee, ankle]) in names.into_iter().enumerate() {
            let out = Side::BOTH[i].sign();
            turn(shoulder, Quat::from_rotation_x(-self.shoulders[i]) * Quat::from_rotation_z(-1.35 * out));
            turn(elbow, Quat::from_rotation_y(-self.elbows[i] * out));
            turn(hip, Quat::from_rotation_x(-self.hips[i]) * Quat::from_rotation_z(0.05 * out));
            turn(knee, Quat::from_rotation_x(self.knees[i]));
            turn(ankle, Quat::from_rotation_x(self.ankles[i]) * Quat::from_rotation_z(-0.05 * out));
        }
        pose
    }
}

/// Running at three strides in two seconds; `effort` goes from standing at 0 to a sprint at 1.
pub fn running(time: f32, effort: f32) -> Pose {
    let wave = |shift: f32| [0.0, 0.5].map(|side| (TAU * (1.5 * time + side + shift)).sin());
    let mut pose = STANDING.pose();
    let run = Angles {
        pelvis: vec3(0.0, 0.94 + 0.03 * (TAU * 3.0 * time).sin(), 0.0),
        pitch: 0.15,
        spine: 0.1,
        shoulders: wave(0.5).map(|w| 0.7 * w),
        elbows: [1.4; 2],
        hips: wave(0.0).map(|w| 0.4 + 0.7 * w),
        knees: wave(0.25).map(|w| 1.0 + 0.8 * w),
        ankles: [0.0; 2],
    };
    let _ = pose.mix(&run.pose(), effort);
    pose
}

/// The right arm, from raised at `t` = 0 through 150° to low at 1, eased at both ends.
pub fn swinging(t: f32) -> Pose {
    let t = t.clamp(0.0, 1.0);
    let shoulder = 2.7 - 150f32.to_radians() * t * t * (3.0 - 2.0 * t);
    Angles { shoulders: [0.0, shoulder], ..STANDING }.pose()
}

/// A plain get-up, `time` seconds in. It starts along the Z axis with the pelvis above the root.
pub fn getting_up(lying: Lying, time: f32) -> Pose {
    let key = |y: f32, pitch, spine, shoulders, elbows, hips, knees, ankles| Angles {
        pelvis: Vec3::Y * y,
        pitch,
        spine,
        shoulders,
        elbows,
        hips,
        knees,
        ankles,
    };
    let squat = key(0.48, 0.6, 0.5, [1.0; 2], [0.5; 2], [2.1; 2], [2.2; 2], [-0.7; 2]);
    let keys = match lying {
        Lying::Front => [
            key(0.13, FRAC_PI_2, -0.15, [-0.3; 2], [2.3; 2], [0.0; 2], [0.1; 2], [0.7; 2]),
            key(0.48, 1.4, 0.0, [1.4; 2], [0.2; 2], [1.4; 2], [1.6; 2], [0.6; 2]),
            squat,
            STANDING,
        ],
        Lying::Back => [
            key(0.13, -FRAC_PI_2, 0.1, [0.0; 2], [0.3; 2], [0.1; 2], [0.2; 2], [0.3; 2]),
            key(0.16, -0.5, 0.6, [-0.5; 2], [0.5; 2], [1.7; 2], [1.6; 2], [0.5; 2]),
            squat,
            STANDING,
        ],
    };
    let at = ((time - 0.2) / (GET_UP_SECONDS - 0.2) * 3.0).clamp(0.0, 2.9999);
    let (mut pose, t) = (keys[at as usize].pose(), at.fract());
    let _ = pose.mix(&keys[at as usize + 1].pose(), t * t * (3.0 - 2.0 * t));
    pose
}

/// A world with a floor at y = 0.
pub fn floor() -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    add_block(&mut world, Vec3::NEG_Y, vec3(200.0, 1.0, 200.0));
    world
}

pub fn add_block(world: &mut PhysicsWorld, center: Vec3, half: Vec3) {
    world.insert_collider(ColliderBuilder::cuboid(half.x, half.y, half.z).translation(center).friction(0.8), None);
}

/// A cube of 40 cm.
pub fn add_crate(world: &mut PhysicsWorld, center: Vec3, velocity: Vec3, mass: f32) -> RigidBodyHandle {
    let body = RigidBodyBuilder::dynamic().translation(center).linvel(velocity);
    world.insert(body, ColliderBuilder::cuboid(0.2, 0.2, 0.2).mass(mass)).0
}

/// rapier starts new lists of the bodies and joints that were touched at every step, so the first to touch one makes it
/// allocate. This does that beforehand, with room to spare, so that what is counted afterwards is Sinew's own.
pub fn grow_rapiers_lists(world: &mut PhysicsWorld) {
    for handle in world.bodies.iter().map(|(handle, _)| handle).collect::<Vec<_>>() {
        world.bodies.get_mut(handle);
    }
    let joint = world.impulse_joints.iter().next().unwrap().0;
    for _ in 0..=world.impulse_joints.len().next_power_of_two() {
        world.impulse_joints.get_mut(joint, false);
    }
}

/// Every joint of a pose in world space.
pub fn joint_positions(def: &RagdollDef, root: Transform, pose: &Pose) -> Vec<Vec3> {
    let mut model = ModelPose::new(def.skeleton());
    let _ = model.update(def.skeleton(), pose);
    def.skeleton().joints().map(|joint| root.transform_point(model.position(joint))).collect()
}

pub fn farthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).max_by(f32::total_cmp).unwrap()
}

/// One character in its own world, run as a game would run it.
pub struct Stage {
    pub world: PhysicsWorld,
    pub ragdoll: Ragdoll,
    pub root: Transform,
    pub pose: Pose,
    pub events: Vec<Event>,
    /// Whether it gets up when it can, and the get-up that is playing.
    pub gets_up: bool,
    pub rising: Option<(Lying, f32)>,
    /// What the root rides on, as it would under a character controller.
    pub deck: Option<ColliderHandle>,
}

impl Stage {
    /// The mannequin, standing on a floor.
    pub fn new() -> Self {
        Self::of(&DEF, floor(), Transform::IDENTITY, STANDING.pose())
    }

    pub fn of(def: &RagdollDef, mut world: PhysicsWorld, root: Transform, pose: Pose) -> Self {
        let ragdoll = def.spawn(&mut world, 0, root, &pose).unwrap();
        Self { world, ragdoll, root, pose, events: Vec::new(), gets_up: false, rising: None, deck: None }
    }

    pub fn dt(&self) -> f32 {
        self.world.integration_parameters.dt
    }

    pub fn tune(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = *self.ragdoll.settings();
        change(&mut settings);
        self.ragdoll.set_settings(settings).unwrap();
    }

    /// A sword of 1 m and 1.5 kg in the right hand.
    pub fn draw_sword(&mut self) -> sinew_ragdoll::ItemId {
        let grip = MODEL.skeleton.socket("grip_r").unwrap();
        self.ragdoll
            .hold(&mut self.world, grip.joint, &Item::rod(Vec3::ZERO, Vec3::Y, 0.02, 1.5).with_offset(grip.offset))
            .unwrap()
    }

    pub fn tick(&mut self) -> Status {
        if let Some(lying) = self.ragdoll.ready_to_get_up().filter(|_| self.gets_up) {
            self.root = self.ragdoll.get_up(&self.world, &getting_up(lying, 0.0), GET_UP_SECONDS).unwrap();
            self.rising = Some((lying, 0.0));
        }
        if let Some((lying, time)) = self.rising {
            self.pose = getting_up(lying, time + self.dt());
            self.rising = Some((lying, time + self.dt())).filter(|_| time < GET_UP_SECONDS);
        }
        if let Some(deck) = self.deck.and_then(|deck| self.world.collider(deck.into())) {
            let root = deck.placement_after(self.dt()) * (deck.placement.inverse() * Placement::from(self.root));
            (self.root.translation, self.root.rotation) = (root.position, root.rotation.normalize());
        }
        self.root.translation += self.ragdoll.take_root_motion();
        let status = self.ragdoll.drive(&mut self.world, self.root, &self.pose);
        self.world.step();
        self.events.extend(self.ragdoll.update(&self.world));
        status
    }

    pub fn run(&mut self, seconds: f32) {
        for _ in 0..(seconds / self.dt()).round() as u32 {
            self.tick();
        }
    }

    /// Runs until `done`, and gives the seconds that it took.
    pub fn run_until(&mut self, limit: f32, mut done: impl FnMut(&Self) -> bool) -> Option<f32> {
        let dt = self.dt();
        (1..=(limit / dt).round() as u32).map(|tick| tick as f32 * dt).find(|_| {
            self.tick();
            done(self)
        })
    }

    pub fn center(&self, part: BodyPart) -> Vec3 {
        self.ragdoll.hurt_shapes().find(|shape| shape.part == part).unwrap().world().center()
    }

    pub fn hit(&mut self, part: BodyPart, impulse: Vec3) -> Status {
        self.ragdoll.hit(self.ragdoll.def().body(part).unwrap(), self.center(part), impulse)
    }

    /// Gives the whole body a velocity, and a spin about its pelvis.
    pub fn launch(&mut self, velocity: Vec3, spin: Vec3) {
        let pivot = self.world.bodies[self.ragdoll.rigid_bodies()[0]].center_of_mass();
        for handle in self.ragdoll.rigid_bodies() {
            let body = &mut self.world.bodies[*handle];
            body.set_linvel(velocity + spin.cross(body.center_of_mass() - pivot), true);
            body.set_angvel(spin, true);
        }
    }

    pub fn shown(&self) -> Vec<Vec3> {
        joint_positions(self.ragdoll.def(), self.ragdoll.root(), self.ragdoll.pose())
    }

    pub fn animated(&self) -> Vec<Vec3> {
        joint_positions(self.ragdoll.def(), self.root, &self.pose)
    }

    /// How far the worst joint is shown from its animated place, m.
    pub fn error(&self) -> f32 {
        farthest(&self.shown(), &self.animated())
    }

    pub fn top_speed(&self) -> f32 {
        let speeds = self.ragdoll.rigid_bodies().iter().map(|handle| self.world.bodies[*handle].linvel().length());
        speeds.max_by(f32::total_cmp).unwrap()
    }

    pub fn is_asleep(&self) -> bool {
        self.ragdoll.rigid_bodies().iter().all(|handle| self.world.bodies[*handle].is_sleeping())
    }

    pub fn is_finite(&self) -> bool {
        let mut bodies = self.world.bodies.iter().map(|(_, body)| body);
        bodies
            .all(|body| (body.translation() + body.linvel() + body.angvel()).is_finite() && body.rotation().is_finite())
            && self.world.quarantine().is_empty()
            && self.shown().iter().all(|joint| joint.is_finite())
    }

    /// The states that it has entered, in order.
    pub fn states(&self) -> Vec<State> {
        self.events
            .iter()
            .filter_map(|event| if let Event::Changed { to, .. } = event { Some(*to) } else { None })
            .collect()
    }
}

/// A limp body in a random attitude, with its pelvis 2 m above the floor.
pub fn drop(seed: u32) -> Stage {
    let mut dice = Dice::new(seed);
    let rotation = dice.rotation();
    let root = Transform::new(Vec3::Y * 2.0 - rotation * STANDING.pelvis, rotation);
    let mut stage = Stage::of(&DEF, floor(), root, running(dice.between(0.0, 1.0), dice.between(0.0, 1.0)));
    stage.launch(dice.vector(1.0).with_y(0.0), dice.vector(2.0));
    stage.ragdoll.kill();
    stage
}

/// A limp body thrown at `speed` toward a wall that is 10 cm thick and `distance` metres away along +Z.
/// Returns whether any body ends up beyond the wall's middle.
pub fn crosses_wall(seed: u32, speed: f32, distance: f32) -> bool {
    let mut dice = Dice::new(seed);
    let mut world = floor();
    let root = Transform::new(Vec3::Y * 0.5, Quat::from_rotation_y(dice.between(0.0, TAU)));
    add_block(&mut world, vec3(0.0, 10.0, distance + 0.05), vec3(30.0, 10.0, 0.05));
    let mut stage = Stage::of(&DEF, world, root, STANDING.pose());
    stage.ragdoll.kill();
    stage.run(2.0 * DT);
    stage.launch((Vec3::Z + dice.vector(0.15)).normalize() * speed, dice.vector(3.0));
    stage.run(1.0);
    stage.ragdoll.bodies().iter().any(|body| body.world_center().z > distance + 0.05)
}

/// A limp body that hangs by its left hand from a grip which goes round a circle of 3 m at `speed`.
/// Returns the widest gap at shoulder, elbow or wrist once under way, m.
pub fn hanging_gap(speed: f32) -> f32 {
    let mut stage =
        Stage::of(&DEF, PhysicsWorld::new(), Transform::IDENTITY, Angles { shoulders: [3.0, 0.0], ..STANDING }.pose());
    let (hand, start) = (body(BodyPart::Hand(Side::Left)), stage.center(BodyPart::Hand(Side::Left)));
    let grip = stage.world.insert_body(RigidBodyBuilder::kinematic_position_based().translation(start));
    stage.ragdoll.grab(&mut stage.world, hand, grip, start).unwrap();
    let arm = [hand - 2, hand - 1, hand];
    let parent = |i: usize| DEF.map().parents()[i].unwrap();
    let anchors = arm
        .map(|i| stage.ragdoll.bodies()[parent(i)].placement.inverse() * stage.ragdoll.bodies()[i].placement.position);
    stage.ragdoll.kill();
    let (mut angle, mut widest) = (0.0, 0.0f32);
    for tick in 0..480 {
        angle += speed * (tick as f32 * DT).min(1.0) * DT / 3.0;
        stage.world.bodies[grip]
            .set_next_kinematic_translation(start + (Quat::from_rotation_y(angle) * Vec3::X - Vec3::X) * 3.0);
        stage.tick();
        let bodies = stage.ragdoll.bodies();
        for (i, anchor) in arm.into_iter().zip(anchors).filter(|_| tick >= 60) {
            widest = widest.max((bodies[parent(i)].placement * anchor).distance(bodies[i].placement.position));
        }
    }
    widest
}

/// Knocks the mannequin into a random heap, in a random place, and has it get up. Says how that failed, if it did.
pub fn get_up_failure(seed: u32) -> Option<&'static str> {
    let mut dice = Dice::new(seed);
    let root = Transform::new(Vec3::Y * dice.between(0.0, 1.0), Quat::from_rotation_y(dice.between(0.0, TAU)));
    let mut stage = Stage::of(&DEF, floor(), root, running(dice.between(0.0, 1.0), dice.between(0.0, 1.0)));
    stage.ragdoll.knock_down();
    stage.launch(dice.heading() * dice.between(1.0, 5.0), dice.vector(5.0));
    if seed.is_multiple_of(2) {
        stage.hit(BodyPart::Chest, dice.heading() * 600.0);
    }
    if stage.run_until(10.0, |stage| stage.ragdoll.ready_to_get_up().is_some()).is_none() {
        return Some("never came to rest");
    }
    stage.gets_up = true;
    if stage.run_until(4.0, |stage| stage.top_speed() > 5.0).is_some() {
        return Some("a body went over 5 m/s");
    }
    if stage.ragdoll.state() != State::Upright || stage.center(BodyPart::Head).y < 1.5 {
        return Some("not standing");
    }
    (stage.error() > 0.02).then_some("a limb is caught")
}

/// Shoves the mannequin over, limp or protecting itself. Returns the fastest that its head meets the floor, m/s; 0 if
/// it never does.
pub fn head_impact(seed: u32, limp: bool) -> f32 {
    let mut dice = Dice::new(seed);
    let mut stage = Stage::new();
    stage.hit(BodyPart::Chest, dice.heading() * dice.between(60.0, 200.0));
    if limp {
        stage.ragdoll.kill()
    } else {
        stage.ragdoll.knock_down()
    }
    let head = stage.ragdoll.rigid_bodies()[body(BodyPart::Head)];
    let collider = stage.world.bodies[head].colliders()[0];
    // Contacts are seen a step ahead and brake the head over two steps, so the speed is the greater of the last two.
    let (mut speeds, mut fastest) = ([0.0f32; 2], 0.0f32);
    for _ in 0..240 {
        speeds = [-stage.world.bodies[head].linvel().y, speeds[0]];
        stage.tick();
        let mut pairs = stage.world.narrow_phase.contact_pairs_with(collider);
        let on_floor = |a: ColliderHandle, b: ColliderHandle| {
            [a, b].into_iter().any(|collider| stage.world.colliders[collider].parent().is_none())
        };
        if pairs.any(|pair| on_floor(pair.collider1, pair.collider2) && pair.total_impulse_magnitude() > 0.0) {
            fastest = fastest.max(speeds[0]).max(speeds[1]);
        }
    }
    fastest
}

/// The farthest that a joint moves in `seconds` of standing, m.
pub fn idle_drift(seconds: f32) -> f32 {
    let mut stage = Stage::new();
    let (start, mut worst) = (stage.shown(), 0.0f32);
    stage.run_until(seconds, |stage| {
        worst = worst.max(farthest(&stage.shown(), &start));
        false
    });
    worst
}

/// The worst joint's error over a second at 7 m/s and the second after it, with instant start and stop, m.
/// The legs take 0.15 s to get into their stride and out of it, as a blend would have them.
pub fn run_error() -> f32 {
    let mut stage = Stage::new();
    let error = |tick: u32| {
        let time = tick as f32 * DT;
        stage.root.translation.z = 7.0 * time.min(1.0);
        stage.pose = running(time, (time.min(1.15 - time) / 0.15).clamp(0.0, 1.0));
        stage.tick();
        stage.error()
    };
    (1..=120).map(error).fold(0.0, f32::max)
}

/// The worst error at the tip of the sword, through 150° in 0.25 s and the half second after, m.
pub fn swing_error() -> f32 {
    let mut stage = Stage::of(&DEF, floor(), Transform::IDENTITY, swinging(0.0));
    stage.draw_sword();
    let grip = MODEL.skeleton.socket("grip_r").unwrap();
    let tip = |pose: &Pose| (pose.model_transform(&MODEL.skeleton, grip.joint) * grip.offset).transform_point(Vec3::Y);
    let error = |tick: u32| {
        stage.pose = swinging(tick as f32 * DT / 0.25);
        stage.tick();
        tip(stage.ragdoll.pose()).distance(tip(&stage.pose))
    };
    (0..45).map(error).fold(0.0, f32::max)
}

/// After `impulse` N·s on the chest: how far the chest moved (m), and when every joint was back within 1 cm for good (s).
pub fn recovery(impulse: f32) -> (f32, f32) {
    let mut stage = Stage::new();
    let start = stage.center(BodyPart::Chest);
    stage.ragdoll.flinch(body(BodyPart::Chest), start, Vec3::NEG_Z * impulse);
    let (mut moved, mut back) = (0.0f32, 0.0);
    for tick in 1..=120 {
        stage.tick();
        moved = moved.max(stage.center(BodyPart::Chest).distance(start));
        back = if stage.error() > 0.01 { (tick + 1) as f32 * DT } else { back };
    }
    (moved, back)
}

/// Walks the root 1 m into a wall and leaves it there. Returns the mean, over the third second after that, of the
/// fastest joint's speed, m/s.
pub fn wall_jitter() -> f32 {
    let mut world = floor();
    add_block(&mut world, vec3(0.0, 2.0, 2.5), vec3(5.0, 2.0, 2.0));
    let mut stage = Stage::of(&DEF, world, Transform::IDENTITY, STANDING.pose());
    // It would slip into the wall, and this is about pins that stay blocked.
    stage.tune(|settings| (settings.thresholds.caught, settings.thresholds.collapse) = (f32::INFINITY, f32::INFINITY));
    for _ in 0..60 {
        stage.root.translation.z += 1.5 * DT;
        stage.tick();
    }
    stage.run(2.0);
    let speed = |_| {
        let before = stage.shown();
        stage.tick();
        farthest(&before, &stage.shown()) / DT
    };
    (0..60).map(speed).sum::<f32>() / 60.0
}
