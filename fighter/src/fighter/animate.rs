//! From the rules' state to the animated pose: the graph, the root's move, and then IK from the ground up.

use super::footwork::Stance;
use super::surroundings::Nearby;
use super::{Detail, Fighter, Neighbour, Surroundings};
use crate::kind::{Frames, Role, hold};
use crate::math::{direction, easing, smoothstep, wrap};
use crate::{Event, Mover, Pace};
use sinew_combat::Phase;
use sinew_ragdoll::State;
use sinew_ragdoll::host::{Filter, Host};
use sinew_rig::glam::{FloatExt, Quat, Vec3};
use sinew_rig::{Capsule, Pose, Side};

/// The stance is held fully at a walk, and by this much at a run.
const RUNNING_STANCE: f32 = 0.2;
/// What a contact curve is in a clip that has none: on the ground, and only just, so that a blend keeps a gait's timing.
const STANDING_CONTACT: f32 = 0.55;
/// The feet are placed from this fraction of a get-up on.
const GET_UP_FEET: f32 = 0.65;
/// How far the head follows its target, and how quickly that changes, per second.
const ATTENTION: f32 = 0.7;
const ATTENTION_RATE: f32 = 6.0;
/// A dodge goes up to this many radians off its clip's way. For more the body turns, at this many radians a second.
const DODGE_SKEW: f32 = 0.7;
const DODGE_TURN: f32 = 12.0;
/// Seconds of the clip in which a bow is brought onto its target, and taken off it after the shot.
const BOW_AIM: f32 = 0.4;
/// A shot with no target goes toward a point this many body heights ahead.
const BLIND_SHOT: f32 = 6.0;
/// The corners of the box that its mover and its feet mostly keep to, from its root, in body heights.
const SURROUNDINGS: [Vec3; 2] = [Vec3::new(-0.6, -0.4, -0.6), Vec3::new(0.6, 1.2, 0.6)];
/// The height and the radius of the ball in that box that its arms mostly keep to, in body heights.
const ARMS_HEIGHT: f32 = 0.7;
const ARMS_REACH: f32 = 0.48;
/// Where the level in that box was too intricate to keep, it is not asked for again for this many seconds.
const LOOK_AGAIN: f32 = 0.5;

/// What the graph's curves say of the pose that it has just made.
#[derive(Clone, Copy, Debug)]
pub struct Curves {
    /// Whether each foot is on the ground.
    contacts: [bool; 2],
    /// How far a gait has turned the hips from where the upper body was posed to face, in radians to the right.
    chest_turn: f32,
}

impl Fighter {
    /// The first step: plays what the rules say that it is doing, and works out where that takes its root. Gives nothing if
    /// it is not to be moved and bent in this tick.
    pub(crate) fn play(&mut self, dt: f32, scratch: &mut sinew_anim_graph::Scratch) -> Option<Curves> {
        self.motion.root_before = self.motion.root;
        let warp = self.update_aim(dt);
        let turn: f32 = self.steer(dt) + warp.turn;
        self.update_graph(dt);
        let (travel, own_turn) = self.root_motion(dt);
        self.motion.defer(self.motion.velocity * dt + travel + warp.shift, turn + own_turn);
        if self.progress.is_skipped {
            return None;
        }
        let _ = self.kind.0.graph.pose(&self.graph, scratch, &mut self.animated);
        self.shown.forget_model();
        if self.state().is_down() {
            self.motion = super::motion::Motion::at(self.ragdoll.root());
            return None;
        }
        Some(self.read_curves())
    }

    /// The second: moves its root through the level, which it leaves in `surroundings`.
    pub(crate) fn advance(
        &mut self,
        host: &dyn Host,
        mover: &dyn Mover,
        neighbours: &[Neighbour],
        dt: f32,
        surroundings: &mut Surroundings,
    ) {
        self.look_around(host, dt, surroundings);
        let (host, stagger) = (surroundings.over(host), self.ragdoll.take_root_motion());
        self.wake_near_level(&host);
        self.walk(&host, mover, neighbours, stagger, dt);
    }

    /// The third: bends the trunk to its aim, and the legs to the ground.
    pub(crate) fn stand(&mut self, host: &Nearby<'_>, curves: Curves, dt: f32, spare: &mut Pose) {
        self.square_chest(curves.chest_turn);
        self.aim.bend.apply(&self.kind.0.body, &self.kind.0.stats.aim, &mut self.animated);
        self.place_feet(host, curves.contacts, dt, spare);
    }

