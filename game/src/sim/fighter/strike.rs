//! Steps 4 and 5 of the tick: what can be struck, what the blade touched, and the pose of a blow that was stopped.

use super::{Fighter, SHIELD, SWORD, Scratch};
use crate::TICK;
use crate::gear::{SHIELD_DEPTH, SHIELD_RADIUS};
use rapier3d::prelude::PhysicsWorld;
use sinew_anim_graph::Play;
use sinew_combat::{BodyPart, Combat, Contact, FighterId, Section, Source, Target};
use sinew_ragdoll::{HurtShape, Part};
use sinew_rig::Transform;
use sinew_rig::glam::Vec3;
use sinew_traces::{GuardVolume, Hits, Hurt, Motion, Placement, RapierLevel, Scene, Shape, Struck, Threat};

/// How many seconds ahead a guard sees a blow coming.
const FORESIGHT: f32 = 0.45;

fn placement(transform: Transform) -> Placement {
    Placement::new(transform.translation, transform.rotation)
}

impl Fighter {
    /// Adds its body, shield and blade to the scene, moving from where they were shown to where they are expected:
    /// the target pose with last tick's physics offset.
    pub fn offer(&mut self, scene: &mut Scene, scratch: &mut Scratch) {
        let (kind, root, owner) = (&self.kind, self.mover.root, self.id.0);
        if self.ragdoll.state().is_down() {
            scratch.pose.clone_from(self.ragdoll.pose());
        } else {
            scratch.pose.clone_from(&self.target);
            scratch.pose.add(&self.physics_offset, 1.0);
        }
        scratch.model.clone_from(kind.character.model.skeleton.rest_model());
        scratch.model.update(&kind.character.model.skeleton, &scratch.pose);
        for (from, to) in self.ragdoll.hurt_shapes().zip(kind.ragdoll.hurt_shapes(owner, root, &scratch.model)) {
            let place = |shape: HurtShape| Placement::new(shape.frame.position, shape.frame.rotation);
            let shape = Shape::capsule(from.local.a, from.local.b, from.local.radius);
            scene.add(Hurt::body(owner, from.body as u32, shape), Motion::straight(place(from), place(to)));
        }
        self.gear[1] = self.grips().map(|grip| root * grip.in_hand(scratch.model.affine(grip.joint)));
        let shield = Motion::straight(placement(self.gear[0][SHIELD]), placement(self.gear[1][SHIELD]));
        scene.add(Hurt::shield(owner, 0, Shape::disc(SHIELD_RADIUS, 2.0 * SHIELD_DEPTH)), shield);
        if !self.ragdoll.state().is_down() {
            let path = self.sword_path();
            scene.add_blade(owner, u32::MAX, &kind.sword, |time| placement(path(time)));
        }
    }

    /// Sweeps the blade over this tick and reports what it touched.
    pub fn sweep(&mut self, combat: &mut Combat, scene: &Scene, world: &PhysicsWorld, hits: &mut Hits) {
        let mut tracer = self.tracer.clone();
        tracer.set_window(combat[self.id].swing(), combat[self.id].window());
        let path = self.sword_path();
        tracer.sweep(&self.kind.sword, |time| placement(path(time)), scene, &RapierLevel::fixed(world), hits);
        drop(path);
        self.tracer = tracer;
        for hit in &*hits {
            let (target, body) = match hit.struck {
                Struck::Body { owner, part } => (Target::Body(FighterId(owner), self.body_part(part)), u64::from(part)),
                Struck::Shield { owner, .. } => (Target::Shield(FighterId(owner)), 0),
                Struck::Blade { owner, .. } => (Target::Blade(FighterId(owner)), 0),
                _ => (Target::World, 0),
            };
            let section = Section::from_name(self.kind.sword.sections()[hit.section].name()).unwrap_or(Section::Edge);
            let contact = Contact::new(Source::Weapon(self.id, section), target, hit.velocity);
            combat.report(contact.at(hit.time, hit.point, hit.normal).with_user_data(body));
        }
    }

    /// Where this fighter's coming strike will enter a defender's reach.
    pub fn threat_to(&self, rules: &sinew_combat::Fighter, defender: &Fighter) -> Option<Threat> {
        let window = rules.coming_window().filter(|window| window.start < FORESIGHT)?;
        let chest = defender.position() + Vec3::Y * defender.kind.heights[0];
        let ahead = |time: f32| {
            let root = self.mover.root * self.kind.graph.root_motion_ahead(&self.graph, time).to_transform();
            placement(root * self.animated_sword(TICK + time))
        };
        GuardVolume::sphere(chest, 0.55).predict_swing(&self.kind.sword, ahead, window).ok()?
    }

    /// How the shield or sword that stopped a blow at `time` moves on until it is shown at the end of the tick.
    pub fn carry_from(&self, target: Target, time: f32) -> Transform {
        let (item, then) = match target {
            Target::Shield(_) => (SHIELD, self.gear[0][SHIELD].lerp(self.gear[1][SHIELD], time / TICK)),
            _ => (SWORD, self.sword_path()(time)),
        };
        let end = if self.ragdoll.state().is_down() { self.gear[1] } else { self.held(self.mover.root, &self.target) };
        end[item] * then.inverse()
    }

    /// Poses a stopped blow as it was `time` seconds into the tick, with the blade carried along by what stopped it,
    /// so that the tick shows steel meeting steel. The recoil starts from that pose.
    pub fn stop_blade(&mut self, time: f32, carry: Transform, scratch: &mut Scratch) {
        let (kind, sword) = (&self.kind, carry * self.sword_path()(time));
        scratch.pose.clone_from(&self.target);
        kind.graph.pose_at(&self.graph, time, &mut scratch.graph, &mut scratch.pose);
        self.target.mix_masked(&scratch.pose, 1.0, &kind.upper_body);
        let hand = self.mover.root.inverse() * sword * self.grips()[SWORD].offset.inverse();
        kind.sword_arm.solve(&mut self.target, sinew_ik::Target::at(hand.translation).rotation(hand.rotation));
        self.ragdoll.match_animation(kind.hands[SWORD]);

        kind.graph.pose(&self.graph, &mut scratch.graph, &mut scratch.pose);
        scratch.pose.mix_masked(&self.target, 1.0, &kind.upper_body);
        kind.graph.play(&mut self.graph, Play::new(kind.handles.recoil).from_pose(&scratch.pose));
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

    /// Every fighter in a match has the same ragdoll, so its own tells what an opponent's body is.
    fn body_part(&self, body: u32) -> BodyPart {
        match self.kind.ragdoll.bodies()[body as usize].part {
            Part::Head => BodyPart::Head,
            Part::UpperArm(_) | Part::Forearm(_) | Part::Hand(_) => BodyPart::Arm,
            Part::Thigh(_) | Part::Shin(_) | Part::Foot(_) => BodyPart::Leg,
            _ => BodyPart::Torso,
        }
    }
}
