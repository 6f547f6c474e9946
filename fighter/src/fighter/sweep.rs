//! What can be struck, what a strike touched, and the pose of one that was stopped.

use super::Fighter;
use super::show::Sweep;
use crate::fight::Scratch;
use crate::kind::{Body, Striker};
use crate::math::placement;
use crate::{Limb, Struck};
use sinew_combat::{Contact, Phase, Source};
use sinew_ik::Target;
use sinew_ragdoll::{BodyPart, HostLevel};
use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::{Pose, Region, Side, Transform};
use sinew_traces::{Hit, Hits, Hurt, Motion, Scene, Tracer};
use std::ops::Range;

/// Everything in a scene is on this layer: only opponents are put into it.
const LAYER: u32 = 1;
/// The trunk follows a stopped blade in up to this many steps, of up to this many radians each.
const LEANS: usize = 4;
const LEAN: f32 = 0.07;
/// Only part of the way to go is across the trunk, so it is turned by this factor too far.
const LEAN_OVERSHOOT: f32 = 1.3;
/// A swing of the rules has at most this many strikes that a tracer tells apart.
const STRIKES_PER_SWING: u32 = 256;

/// What a contact carries through the rules, in its user data.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    /// The index of the body that was struck.
    pub body: usize,
    /// The side of the shield or weapon that was struck.
    pub side: Side,
    /// What struck.
    pub limb: Limb,
}

impl Touch {
    pub fn body(body: usize) -> Self {
        Self { body, side: Side::Right, limb: Limb::RightHand }
    }

    pub fn to_bits(self) -> u64 {
        (self.body as u64) << 3 | (self.limb as u64) << 1 | self.side as u64
    }

    pub fn from_bits(bits: u64) -> Self {
        Self {
            body: (bits >> 3) as usize,
            limb: Limb::ALL[(bits >> 1 & 3) as usize],
            side: Side::BOTH[(bits & 1) as usize],
        }
    }
}

/// An owner in a scene is a fighter's index and a side, so that two weapons of one fighter can be told apart.
fn owner(index: u32, side: Side) -> u32 {
    2 * index + side as u32
}

/// What a scene is filled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Incoming {
    Weapon,
    /// A fist, a foot or a shield. A guarding forearm stops it.
    BareLimb,
    Missile,
}

/// A weapon that neither guards nor strikes is beaten aside, and stops nothing. In a scene it is a body of this side's owner.
const LOOSE_WEAPON: Side = Side::Right;

/// The index of the fighter and the hand, if a hit is on a weapon that is only beaten aside.
pub fn beaten_weapon(hit: &Hit) -> Option<(usize, Side)> {
    match hit.struck {
        sinew_traces::Struck::Body { owner: own, part } if own == owner(own / 2, LOOSE_WEAPON) => {
            Some((own as usize / 2, Side::BOTH[part as usize]))
        }
        _ => None,
    }
}

/// A hit as the rules want it. `part` says what a body is, given the indices of its fighter and of itself.
pub fn contact(source: Source, limb: Limb, hit: &Hit, part: impl Fn(usize, usize) -> BodyPart) -> Contact {
    let (index, side) =
        hit.struck.owner().map_or((0, Side::Right), |owner| (owner / 2, Side::BOTH[owner as usize % 2]));
    let id = sinew_combat::FighterId(index);
    let (struck, body) = match hit.struck {
        sinew_traces::Struck::Body { part: body, .. } => {
            (sinew_combat::Struck::Body(id, zone(part(index as usize, body as usize))), body)
        }
        sinew_traces::Struck::Shield { .. } => (sinew_combat::Struck::Shield(id), 0),
        sinew_traces::Struck::Blade { .. } => (sinew_combat::Struck::Blade(id), 0),
        _ => (sinew_combat::Struck::World, 0),
    };
    let touch = Touch { body: body as usize, side, limb };
    Contact::new(source, struck, hit.velocity).at(hit.time, hit.point, hit.normal).user_data(touch.to_bits())
}