    /// The last: turns the head and places the arms, and the shapes on the finished pose.
    pub(crate) fn reach_out(&mut self, host: &dyn Host, dt: f32) {
        self.aim_bow();
        self.watch(dt);
        self.place_guard(dt);
        self.ride_support(host, dt);
        let (data, holding) = (&self.kind.0, self.holding());
        let hands = &data.arms[self.hands.loadout].hands;
        let mut frames: Frames<'_> = data.body.frames();
        hold(&data.body, hands, holding, &mut self.animated, &mut frames);
        if self.detail == Detail::Full {
            self.footwork.measure_strain(&data.body, &frames, dt);
        }
        self.shown.note_animated(&data.body, hands, self.motion.root, &frames);
    }

    /// Hands this tick's animated pose and its root to the user's own IK, unless it is not posed in this tick.
    pub(crate) fn adjust_pose(&mut self, adjust: impl FnOnce(&mut Pose, sinew_rig::Transform)) {
        if !self.progress.is_skipped {
            adjust(&mut self.animated, self.motion.root);
            self.shown.forget_model();
        }
    }

    fn look_around(&mut self, host: &dyn Host, dt: f32, surroundings: &mut Surroundings) {
        self.look_again_in -= dt;
        if self.look_again_in > 0.0 {
            return surroundings.forget();
        }
        let (body, position) = (self.body(), self.position());
        let [min, max] = SURROUNDINGS.map(|corner| position + corner * body.height);
        let is_simple: bool = surroundings.gather(host, min, max, Filter::heavier_than(body.mass));
        self.look_again_in = if is_simple { 0.0 } else { LOOK_AGAIN };
    }

    /// Only simulated limbs stop at a wall.
    fn wake_near_level(&mut self, host: &Nearby<'_>) {
        if self.detail == Detail::Full {
            let (height, mass) = (self.body().height, self.body().mass);
            let center: Vec3 = self.position() + Vec3::Y * ARMS_HEIGHT * height;
            let ball: Capsule = Capsule::new(center, center, ARMS_REACH * height);
            host.contacts(ball, 0.0, Filter::heavier_than(mass), &mut |_| self.ragdoll.keep_awake());
        }
    }

    fn read_curves(&self) -> Curves {
        let (data, handles) = (&self.kind.0, &self.kind.0.handles);
        let whole_body: f32 = handles.body_slot.map_or(0.0, |slot| data.graph.slot_weight(&self.graph, slot));
        let hips: f32 = if whole_body < 1.0 { data.body.hips_heading(&self.animated) } else { 0.0 };
        let wanted =
            [(handles.contacts[0], STANDING_CONTACT), (handles.contacts[1], STANDING_CONTACT), (handles.hips, hips)];
        let [left, right, posed_for] = match wanted {
            [(Some(a), x), (Some(b), y), (Some(c), z)] => {
                data.graph.curve_values(&self.graph, [(a, x), (b, y), (c, z)])
            }
            _ => wanted.map(|(curve, default)| {
                curve.map_or(default, |curve| data.graph.curve_value(&self.graph, curve, default))
            }),
        };
        Curves { contacts: [left > 0.5, right > 0.5], chest_turn: wrap(posed_for - hips) * (1.0 - whole_body) }
    }

    /// The graph runs in the time of its clips, which is the fight's over the body's pace.
    fn update_graph(&mut self, dt: f32) {
        let pace: f32 = self.body().pace;
        self.cue(dt / pace);
        let velocity: Vec3 = self.motion.root.rotation.conjugate() * self.motion.velocity;
        self.note_locomotion(velocity * pace);
        let loadout: i32 = if self.is_armed() { self.hands.loadout as i32 } else { -1 };
        let (data, state) = (&self.kind.0, &mut self.graph);
        let stance: f32 = 1.0.lerp(RUNNING_STANCE, smoothstep(1.2 * data.speeds[0], data.speeds[1], velocity.z));
        let stance: f32 = if data.arms[self.hands.loadout].hands.two_handed().is_some() { 1.0 } else { stance };
        let guard: i32 = if self.rules.phase() == Phase::Guard { loadout } else { -1 };
        let floats = [
            (data.handles.side, velocity.x * pace),
            (data.handles.ahead, velocity.z * pace),
            (data.handles.stance, stance),
        ];
        floats.into_iter().for_each(|(parameter, value)| _ = parameter.map(|parameter| state.set(parameter, value)));
        let ints = [(data.handles.loadout, loadout), (data.handles.guard, guard)];
        ints.into_iter().for_each(|(parameter, value)| _ = parameter.map(|parameter| state.set(parameter, value)));
        let _ = data.graph.update(state, dt / pace);
    }

