//! Steps 4 and 5 of the tick: what can be struck, what the blade touched, and the pose of a blow that was stopped.

use super::{Detail, Fighter, SHIELD, SWORD, Scratch};
use crate::TICK;
use crate::gear::{SHIELD_DEPTH, SHIELD_RADIUS};
use crate::sim::missiles::Missiles;
use crate::sim::{Arms, Kind};
use rapier3d::prelude::PhysicsWorld;
use sinew_anim_graph::Play;
use sinew_combat::{Contact, FighterId, Section, Source, Struck};
use sinew_ragdoll::BodyPart;
use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::{ModelPose, Pose, Role, Side, Transform};
use sinew_traces::{GuardVolume, Hit, Hurt, Motion, Placement, RapierLevel, Scene, Shape, Threat, Tracer};

/// How many seconds ahead a guard sees a blow coming.
const FORESIGHT: f32 = 0.45;

/// The trunk follows a stopped blade in up to this many steps, of up to this many radians each.
const LEANS: usize = 4;
const LEAN: f32 = 0.07;

fn placement(transform: Transform) -> Placement {
    Placement::new(transform.translation, transform.rotation)
}

impl Fighter {
    /// Works out where its body and gear will be at the end of the tick: the target pose with last tick's physics offset.
    pub fn expect(&mut self, scratch: &mut Scratch) {
        if self.detail != Detail::Full {
            self.gear[1] = self.gear[0];
            return;
        }
        let (kind, root) = (&self.kind, self.mover.root);
        if self.ragdoll.state().is_down() {
            scratch.pose.clone_from(self.ragdoll.pose());
        } else {
            scratch.pose.clone_from(&self.target);
            scratch.pose.add(&self.physics_offset, 1.0);
        }
        let skeleton = &kind.character.model.skeleton;
        scratch.model.take_if(|model| model.matrices().len() != skeleton.len());
        let model = scratch.model.get_or_insert_with(|| ModelPose::new(skeleton));
        model.update(skeleton, &scratch.pose);
        self.expected.clear();
        self.expected.extend(kind.ragdoll.hurt_shapes(self.id.0, root, model).map(|shape| shape.to_traces().1));
        self.gear[1] = self.grips().map(|grip| root * grip.in_hand(model.affine(grip.joint)));
    }

    /// Adds its body, shield and blade to the scene, moving from where they were shown to where they are expected.
    pub fn offer(&self, scene: &mut Scene, striking: bool) {
        let (kind, owner) = (&self.kind, self.id.0);
        for (shape, &to) in self.ragdoll.hurt_shapes().zip(&self.expected) {
            // The capsule of an open hand would poke through the shield that the fist is behind.
            if shape.body != kind.hands[SHIELD] || !self.holds(SHIELD) {
                let (hurt, from) = shape.to_traces();
                scene.add(hurt.with_layers(self.layer), Motion::straight(from, to));
            }
        }
        if self.holds(SHIELD) {
            let shield = Hurt::shield(owner, 0, Shape::disc(SHIELD_RADIUS, 2.0 * SHIELD_DEPTH)).with_layers(self.layer);
            scene.add(shield, Motion::straight(placement(self.gear[0][SHIELD]), placement(self.gear[1][SHIELD])));
        }
        if self.holds(SWORD) && !self.ragdoll.state().is_down() {
            if striking {
                let path = self.sword_path();
                scene.add_blade(owner, self.layer, &kind.sword, |time| placement(path(time)));
            } else {
                // Outside a strike the blade moves too slowly for its arc to matter.
                let motion = Motion::straight(placement(self.gear[0][SWORD]), placement(self.gear[1][SWORD]));
                scene.add_blade(owner, self.layer, &kind.sword, |time| motion.at(time / TICK));
            }
        }
    }