/// The zone of damage that a part of the body is in.
fn zone(part: BodyPart) -> sinew_combat::BodyPart {
    match part {
        BodyPart::Head => sinew_combat::BodyPart::Head,
        BodyPart::UpperArm(_) | BodyPart::Forearm(_) | BodyPart::Hand(_) => sinew_combat::BodyPart::Arm,
        BodyPart::Thigh(_) | BodyPart::Shin(_) | BodyPart::Foot(_) => sinew_combat::BodyPart::Leg,
        _ => sinew_combat::BodyPart::Torso,
    }
}

/// A window that is open in this tick.
#[derive(Clone, Debug)]
pub struct OpenWindow {
    pub limb: Limb,
    /// Its index in the attack.
    index: u32,
    /// In seconds from the start of the tick.
    seconds: Range<f32>,
}

/// All of a fighter that its sweeps change.
#[derive(Debug, Default)]
pub struct Swept {
    tracers: Vec<Tracer>,
    sweeps: [Option<Sweep>; 2],
}

impl Fighter {
    /// What the rules call the body with this index.
    pub(crate) fn struck(&self, body: usize) -> Option<sinew_combat::Struck> {
        Some(sinew_combat::Struck::Body(self.id.in_rules(), zone(self.body().shapes.get(body)?.part)))
    }

    /// The windows that are open in this tick of `dt` seconds.
    pub(crate) fn open_windows(&self, dt: f32) -> impl Iterator<Item = OpenWindow> {
        let windows = self.attack().filter(|_| self.rules.window().is_some()).map_or(&[][..], |attack| &attack.windows);
        let in_tick = move |clock: f32| ((clock - self.rules.clock_at(0.0)) / self.rules.rate()).clamp(0.0, dt);
        let all = (0..).zip(windows).map(move |(index, own)| OpenWindow {
            limb: own.limb,
            index,
            seconds: in_tick(own.from)..in_tick(own.to),
        });
        all.filter(|window| !window.seconds.is_empty())
    }

    /// How far from its root anything of it can be, in metres.
    pub(crate) fn extent(&self) -> f32 {
        let weapons = Side::BOTH.map(|side| self.arms().hands.striker(Limb::hand(side)).weapon.reach());
        self.body().height + weapons[0].max(weapons[1])
    }

    /// Adds its body, shield and weapons to a scene, moving from where they were shown to where they are expected.
    pub(crate) fn add_to_scene(&self, scene: &mut Scene, incoming: Incoming, scratch: &mut Scratch) {
        let (hands, holds, dt) = (&self.arms().hands, self.holding().items, scene.dt());
        let is_guarding: bool = self.rules.phase() == Phase::Guard;
        let is_covering: bool = incoming == Incoming::BareLimb && hands.guard.is_none() && is_guarding;
        for (shape, &to) in self.hurt_shapes().zip(&self.shown.next_shapes) {
            let solid = sinew_traces::Shape::capsule(shape.local.a, shape.local.b, shape.local.radius);
            let hurt: Hurt = match shape.part {
                // The capsule of an open hand would poke through the shield that the fist is behind.
                BodyPart::Hand(side) if holds && hands.shield(side).is_some() => continue,
                BodyPart::Hand(side) | BodyPart::Forearm(side) if is_covering => {
                    Hurt::shield(owner(self.id.index, side), 0, solid)
                }
                // A swing hits a fighter once, and a punch is not to be spent on the knuckles that it passes.
                BodyPart::Hand(_) if incoming == Incoming::BareLimb => continue,
                _ => Hurt::body(owner(self.id.index, Side::Left), shape.body as u32, solid),
            };
            let _ = match self.shown.midway_shapes.get(shape.body) {
                Some(&midway) => scene.add_through(hurt, &[shape.placement, midway, to]),
                None => scene.add(hurt, Motion::straight(shape.placement, to)),
            };
        }
        // A blow that a dodge slips is not stopped by what the dodger holds.
        for side in Side::BOTH.into_iter().filter(|_| holds && !self.rules.is_invulnerable()) {
            let (limb, owner) = (Limb::hand(side), owner(self.id.index, side));
            let [from, to] = [&self.shown.strikers, &self.shown.next_strikers].map(|strikers| strikers[limb as usize]);
            let (striker, motion) = (hands.striker(limb), Motion::straight(from, to));
            let _ = match hands.shield(side) {
                Some(shield) => scene.add(Hurt::shield(owner, 0, shield), motion),
                None if !striker.is_weapon || self.state().is_down() => continue,
                None if self.rules.window().is_some() => {
                    let mut path = self.path(limb, dt, scratch);
                    scene.add_blade(owner, LAYER, &striker.weapon, |time| placement(path(time)))
                }
                None if !is_guarding && incoming != Incoming::Missile => {
                    let loose = |shape| Hurt::body(self::owner(self.id.index, LOOSE_WEAPON), side as u32, shape);
                    striker.weapon.sections().iter().for_each(|section| _ = scene.add(loose(section.shape()), motion));
                    continue;
                }
                // Outside a strike a weapon moves too slowly for its arc to matter.
                None => scene.add_blade(owner, LAYER, &striker.weapon, |time| motion.at(time / dt)),
            };
        }
    }