    /// The montage's travel in world space and its turn in radians. A dodge goes the way that was asked for.
    fn root_motion(&self, dt: f32) -> (Vec3, f32) {
        let (motion, rotation) = (self.graph.root_motion(), self.motion.root.rotation);
        let role = self.rules.move_id().map(|id| &self.arms().moves.clips[id.index()].role);
        match role {
            Some(&Role::Dodge(own)) if self.dodge_way != Vec3::ZERO => {
                let off: f32 = wrap(self.motion.angle_to(self.dodge_way) - own);
                let most: f32 = DODGE_TURN * dt / self.body().pace;
                let turn: f32 = (off - off.clamp(-DODGE_SKEW, DODGE_SKEW)).clamp(-most, most);
                (rotation * Quat::from_rotation_y(off) * motion.translation, motion.yaw + turn)
            }
            _ => (rotation * motion.translation, motion.yaw),
        }
    }

    /// Turns the trunk back to where it was posed to face, over hips that a gait has turned to its own way.
    fn square_chest(&mut self, turn: f32) {
        let body = &self.kind.0.body;
        if turn.abs() > 1e-3 {
            let half: Quat = Quat::from_rotation_y(0.5 * turn);
            for joint in [body.waist, body.humanoid.joint(sinew_rig::Role::UpperChest)] {
                body.rotate(&mut self.animated, joint, half);
            }
        }
    }

    fn place_feet(&mut self, host: &Nearby<'_>, contacts: [bool; 2], dt: f32, spare: &mut Pose) {
        if self.detail == Detail::Low {
            return self.footwork = Default::default();
        }
        let data = &self.kind.0;
        let has_risen: bool = self.cues.running.is_none_or(|own| own.time > GET_UP_FEET * own.clip.duration);
        let stance = Stance {
            body: &data.body,
            host,
            root: self.motion.root,
            contacts,
            is_standing: (self.state() != State::GettingUp || has_risen) && self.ragdoll.balance().is_none(),
            dt,
        };
        if self.shown.has_regained_feet(self.has_animated_feet()) {
            spare.clone_from(self.ragdoll.pose());
            self.footwork.restart(&Stance { root: self.shown.root, ..stance }, spare);
        }
        let landed: [bool; 2] = self.footwork.update(&stance, &mut self.animated);
        let is_upright: bool = self.state() == State::Upright;
        self.events.extend(
            Side::BOTH
                .into_iter()
                .filter(|&side| is_upright && landed[side as usize])
                .map(|side| Event::Stepped(self.id, side)),
        );
    }

    /// The point in world space that it shoots or throws at.
    pub(crate) fn missile_target(&self) -> Vec3 {
        let ahead =
            || self.chest() + direction(crate::math::yaw(self.motion.root.rotation)) * BLIND_SHOT * self.body().height;
        self.senses.missile_target.unwrap_or_else(ahead)
    }

    fn aim_bow(&mut self) {
        let shot = self.rules.current_move().filter(|own| own.kind() == sinew_combat::MoveKind::Release);
        let (Some(aim), Some(shot)) = (&self.kind.0.arms[self.hands.loadout].hands.bow_aim, shot) else { return };
        let (clock, release) = (self.rules.clock(), shot.active().start);
        let weight: f32 =
            smoothstep(0.0, BOW_AIM.min(release), clock) * (1.0 - smoothstep(release, shot.duration(), clock));
        let target: Vec3 = self.motion.root.inverse_transform_point(self.missile_target());
        let _ = aim.solve(&mut self.animated, target, weight);
    }

    fn watch(&mut self, dt: f32) {
        let is_watching: bool =
            self.is_on_feet() && self.is_alive() && self.intent.pace == Pace::Walk && self.senses.watched.is_some();
        self.attention = self.attention.lerp(ATTENTION * f32::from(is_watching), easing(ATTENTION_RATE, dt));
        if let Some(point) = self.senses.watched.filter(|_| self.detail == Detail::Full) {
            let _ = self.kind.0.body.gaze.solve(
                &mut self.animated,
                self.motion.root.inverse_transform_point(point),
                self.attention,
            );
        }
    }

    /// Moves the shield or the weapon toward its threat.
    fn place_guard(&mut self, dt: f32) {
        let Some((_, guard)) = &self.kind.0.arms[self.hands.loadout].hands.guard else { return };
        let threat = self.senses.threat.map(|threat| threat.transformed(self.motion.root.inverse()));
        let _ = guard.update(&mut self.guard, &mut self.animated, threat, dt);
    }
}