    /// Sweeps the blade over this tick and notes what it touched.
    pub fn sweep(&mut self, rules: &sinew_combat::Fighter, scene: &Scene, world: &PhysicsWorld, scratch: &mut Scratch) {
        let hits = &mut scratch.hits;
        let mut tracer = std::mem::replace(&mut self.tracer, Tracer::new(0));
        tracer.set_window(rules.swing(), rules.window());
        let path = std::cell::LazyCell::new(|| self.sword_path());
        let place = |time: f32| placement(if time < TICK { path(time) } else { self.gear[1][SWORD] });
        tracer.sweep(&self.kind.sword, place, scene, &RapierLevel::fixed(world), hits);
        drop(path);
        self.tracer = tracer;
        self.way_out = hits.stop().map_or(Vec3::ZERO, |hit| hit.normal * hit.depth);
        for hit in &*hits {
            let section = Section::from_name(self.kind.sword.sections()[hit.section].name()).unwrap_or(Section::Edge);
            self.contacts.push(contact(Source::Weapon(self.id, section), hit, &self.kind));
        }
    }

    /// Looses an arrow or throws a grenade, and returns whether it was a throw.
    pub fn loose(&self, rules: &sinew_combat::Fighter, missiles: &mut Missiles, gravity: Vec3) -> bool {
        let thrown = self.arms == Arms::Grenades;
        if thrown || self.arms == Arms::Bow {
            let hand = self.gear[1][if thrown { SWORD } else { SHIELD }].translation;
            missiles.launch(self.id, hand, self.mark(rules), thrown, gravity);
        }
        thrown
    }

    /// The space that it can guard.
    pub fn reach(&self) -> GuardVolume {
        GuardVolume::sphere(self.chest(), 0.55)
    }

    /// Where this fighter's coming strike will enter a defender's reach.
    pub fn threat_to(&self, rules: &sinew_combat::Fighter, defender: &Fighter) -> Option<Threat> {
        let window = rules.coming_window().filter(|window| window.start < FORESIGHT)?;
        let ahead = |time: f32| {
            let root = self.mover.root * self.kind.graph.root_motion_ahead(&self.graph, time).to_transform();
            placement(root * self.animated_sword(TICK + time))
        };
        defender.reach().predict_swing(&self.kind.sword, ahead, window).ok()?
    }

    /// How the shield or sword that stopped a blow at `time` moves on until it is shown at the end of the tick.
    pub fn carry_from(&self, struck: Struck, time: f32) -> Transform {
        let (item, then) = match struck {
            Struck::Shield(_) => (SHIELD, self.gear[0][SHIELD].lerp(self.gear[1][SHIELD], time / TICK)),
            _ => (SWORD, self.sword_path()(time)),
        };
        let end = if self.ragdoll.state().is_down() { self.gear[1] } else { self.held(self.mover.root, &self.target) };
        end[item] * then.inverse()
    }

    /// Poses a stopped blow as it was `time` seconds into the tick, with the blade carried along by what stopped it,
    /// so that the tick shows steel meeting steel. The recoil starts from that pose. Gives the way from there to where
    /// the blade got, in world space.
    pub fn stop_blade(&mut self, time: f32, carry: Transform, scratch: &mut Scratch) -> Vec3 {
        let (kind, sword) = (&self.kind, carry * Transform::from_translation(self.way_out) * self.sword_path()(time));
        scratch.pose.clone_from(&self.target);
        kind.graph.pose_at(&self.graph, time, &mut scratch.graph, &mut scratch.pose);
        self.target.mix_masked(&scratch.pose, 1.0, &kind.upper_body);
        let hand = self.mover.root.inverse() * sword * self.grips()[SWORD].offset.inverse();
        reach_leaning(kind, &mut self.target, SWORD, hand);
        self.ragdoll.match_animation(kind.hands[SWORD]);

        kind.graph.pose(&self.graph, &mut scratch.graph, &mut scratch.pose);
        scratch.pose.mix_masked(&self.target, 1.0, &kind.upper_body);
        kind.graph.play(&mut self.graph, Play::new(kind.handles.recoil).start_pose(&scratch.pose));
        self.held(self.mover.root, &self.target)[SWORD].translation - sword.translation
    }

