//! Steps 2 and 3 of the tick: the graph gives a pose and moves the root, and IK bends that pose.

use super::{Detail, Fighter, Scratch};
use crate::TICK;
use crate::sim::{Arms, Pace};
use rapier3d::prelude::{PhysicsWorld, QueryFilter, Ray};
use sinew_combat::{Action, MoveKind, Phase};
use sinew_ragdoll::{State, groups};
use sinew_rig::glam::{FloatExt, Vec3};

/// In m/s².
const ACCELERATION: f32 = 11.0;
/// In radians a second.
const TURN_SPEED: f32 = 9.0;

impl Fighter {
    /// Plays what the rules say that it is doing, at the time that they give, and moves its root.
    pub fn animate(&mut self, rules: &sinew_combat::Fighter, world: &PhysicsWorld, scratch: &mut Scratch) {
        let to_foe = self.foe.filter(|_| self.intent.lock_on).map(|foe| (foe.position - self.position()).with_y(0.0));
        let turn = self.steer(rules, to_foe);
        self.cue(rules, to_foe);
        let (kind, handles) = (&self.kind, &self.kind.handles);
        let local = self.mover.root.rotation.conjugate() * self.mover.velocity / kind.character.stride;
        let settled = self.arms == self.wanted && self.arms != Arms::Bow;
        self.graph.set(handles.side, local.x);
        self.graph.set(handles.ahead, local.z);
        self.graph.set(handles.firm, if settled { (1.9 - 0.45 * local.z).clamp(0.2, 1.0) } else { 1.0 });
        self.graph.set(handles.guard, if rules.phase() == Phase::Guard { self.arms as i32 } else { 0 });
        kind.graph.update(&mut self.graph, TICK);

        let motion = self.graph.root_motion();
        let shift = self.mover.velocity * TICK + self.mover.root.rotation * motion.translation;
        if self.detail == Detail::Skipped {
            return self.mover.put_off(shift, turn + motion.yaw);
        }
        kind.graph.pose(&self.graph, &mut scratch.graph, &mut self.target);
        if self.ragdoll.state().is_down() {
            return self.mover.place(self.ragdoll.root());
        }
        self.mover.step(world, shift + self.ragdoll.take_root_motion(), turn + motion.yaw);
    }

    /// Plants the feet, aims the bow and the head, and moves the shield or the sword toward its threat.
    pub fn adjust(&mut self, rules: &sinew_combat::Fighter, world: &PhysicsWorld) {
        if self.detail == Detail::Skipped {
            return;
        }
        let (kind, root) = (&self.kind, self.mover.root);
        let standing = matches!(self.ragdoll.state(), State::Upright | State::Staggering);
        let ground = |ray: sinew_ik::Ray| {
            let filter = QueryFilter::only_fixed().groups(groups::SCENERY);
            let (_, hit) =
                world.cast_ray_and_get_normal(&Ray::new(ray.origin, ray.direction), ray.length, true, filter)?;
            Some(ray.hit(hit.time_of_impact, hit.normal))
        };
        if self.far {
            self.feet = Default::default();
        } else {
            // The weight fades. Switched on at once, the feet would pull the hips down with a jerk on a slope.
            self.feet.set_weight(f32::from(standing || kind.graph.is_open(&self.graph, "feet")));
            kind.feet.update(&mut self.feet, &mut self.target, root, TICK, ground);
        }
        let mark = root.inverse_transform_point(self.mark(rules));
        if self.arms == Arms::Bow {
            let raised = (rules.clock() * 2.5).min(3.1 - rules.clock() * 2.5).clamp(0.0, 1.0);
            let shooting = kind.graph.slot_weight(&self.graph, kind.handles.slots[1]);
            kind.bow_aim.solve(&mut self.target, mark, shooting * raised);
        }
        let watching = standing && self.intent.lock_on && self.intent.pace == Pace::Walk;
        self.attention = self.attention.lerp(if watching { 0.7 } else { 0.0 }, 0.1);
        if let Some(foe) = self.foe.filter(|_| !self.far) {
            kind.gaze.solve(&mut self.target, root.inverse_transform_point(foe.head), self.attention);
        }
        let threat =
            self.threat.map(|t| sinew_ik::Threat::new(t.point, t.velocity).blade(t.blade).transformed(root.inverse()));
        for (hand, arms) in [Arms::SwordAndShield, Arms::Sword].into_iter().enumerate() {
            kind.guards[hand].update(
                &mut self.guards[hand],
                &mut self.target,
                threat.filter(|_| self.arms == arms),
                TICK,
            );
        }
    }

