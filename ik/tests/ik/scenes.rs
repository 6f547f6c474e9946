//! Scenes that the tests assert on and the benchmark report measures: a walk over terrain, limited chains, threats.

use std::f32::consts::PI;

use sinew_ik::glam::{Affine3A, Quat, Vec3, vec3};
use sinew_ik::rig::{Humanoid, Pose, Role, Side, Skeleton, Socket, Transform};
use sinew_ik::{ChainSolver, Feet, FeetState, Guard, GuardState, Limit, Link, Ray, Surface, Target, Threat, TwoBone};

pub const DT: f32 = 1.0 / 60.0;

pub struct Random(pub u32);

impl Random {
    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        low + (high - low) * (self.0 >> 8) as f32 / (1 << 24) as f32
    }

    pub fn vector(&mut self) -> Vec3 {
        vec3(self.range(-1.0, 1.0), self.range(-1.0, 1.0), self.range(-1.0, 1.0))
    }
}

pub fn angle_between(a: Quat, b: Quat) -> f32 {
    let turn = a.conjugate() * b;
    2.0 * turn.xyz().length().atan2(turn.w.abs())
}

/// Ground that rises along +Z.
#[derive(Clone, Copy, Debug)]
pub enum Terrain {
    /// Steps with this rise and this tread, in metres.
    Stairs(f32, f32),
    /// A plane at this angle in degrees.
    Slope(f32),
}

impl Terrain {
    pub const ALL: [Self; 4] =
        [Self::Stairs(0.17, 0.3), Self::Stairs(-0.17, 0.3), Self::Slope(30.0), Self::Slope(-30.0)];

    pub fn height(self, point: Vec3) -> f32 {
        match self {
            Self::Stairs(rise, tread) => (point.z / tread).floor() * rise,
            Self::Slope(degrees) => point.z * degrees.to_radians().tan(),
        }
    }

    /// How far inside the ground a point is, by the shortest way out; zero outside.
    pub fn depth(self, point: Vec3) -> f32 {
        let under = |point: Vec3| (self.height(point) - point.y).max(0.0);
        let Self::Stairs(rise, tread) = self else { return under(point) };
        let to_riser = (point.z * rise.signum()).rem_euclid(tread);
        under(point).min(to_riser.hypot(under(point - Vec3::Z * tread * rise.signum())))
    }

    pub fn cast(self, ray: Ray) -> Option<Surface> {
        let normal = match self {
            Self::Stairs(..) => Vec3::Y,
            Self::Slope(degrees) => Quat::from_rotation_x(-degrees.to_radians()) * Vec3::Y,
        };
        let depth = (ray.origin.y - self.height(ray.origin)).max(0.0);
        (depth <= ray.length).then(|| ray.hit(depth, normal))
    }
}

/// A walk on level ground, in place: heel strike, flat foot, roll over the ball, swing.
pub struct Walk<'a> {
    pub skeleton: &'a Skeleton,
    pub humanoid: &'a Humanoid,
    legs: [TwoBone; 2],
}

impl<'a> Walk<'a> {
    pub const SPEED: f32 = 1.2;
    const STANCE: f32 = 0.6;

    pub fn new(skeleton: &'a Skeleton, humanoid: &'a Humanoid) -> Self {
        Self { skeleton, humanoid, legs: Side::BOTH.map(|side| TwoBone::leg(skeleton, humanoid, side).unwrap()) }
    }

    /// Walks over `terrain` at three headings and paces.
    pub fn over(&self, terrain: Terrain) -> Footwork {
        let mut work = Footwork::default();
        for (heading, pace) in [(0.0, 0.93), (0.5, 1.0), (-0.2, 1.1)] {
            walk_over(self, terrain, heading, pace, &mut work);
        }
        work
    }

    fn phase(time: f32, foot: usize) -> f32 {
        (time + 0.5 * foot as f32).fract()
    }

    pub fn in_stance(time: f32, foot: usize) -> bool {
        Self::phase(time, foot) < Self::STANCE
    }

