//! Steps 2 and 3 of the tick: the graph gives a pose and moves the root, and IK bends that pose.

use super::{Fighter, Scratch};
use crate::TICK;
use crate::sim::Pace;
use rapier3d::prelude::{PhysicsWorld, QueryFilter, Ray};
use sinew_combat::{MoveKind, Phase};
use sinew_ragdoll::{State, groups};
use sinew_rig::glam::{FloatExt, Vec3};

/// In m/s².
const ACCELERATION: f32 = 11.0;
/// In radians a second.
const TURN_SPEED: f32 = 9.0;

/// What a fighter needs to know of its nearest opponent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Foe {
    pub index: usize,
    /// On the ground, in world space.
    pub position: Vec3,
    pub head: Vec3,
}

impl Fighter {
    /// Plays what the rules say that it is doing, at the time that they give, and moves its root.
    pub fn animate(
        &mut self,
        rules: &sinew_combat::Fighter,
        foe: Option<Foe>,
        world: &PhysicsWorld,
        scratch: &mut Scratch,
    ) {
        let to_foe = foe.filter(|_| self.intent.lock_on).map(|foe| (foe.position - self.position()).with_y(0.0));
        let turn = self.steer(rules, to_foe);
        self.cue(rules, to_foe);
        let (kind, local) = (&self.kind, self.mover.root.rotation.conjugate() * self.mover.velocity);
        self.graph.set(kind.handles.side, local.x / kind.character.stride);
        self.graph.set(kind.handles.ahead, local.z / kind.character.stride);
        self.graph.set(kind.handles.guard, rules.phase() == Phase::Guard);
        kind.graph.update(&mut self.graph, TICK);
        kind.graph.pose(&self.graph, &mut scratch.graph, &mut self.target);

        if self.ragdoll.state().is_down() {
            return self.mover.place(self.ragdoll.root());
        }
        let motion = self.graph.root_motion();
        let shift = self.mover.velocity * TICK
            + self.mover.root.rotation * motion.translation
            + self.ragdoll.take_root_motion();
        self.mover.step(world, shift, turn + motion.yaw);
    }

    /// Plants the feet, turns the head, and moves the shield toward a threat given in world space.
    pub fn adjust(&mut self, foe: Option<Foe>, threat: Option<sinew_traces::Threat>, world: &PhysicsWorld) {
        let (kind, root) = (&self.kind, self.mover.root);
        let standing = matches!(self.ragdoll.state(), State::Upright | State::Staggering);
        if self.ragdoll.state().is_down() {
            self.feet = Default::default();
        } else if standing || kind.graph.is_open(&self.graph, "feet") {
            let ground = |ray: sinew_ik::Ray| {
                let filter = QueryFilter::only_fixed().groups(groups::SCENERY);
                let (_, hit) =
                    world.cast_ray_and_get_normal(&Ray::new(ray.origin, ray.direction), ray.length, true, filter)?;
                Some(ray.hit(hit.time_of_impact, hit.normal))
            };
            kind.feet.update(&mut self.feet, &mut self.target, root, TICK, ground);
        }
        let watching = standing && self.intent.lock_on && self.intent.pace == Pace::Walk;
        self.attention = self.attention.lerp(if watching { 0.7 } else { 0.0 }, 0.1);
        if let Some(foe) = foe {
            kind.gaze.solve(&mut self.target, root.inverse_transform_point(foe.head), self.attention);
        }
        let threat =
            threat.map(|t| sinew_ik::Threat::new(t.point, t.velocity).blade(t.blade).transformed(root.inverse()));
        kind.shield_guard.update(&mut self.guard, &mut self.target, threat, TICK);
    }

    /// Eases the walking velocity toward the intent, and returns this tick's turn in radians.
    fn steer(&mut self, rules: &sinew_combat::Fighter, to_foe: Option<Vec3>) -> f32 {
        let travel = self.intent.travel.with_y(0.0).clamp_length_max(1.0);
        let travel = if travel.is_finite() { travel } else { Vec3::ZERO };
        let pace = if rules.phase() == Phase::Idle { self.intent.pace } else { Pace::Walk };
        // Short legs take quicker steps, and still cover less ground.
        let speed = [1.6, 3.8, 6.0][pace as usize] * self.kind.character.stride.sqrt() * rules.movement();
        let strafing = pace == Pace::Walk || travel == Vec3::ZERO;
        let angle = self.mover.angle_to(to_foe.filter(|_| strafing).unwrap_or(travel));
        let agility = match rules.phase() {
            Phase::Idle | Phase::Guard => 1.0,
            Phase::WindUp => 0.6,
            _ => 0.0,
        };
        // A runner slows for a sharp turn, since there is no clip for running sideways.
        let wanted = travel * speed * if strafing { 1.0 } else { angle.cos().max(0.35) };
        let braking = if rules.phase().is_free() { 1.0 } else { 2.5 };
        self.mover.velocity = self.mover.velocity.move_towards(wanted, ACCELERATION * braking * TICK);
        (angle * 0.22).clamp(-TURN_SPEED * TICK, TURN_SPEED * TICK) * agility
    }

    /// Puts the body slot on the rules' clock, so that no power-up or other clip can put the two out of step.
    fn cue(&mut self, rules: &sinew_combat::Fighter, to_foe: Option<Vec3>) {
        let (kind, state) = (&self.kind, &mut self.graph);
        let (graph, handles) = (&kind.graph, &kind.handles);
        let stunned = |montage| (montage, graph.duration(montage) * rules.stun_progress().unwrap_or(1.0));
        let (montage, time) = match (rules.phase(), rules.move_id()) {
            (Phase::Recoil, _) => stunned(handles.recoil),
            (Phase::Stagger | Phase::GuardBroken, _) => stunned(handles.stagger),
            (phase, Some(id)) if phase.is_move() => (kind.moves[id.index()].0, rules.clock()),
            _ if self.ragdoll.state() == State::GettingUp => return,
            _ => {
                graph.stop(state, handles.body);
                return;
            }
        };
        if std::mem::replace(&mut self.swing, rules.swing()) != rules.swing() && rules.phase().is_move() {
            graph.play(state, montage);
        }
        graph.drive(state, montage, time);

        // A strike's step is stretched or cut short so that it lands at the right distance.
        let striking =
            rules.phase().is_move() && rules.current_move().is_some_and(|own| own.kind() == MoveKind::Strike);
        if let (true, Some(id), Some(to_foe)) = (striking, rules.move_id(), to_foe) {
            let local = self.mover.root.rotation.conjugate() * to_foe;
            let step = (local.length() - kind.moves[id.index()].1).max(-0.1);
            if step < 1.5 {
                graph.warp(
                    state,
                    montage,
                    local.normalize_or(Vec3::Z) * step,
                    Some(local.x.atan2(local.z).clamp(-0.5, 0.5)),
                );
            }
        }
    }
}