    /// The point in world space that it shoots or throws at.
    pub(super) fn mark(&self, rules: &sinew_combat::Fighter) -> Vec3 {
        let low = self.arms == Arms::Grenades || rules.current_move().is_some_and(|own| own.action() == Action::Heavy);
        let locked = self
            .foe
            .filter(|_| self.intent.lock_on)
            .map(|foe| foe.chest.lerp(foe.position, if low { 0.6 } else { 0.0 }));
        locked
            .or(self.intent.aim.filter(|aim| aim.is_finite()))
            .unwrap_or(self.chest() + self.mover.root.rotation * Vec3::Z * 10.0)
    }

    /// Eases the walking velocity toward the intent, and returns this tick's turn in radians.
    fn steer(&mut self, rules: &sinew_combat::Fighter, to_foe: Option<Vec3>) -> f32 {
        let travel = self.intent.travel.with_y(0.0).clamp_length_max(1.0);
        let travel = if travel.is_finite() { travel } else { Vec3::ZERO };
        let pace = if rules.phase() == Phase::Idle { self.intent.pace } else { Pace::Walk };
        // Short legs take quicker steps, and still cover less ground.
        let speed = [1.6, 3.8, 6.0][pace as usize] * self.kind.character.stride.sqrt() * rules.movement();
        let strafing = pace == Pace::Walk || travel == Vec3::ZERO;
        let to_aim = self.intent.aim.map(|aim| aim - self.position()).filter(|way| way.is_finite());
        let angle = self.mover.angle_to(to_foe.or(to_aim).filter(|_| strafing).unwrap_or(travel));
        let agility = match rules.phase() {
            Phase::Idle | Phase::Guard => 1.0,
            Phase::WindUp if self.arms == Arms::Bow || self.arms == Arms::Grenades => 1.0,
            Phase::WindUp => 0.5,
            _ => 0.0,
        };
        // A runner slows for a sharp turn, since there is no clip for running sideways.
        let wanted = travel * speed * if strafing { 1.0 } else { angle.cos().max(0.35) };
        let braking = if rules.phase().is_free() { 1.0 } else { 2.5 };
        self.mover.velocity = self.mover.velocity.move_towards(wanted, ACCELERATION * braking * TICK);
        (angle * 0.22).clamp(-TURN_SPEED * TICK, TURN_SPEED * TICK) * agility
    }

    /// Puts a montage on the rules' clock, so that no power-up or other clip can put the two out of step.
    fn cue(&mut self, rules: &sinew_combat::Fighter, to_foe: Option<Vec3>) {
        let (kind, state) = (&self.kind, &mut self.graph);
        let (graph, handles) = (&kind.graph, &kind.handles);
        let stunned = |montage| Some((montage, graph.duration(montage) * rules.stun_progress()?));
        let own =
            rules.move_id().filter(|_| rules.phase().is_move()).map(|id| kind.moves[self.arms as usize].1[id.index()]);
        let cue = match rules.phase() {
            Phase::Recoil => stunned(handles.recoil),
            Phase::Stagger | Phase::GuardBroken => stunned(handles.stagger),
            _ if self.ragdoll.state() == State::GettingUp => return,
            _ => own.map(|(montage, _)| (montage, rules.clock())),
        };
        for slot in
            handles.slots.into_iter().filter(|&slot| cue.is_none_or(|(montage, _)| graph.slot_of(montage) != slot))
        {
            graph.stop(state, slot);
        }
        let Some((montage, time)) = cue else { return };
        if std::mem::replace(&mut self.swing, rules.swing()) != rules.swing() && own.is_some() {
            graph.play(state, montage);
        }
        graph.drive(state, montage, time);

        // A strike's step is stretched or cut short so that it lands at the right distance.
        let striking = rules.current_move().is_some_and(|own| own.kind() == MoveKind::Strike);
        if let (true, Some((_, best)), Some(to_foe)) = (striking, own, to_foe) {
            let local = self.mover.root.rotation.conjugate() * to_foe;
            let step = (local.length() - best).max(-0.1);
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