    pub fn pose(&self, time: f32) -> Pose {
        let (rest, facing) = (self.skeleton.rest_model(), self.humanoid.facing(self.skeleton));
        let (mut pose, hips) = (Pose::new(self.skeleton), self.humanoid.joint(Role::Hips));
        let _ = pose.set_model_position(
            self.skeleton,
            hips,
            rest.position(hips) - Vec3::Y * (0.06 + 0.02 * (4.0 * PI * time).cos()),
        );
        let ease = |t: f32| 0.5 - 0.5 * (PI * t.clamp(0.0, 1.0)).cos();
        for (foot, leg) in self.legs.iter().enumerate() {
            let phase = Self::phase(time, foot);
            let swing = ((phase - Self::STANCE) / (1.0 - Self::STANCE)).max(0.0);
            let pitch = -0.25 * (1.0 - ease(phase / 0.1)) + 0.6 * ease((phase - 0.4) / 0.2) - 0.85 * ease(swing);
            let ankle = rest.position(leg.joints()[2]);
            let pivot = ankle.with_y(0.0) + facing * Vec3::Z * if pitch > 0.0 { 0.13 } else { 0.0 };
            let turn = Quat::from_axis_angle(facing * Vec3::X, pitch);
            let ahead = Self::SPEED * (0.25 - phase + ease(swing));
            let position = pivot + turn * (ankle - pivot) + facing * vec3(0.0, 0.08 * (PI * swing).sin(), ahead);
            let _ = leg.solve(&mut pose, Target::at(position).rotation(turn * rest.rotation(leg.joints()[2])));
        }
        pose
    }
}

#[derive(Debug, Default)]
pub struct Footwork {
    /// The furthest that the part of a planted sole which touches the ground travelled in one stance, in metres.
    pub slide: f32,
    /// Ticks of the animation's stance; those with the sole within 5 mm of the ground; those reported as planted.
    pub stance: u32,
    pub grounded: u32,
    pub planted: u32,
    /// The deepest that a sole was inside the ground, in metres.
    pub sink: f32,
    /// The deepest that toes of 7 cm were inside a riser, in metres.
    pub stub: f32,
    /// The largest change of velocity of an ankle and of the hips in one tick, in metres per second.
    pub ankle_jolt: f32,
    pub hips_jolt: f32,
}

/// Walks for 10 s at `heading` radians from +Z, at `pace` times the speed that the animation was made for. The root
/// follows the ground exactly, so on stairs it jumps a whole step in one tick, as a character controller's does.
fn walk_over(walk: &Walk<'_>, terrain: Terrain, heading: f32, pace: f32, work: &mut Footwork) {
    let (skeleton, humanoid) = (walk.skeleton, walk.humanoid);
    let (feet, mut state) = (Feet::humanoid(skeleton, humanoid).unwrap(), FeetState::default());
    let rotation = Quat::from_rotation_y(heading) * humanoid.facing(skeleton).inverse();
    let (mut last, mut travel): (Option<[[Vec3; 2]; 2]>, _) = (None, [0.0_f32; 2]);
    let (mut last_joints, mut was_planted) = ([[Vec3::ZERO; 3]; 2], [false; 2]);
    for tick in 0..600 {
        let time = (tick as f32 + 0.37) * DT;
        let position = Quat::from_rotation_y(heading) * Vec3::Z * (Walk::SPEED * pace * time - 5.0);
        let root = Affine3A::from_rotation_translation(rotation, position.with_y(terrain.height(position)));
        let mut pose = walk.pose(time);
        let _ = feet.update(&mut state, &mut pose, root, DT, |ray| terrain.cast(ray));

        let world = |role: Role| root * pose.model_affine(skeleton, humanoid.joint(role));
        let soles = Side::BOTH.map(|side| {
            let foot = Role::LeftFoot.on(side);
            let (rest, ahead) =
                (skeleton.rest_model().affine(humanoid.joint(foot)), humanoid.facing(skeleton) * Vec3::Z);
            let heel = Vec3::from(rest.translation).with_y(0.0);
            [heel, heel + ahead * 0.13].map(|point| (world(foot) * rest.inverse()).transform_point3(point))
        });
        let joints = [Role::LeftFoot, Role::RightFoot, Role::Hips].map(|role| Vec3::from(world(role).translation));
        for (foot, sole) in soles.iter().enumerate() {
            let planted = state.is_planted(foot);
            let points = || (0..=32).map(|i| i as f32 / 32.0);
            let gap = |sole: &[Vec3; 2], t: f32| sole[0].lerp(sole[1], t).y - terrain.height(sole[0].lerp(sole[1], t));
            if let (Some(last), true) = (last, planted && was_planted[foot]) {
                // A rolling foot is still at its point of contact. One that has left the ground has none.
                let moved = |t: f32| sole[0].lerp(sole[1], t).distance(last[foot][0].lerp(last[foot][1], t));
                let touching = points().filter(|&t| gap(sole, t).abs() < 0.005);
                travel[foot] += touching.map(moved).reduce(f32::min).unwrap_or_else(|| moved(0.5));
                work.slide = work.slide.max(travel[foot]);
            } else if !Walk::in_stance(time, foot) {
                travel[foot] = 0.0;
            }
            was_planted[foot] = planted;
            work.sink = points().map(|t| terrain.depth(sole[0].lerp(sole[1], t))).fold(work.sink, f32::max);
            if let Terrain::Stairs(..) = terrain {
                let toes = sole[1] + (sole[1] - sole[0]).with_y(0.0).normalize() * 0.07;
                work.stub = work.stub.max(terrain.depth(toes));
            }
            if Walk::in_stance(time, foot) {
                work.stance += 1;
                work.planted += u32::from(planted);
                work.grounded += u32::from(points().map(|t| gap(sole, t)).fold(f32::MAX, f32::min).abs() <= 0.005);
            }
        }
        if tick >= 2 {
            let [left, right, hips] =
                [0, 1, 2].map(|i| (joints[i] - 2.0 * last_joints[0][i] + last_joints[1][i]).length() / DT);
            (work.ankle_jolt, work.hips_jolt) = (work.ankle_jolt.max(left).max(right), work.hips_jolt.max(hips));
        }
        (last, last_joints) = (Some(soles), [joints, last_joints[0]]);
    }
}