    /// Sets `swept` to what its sweeps of this tick start from.
    pub(crate) fn start_sweeps(&self, swept: &mut Swept) {
        swept.tracers.reserve_exact(self.tracers.len().saturating_sub(swept.tracers.len()));
        swept.tracers.clone_from(&self.tracers);
        swept.sweeps = [None; 2];
    }

    /// Takes what they have left.
    pub(crate) fn note_swept(&mut self, swept: &Swept) {
        self.tracers.clone_from_slice(&swept.tracers);
        self.shown.sweeps = swept.sweeps;
    }

    /// Sweeps a limb over this tick, and leaves what it touched in `hits`.
    pub(crate) fn sweep(
        &self,
        window: &OpenWindow,
        swept: &mut Swept,
        (scene, level): (&Scene, &HostLevel<'_>),
        hits: &mut Hits,
        scratch: &mut Scratch,
    ) {
        let (limb, dt) = (window.limb, scene.dt());
        let tracer: &mut Tracer = &mut swept.tracers[usize::from(limb.side() == Side::Left)];
        let swing: u32 = self.rules.swing().wrapping_mul(STRIKES_PER_SWING).wrapping_add(window.index);
        let _ = tracer.set_window(swing, Some(window.seconds.clone()));
        let mut path = self.path(limb, dt, scratch);
        let _ = tracer.sweep(&self.arms().hands.striker(limb).weapon, |time| placement(path(time)), scene, level, hits);
        // A weapon that was already inside what stopped it is shown at the surface.
        let stopped = hits.stop().map(|hit| Transform::from_translation(hit.normal * hit.depth) * path(hit.time));
        let end = stopped.map(placement).or(tracer.placement()).unwrap_or_else(|| placement(path(dt)));
        swept.sweeps[limb.side() as usize] =
            Some(Sweep { limb, start: placement(path(window.seconds.start)), end, is_stopped: stopped.is_some() });
    }

    /// A striker in world space over this tick: along the animated arc, offset so that it starts where it was shown and
    /// ends where it is expected.
    fn path<'a>(&'a self, limb: Limb, dt: f32, scratch: &'a mut Scratch) -> impl FnMut(f32) -> Transform + 'a {
        let (data, mount) = (&self.kind.0, self.arms().hands.striker(limb).mount);
        if scratch.pose.len() != self.animated.len() {
            scratch.pose.clone_from(&self.animated);
        }
        // Eight joints at a time, a part of the pose is made sooner than the hand's ancestors are one by one.
        let region: Region = Region::around(data.body.skeleton().ancestors(mount.joint).chain([mount.joint]));
        let mut animated = move |time: f32| {
            let _ =
                data.graph.pose_in(region, &self.graph, time / data.body.pace, &mut scratch.graph, &mut scratch.pose);
            self.motion.root_at(time / dt) * mount.model(&data.body, &scratch.pose)
        };
        let (shown, expected) = self.striker_ends(limb);
        let (start, end) = (animated(0.0).inverse() * shown, animated(dt).inverse() * expected);
        move |time: f32| match time {
            0.0 => shown,
            _ if time == dt => expected,
            _ => animated(time) * start.lerp(end, time / dt),
        }
    }

    /// How the shield or weapon that stopped a blow at `time` moves on until it is shown at the end of the tick.
    pub(crate) fn motion_after(&self, struck: Struck, time: f32, dt: f32, scratch: &mut Scratch) -> Transform {
        let (Struck::Shield(side) | Struck::Weapon(side)) = struck else { return Transform::IDENTITY };
        let limb: Limb = Limb::hand(side);
        let (start, expected) = self.striker_ends(limb);
        let then: Transform = if self.rules.window().is_some() {
            self.path(limb, dt, scratch)(time)
        } else {
            start.lerp(expected, time / dt)
        };
        let is_physical: bool = self.state().is_down() || self.ragdoll.balance().is_some();
        (if is_physical { expected } else { self.animated_striker(limb) }) * then.inverse()
    }

    /// Where a striker was shown, and where it is expected.
    fn striker_ends(&self, limb: Limb) -> (Transform, Transform) {
        (self.shown.strikers[limb as usize].into(), self.shown.next_strikers[limb as usize].into())
    }

    fn animated_striker(&self, limb: Limb) -> Transform {
        self.motion.root * self.arms().hands.striker(limb).mount.model(self.body(), &self.animated)
    }

    /// Poses a stopped strike where it was stopped, moved on by `carry`, so that the tick shows steel meeting steel.
    /// Returns the way from there to where the limb got, in world space.
    pub(crate) fn stop_strike(&mut self, limb: Limb, carry: Transform) -> Vec3 {
        let Some(sweep) = self.shown.sweeps[limb.side() as usize].as_mut() else { return Vec3::ZERO };
        sweep.is_stopped = true;
        let wanted: Transform = carry * Transform::from(sweep.end);
        self.put_striker(limb, wanted);
        self.animated_striker(limb).translation - wanted.translation
    }

    /// Holds what stopped a blow back by `shift` in world space, where the blade could not follow it.
    pub(crate) fn hold_back(&mut self, side: Side, shift: Vec3) {
        let limb: Limb = Limb::hand(side);
        if self.ragdoll.balance().is_some() {
            return self.shown.next_strikers[limb as usize].position += shift;
        }
        self.put_striker(limb, Transform::from_translation(shift) * self.animated_striker(limb));
    }

    /// Puts a limb's striker at `place` in world space.
    fn put_striker(&mut self, limb: Limb, place: Transform) {
        self.shown.forget_model();
        let striker: &Striker = self.kind.0.arms[self.hands.loadout].hands.striker(limb);
        place_striker(&self.kind.0.body, striker, limb, &mut self.animated, self.motion.root.inverse() * place);
    }
}

/// Bends `pose` so that a limb's striker is at `place` in model space. A shield that is flung up can carry a blade out of
/// the arm's reach, and a hand that fell short would leave the blade inside the shield, so the trunk leans after it.
pub(super) fn place_striker(body: &Body, striker: &Striker, limb: Limb, pose: &mut Pose, place: Transform) {
    let solver = &(if limb.is_foot() { &body.legs } else { &body.arms })[limb.side() as usize];
    let [top, _, end] = solver.joints();
    let goal: Transform = place * (striker.mount.model(body, pose).inverse() * body.placement(pose, end));
    let target: Target = Target::at(goal.translation).rotation(goal.rotation);
    for _ in 0..LEANS {
        if solver.solve(pose, target).is_reached() || limb.is_foot() {
            return;
        }
        let [waist, shoulder, wrist] = [body.waist, top, end].map(|joint| body.position(pose, joint));
        let trunk: Vec3 = shoulder - waist;
        let turn: Vec3 = LEAN_OVERSHOOT * trunk.cross(goal.translation - wrist) / trunk.length_squared().max(1e-9);
        body.rotate(pose, body.waist, Quat::from_scaled_axis(turn.clamp_length_max(LEAN)));
    }
    let _ = solver.solve(pose, target);
}