    /// Holds the shield or sword that stopped a blow back by `shift` in world space, where the blade could not follow it.
    pub fn hold_back(&mut self, struck: Struck, shift: Vec3) {
        let (item, root) = (if matches!(struck, Struck::Shield(_)) { SHIELD } else { SWORD }, self.mover.root);
        let mut held = self.held(root, &self.target)[item];
        held.translation += shift;
        let hand = root.inverse() * held * self.grips()[item].offset.inverse();
        reach_leaning(&self.kind, &mut self.target, item, hand);
    }

    /// The sword in world space over this tick: along the animated arc, offset so that it starts where it was shown and
    /// ends where it is expected.
    fn sword_path(&self) -> impl Fn(f32) -> Transform + '_ {
        let animated = |time: f32| self.mover.root_at(time) * self.animated_sword(time);
        let (start, end) =
            (animated(0.0).inverse() * self.gear[0][SWORD], animated(TICK).inverse() * self.gear[1][SWORD]);
        move |time| animated(time) * start.lerp(end, time / TICK)
    }

    fn animated_sword(&self, time: f32) -> Transform {
        let grip = self.grips()[SWORD];
        grip.in_hand(self.kind.graph.joint_at(&self.graph, grip.joint, time))
    }
}

/// Puts the hand for an item at `hand` in model space. A shield that is flung up can carry the blade out of the arm's reach,
/// and a hand that fell short would leave the blade inside the shield, so the trunk leans after it.
fn reach_leaning(kind: &Kind, pose: &mut Pose, item: usize, hand: Transform) {
    let (skeleton, humanoid) = (&kind.character.model.skeleton, &kind.character.humanoid);
    let (spine, [shoulder, _, wrist]) = (humanoid.joint(Role::Spine), humanoid.arm([Side::Left, Side::Right][item]));
    let target = sinew_ik::Target::at(hand.translation).rotation(hand.rotation);
    for _ in 0..LEANS {
        if kind.arms[item].solve(pose, target).is_reached() {
            return;
        }
        let [waist, shoulder, wrist] = [spine, shoulder, wrist].map(|joint| pose.model_transform(skeleton, joint));
        let trunk = shoulder.translation - waist.translation;
        // A little too far, since only part of the way to go is across the trunk.
        let turn = 1.3 * trunk.cross(hand.translation - wrist.translation) / trunk.length_squared();
        pose.set_model_rotation(skeleton, spine, Quat::from_scaled_axis(turn.clamp_length_max(LEAN)) * waist.rotation);
    }
    kind.arms[item].solve(pose, target);
}

/// What the rules call one of the ragdoll's bodies.
pub(crate) fn body_part(kind: &Kind, body: usize) -> sinew_combat::BodyPart {
    match kind.ragdoll.bodies()[body].part {
        BodyPart::Head => sinew_combat::BodyPart::Head,
        BodyPart::UpperArm(_) | BodyPart::Forearm(_) | BodyPart::Hand(_) => sinew_combat::BodyPart::Arm,
        BodyPart::Thigh(_) | BodyPart::Shin(_) | BodyPart::Foot(_) => sinew_combat::BodyPart::Leg,
        _ => sinew_combat::BodyPart::Torso,
    }
}

/// A hit as the rules want it. Its user data is the ragdoll body that was struck.
pub(crate) fn contact(source: Source, hit: &Hit, kind: &Kind) -> Contact {
    let (struck, body) = match hit.struck {
        sinew_traces::Struck::Body { owner, part } => {
            (Struck::Body(FighterId(owner), body_part(kind, part as usize)), part)
        }
        sinew_traces::Struck::Shield { owner, .. } => (Struck::Shield(FighterId(owner)), 0),
        sinew_traces::Struck::Blade { owner, .. } => (Struck::Blade(FighterId(owner)), 0),
        _ => (Struck::World, 0),
    };
    Contact::new(source, struck, hit.velocity).at(hit.time, hit.point, hit.normal).user_data(body.into())
}