/// A straight 1 m chain of 8 joints, cones of 40° and hinges of -20° to 100° by turns, and the tip of a random legal pose.
pub fn limited_chain(random: &mut Random) -> ([Link; 8], Vec3) {
    let (mut tip, mut frame) = (Vec3::ZERO, Quat::IDENTITY);
    let links = std::array::from_fn(|index| {
        let (limit, legal) = if index % 2 == 0 {
            let axis = Quat::from_rotation_y(random.range(-PI, PI)) * Vec3::X;
            let swing = Quat::from_axis_angle(axis, 0.7 * random.range(0.0, 1.0).sqrt());
            (Limit::cone(0.7, 0.5), swing * Quat::from_rotation_y(random.range(-0.5, 0.5)))
        } else {
            let axis = if index % 4 == 1 { Vec3::X } else { Vec3::Z };
            (Limit::hinge(axis, -0.35, 1.75), Quat::from_axis_angle(axis, random.range(-0.35, 1.75)))
        };
        frame *= legal;
        tip += frame * Vec3::Y * 0.125;
        Link::new(Quat::IDENTITY, Vec3::Y * 0.125).limit(Quat::IDENTITY, limit.unwrap())
    });
    (links, tip)
}

pub fn tip_of(links: &[Link]) -> Vec3 {
    links.iter().rev().fold(Vec3::ZERO, |tip, link| link.rotation * (link.bone + tip))
}

/// The percentage of `count` such chains whose tip `solver` brings within 1 mm.
pub fn chains_solved(solver: ChainSolver, count: u32) -> f32 {
    let mut random = Random(8);
    let solved = (0..count).filter(|_| {
        let (mut links, target) = limited_chain(&mut random);
        let _ = solver.solve(&mut links, target);
        tip_of(&links).distance(target) <= 1e-3
    });
    100.0 * solved.count() as f32 / count as f32
}

/// A humanoid of the mannequin's build with its hands before its belly, holding a shield of 0.3 m radius or a sword
/// whose blade spans 0.1 to 0.9 m.
pub struct Defender<'a> {
    pub skeleton: &'a Skeleton,
    pub guard: Guard,
    pub ready: Pose,
    pub is_sword: bool,
    socket: &'a Socket,
    facing: Quat,
}

impl<'a> Defender<'a> {
    /// `socket` is `shield_l` (the forearm), `grip_l` (a shield in the hand) or `grip_r` (a sword).
    pub fn new(skeleton: &'a Skeleton, humanoid: &Humanoid, socket: &str) -> Self {
        let (is_sword, socket, facing) =
            (socket == "grip_r", skeleton.socket(socket).unwrap(), humanoid.facing(skeleton));
        let guard = match is_sword {
            true => Guard::sword(skeleton, humanoid, socket.joint, socket.offset, 0.1..0.9),
            false => Guard::shield(skeleton, humanoid, socket.joint, socket.offset, 0.3),
        };
        let mut ready = Pose::new(skeleton);
        for side in Side::BOTH {
            let target = Target::at(facing * vec3(0.16 * side.sign(), 1.15, 0.28));
            let pole = facing * vec3(0.5 * side.sign(), -1.0, -0.5);
            let _ = TwoBone::arm(skeleton, humanoid, side).unwrap().solve(&mut ready, target.pole(pole));
        }
        Self { skeleton, guard: guard.unwrap(), ready, is_sword, socket, facing }
    }

    /// Guards for one tick. Gives the pose, and the held thing as if the defender faced +Z, as `threat` does.
    pub fn tick(&self, state: &mut GuardState, threat: Option<Threat>) -> (Pose, Transform) {
        let (mut pose, facing) = (self.ready.clone(), Affine3A::from_quat(self.facing));
        let _ = self.guard.update(state, &mut pose, threat.map(|threat| threat.transformed(facing)), DT);
        let held =
            facing.inverse() * pose.model_affine(self.skeleton, self.socket.joint) * self.socket.offset.to_affine();
        (pose, Transform::from_affine(held))
    }

    /// Whether the blow's line passes through the shield's face by the time it arrives (or within 10 cm after), or the
    /// strong half of the blade is within 3 cm of the point and crosses the other blade by 30° or more.
    pub fn meets(&self, held: Transform, blow: &Blow) -> bool {
        let to_point = blow.point - held.translation;
        if self.is_sword {
            let axis = held.rotation * Vec3::Y;
            let miss = to_point.distance(axis * to_point.dot(axis).clamp(0.1, 0.5));
            return miss <= 0.03 && axis.cross(blow.blade).length() >= 0.5;
        }
        let normal = held.rotation * Vec3::Z;
        let before = to_point.dot(normal) / blow.direction.dot(normal);
        blow.direction.dot(normal) < 0.0 && before >= -0.1 && (to_point - blow.direction * before).length() <= 0.3
    }

    /// The percentage of `count` random blows that are met after 0.3 s, from the ready pose.
    pub fn covered(&self, count: u32) -> f32 {
        let mut random = Random(21);
        let met = (0..count).filter(|_| {
            let (blow, mut state) = (Blow::random(&mut random), GuardState::default());
            let held = (0..18).map(|_| self.tick(&mut state, Some(blow.threat())).1).last().unwrap();
            self.meets(held, &blow)
        });
        100.0 * met.count() as f32 / count as f32
    }

    /// The largest turn in one tick, in degrees, as the guard rises, follows threats that sweep from side to side and
    /// back in 2 s at three heights with the blade at eight angles, and is lowered.
    pub fn worst_turn(&self) -> f32 {
        let mut worst = 0.0_f32;
        for case in 0..24 {
            let mut state = GuardState::default();
            let mut last = self.tick(&mut state, None).1;
            for tick in 0..150 {
                let yaw = PI * (0.5 - (tick as f32 / 60.0 - 1.0).abs());
                let blow = Blow::at(yaw, 0.5 * (case % 3 - 1) as f32, 0.5, Vec3::ZERO, (case / 3) as f32 * PI / 8.0);
                let held = self.tick(&mut state, (tick < 120).then(|| blow.threat())).1;
                worst = worst.max(angle_between(last.rotation, held.rotation));
                last = held;
            }
        }
        worst.to_degrees()
    }
}

#[derive(Debug)]
pub struct Blow {
    pub point: Vec3,
    pub direction: Vec3,
    pub blade: Vec3,
}

impl Blow {
    /// A blow `distance` metres from the chest, heading for it but for `stray`, with its blade rolled about its path.
    pub fn at(yaw: f32, pitch: f32, distance: f32, stray: Vec3, roll: f32) -> Self {
        let outward = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-pitch) * Vec3::Z;
        let direction = (stray - outward).normalize();
        let blade = Quat::from_axis_angle(direction, roll) * direction.cross(Vec3::Y).normalize();
        Self { point: vec3(0.0, 1.35, 0.0) + outward * distance, direction, blade }
    }

    /// Within 60° of straight ahead, 35° below to 50° above, 0.35 to 0.55 m out, straying by up to about 35°.
    pub fn random(random: &mut Random) -> Self {
        let (yaw, pitch, distance) = (random.range(-1.05, 1.05), random.range(-0.6, 0.87), random.range(0.35, 0.55));
        Self::at(yaw, pitch, distance, random.vector() * 0.35, random.range(0.0, PI))
    }

    pub fn threat(&self) -> Threat {
        Threat::new(self.point, self.direction).blade(self.blade)
    }
}
