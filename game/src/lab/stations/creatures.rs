//! Two soft creatures walk hand in hand, until one lifts the other.

use super::*;
use crate::lab::creature::{Creature, SETS, Softness, Species};
use crate::lab::set::Set;
use rapier3d::prelude::{RigidBodyBuilder, RigidBodyHandle};
use sinew_fighter::Random;
use sinew_ragdoll::Ragdoll;

/// The script, in seconds: when the lift starts, when the other is put down, and when it all starts again.
const LIFT: f32 = 6.0;
const DROP: f32 = 12.5;
const PERIOD: f32 = 14.0;
/// The radius of the carrier's path, in metres.
const PATH: f32 = 3.0;
const LEFT: usize = 0;
const RIGHT: usize = 1;

pub struct Creatures {
    carrier: Creature,
    partner: Creature,
    set: Set,
    /// What the partner's ragdoll hangs from. Its arm stretches on from there to the carrier's hand.
    hook: RigidBodyHandle,
    hanging: Option<Ragdoll>,
    /// The pose in which it was let go, which fades into its walk.
    heap: Option<Pose>,
    /// In metres.
    widest_gap: f32,
    angle: f32,
    clock: Clock,
    pace: f32,
    stretch: f32,
    softness: Softness,
}

pub fn open(setup: &Setup) -> Opened {
    Ok(Box::new(Creatures::new(setup)?))
}

impl Creatures {
    fn new(setup: &Setup) -> Result<Self, Error> {
        let (species, mut set, mut random) =
            (Arc::new(Species::new()?), Set::floor(setup.character.back_end())?, Random(setup.flags.seed));
        let mut creature = |paint| Creature::new(&species, false, paint, random.bits() as usize % SETS, random.bits());
        Ok(Self {
            carrier: creature([0.62, 0.17, 0.08, 1.0])?,
            partner: creature([0.1, 0.42, 0.55, 1.0])?,
            hook: set.world.insert_body(RigidBodyBuilder::kinematic_position_based()),
            set,
            hanging: None,
            heap: None,
            widest_gap: 0.0,
            angle: 0.0,
            clock: Clock::default(),
            pace: 0.6,
            stretch: 6.0,
            softness: Softness::USUAL,
        })
    }

    /// Turns the partner into a limp ragdoll, tied to the hook by its right hand.
    fn pick_up(&mut self) -> Result<(), Error> {
        let (def, world) = (&self.partner.species.ragdoll, &mut self.set.world);
        let mut ragdoll = def.spawn(world, 0, self.partner.root, &self.partner.pose)?;
        let hand = def.bodies().iter().position(|body| body.joint == "hand_r").ok_or("it has no right hand")?;
        let palm = ragdoll.bodies()[hand].world_center();
        world.bodies[self.hook].set_translation(palm, true);
        ragdoll.grab(world, hand, self.hook, palm)?;
        ragdoll.kill();
        self.hanging = Some(ragdoll);
        Ok(())
    }
}

impl Station for Creatures {
    fn camera(&self) -> Orbit {
        Orbit::new(self.focus().unwrap_or_default(), PI + 0.15, 0.12, 3.0)
    }

    fn focus(&self) -> Option<Vec3> {
        Some(circling(PATH - 0.7, self.angle).translation + Vec3::Y * 0.9)
    }

    fn heading(&self) -> f32 {
        self.angle
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        let own = [
            Knob::Slider("pace, m/s", &mut self.pace, 0.0..=1.4),
            Knob::Slider("stretch", &mut self.stretch, 1.0..=8.0),
        ];
        own.into_iter().chain(self.softness.knobs()).collect()
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.clock.advance();
        self.angle = (self.angle + self.pace * TICK / PATH) % TAU;
        let time = self.clock.lap(PERIOD).1;
        // The partner strays, which stretches both arms.
        let apart = 0.85 + 0.9 * (ease(0.5, 2.5, time) - ease(3.0, LIFT - 0.3, time));
        for (creature, radius) in [(&mut self.carrier, PATH), (&mut self.partner, PATH - apart)] {
            let root = circling(radius, self.angle);
            creature.walk(root, root.rotation * Vec3::Z * self.pace * radius / PATH);
        }
        if self.clock.strikes(PERIOD, LIFT) {
            self.pick_up()?;
        }
        if self.clock.strikes(PERIOD, LIFT + 3.0) {
            self.carrier.mock()?;
        }
        let lifted = ease(LIFT, LIFT + 1.5, time) - ease(DROP - 1.3, DROP, time);
        let bounce = 0.08 * (5.0 * time).sin();
        let clasp = vec3(apart / 2.0, 0.42, 0.08).lerp(vec3(0.95, 1.65 + bounce, 0.1), lifted);
        let clasp = self.carrier.root.transform_point(clasp);

        if let Some(ragdoll) = &mut self.hanging {
            let (world, sag) = (&mut self.set.world, Vec3::NEG_Y * lifted * (0.35 + 1.5 * bounce));
            let hook = &mut world.bodies[self.hook];
            hook.set_next_kinematic_translation(hook.translation().move_towards(clasp + sag, 4.0 * TICK));
            // The carrier's grip keeps it from spinning, so that its face stays in view.
            let body = ragdoll.bodies()[0];
            let astray = (body.placement.rotation * Vec3::Z).cross(self.carrier.root.rotation * Vec3::Z);
            let torque = astray * 8.0 - body.angular_velocity * Vec3::Y;
            let _ = ragdoll.add_velocity(world, 0, Vec3::ZERO, body.world_inertia().inverse() * torque * TICK);
            // Drag keeps it from swinging.
            for body in 0..ragdoll.bodies().len() {
                let _ = ragdoll.add_velocity(
                    world,
                    body,
                    ragdoll.bodies()[body].linear_velocity * (-0.9 * TICK),
                    Vec3::ZERO,
                );
            }
            let _ = ragdoll.drive(world, self.partner.root, &self.partner.pose);
            world.step();
            let _ = ragdoll.update(world);
            self.widest_gap = self.widest_gap.max(ragdoll.joint_gap());
            self.partner.root = ragdoll.root();
            self.partner.pose.clone_from(ragdoll.pose());
        }
        if let Some(ragdoll) = self.hanging.take_if(|_| self.clock.strikes(PERIOD, DROP)) {
            let (body, mut pose) = (self.partner.species.skeleton.joint("body")?, ragdoll.pose().clone());
            let root = circling(PATH - apart, self.angle);
            let world = ragdoll.root() * pose.model_transform(&self.partner.species.skeleton, body);
            let _ = pose.set(body, root.inverse() * world);
            self.heap = Some(pose);
            ragdoll.despawn(&mut self.set.world);
        } else if let Some(heap) = self.heap.as_ref().filter(|_| time > DROP) {
            let _ = self.partner.pose.mix(heap, 1.0 - ease(DROP, DROP + 0.5, time));
        }
        self.partner.picked_up = self.hanging.is_some();
        self.carrier.reach(LEFT, clasp, self.stretch);
        self.partner.reach(RIGHT, clasp, self.stretch);
        self.carrier.show(self.softness)?;
        self.partner.show(self.softness)
    }

    fn summary(&self) -> Summary {
        Summary { max_joint_gap_m: self.widest_gap, ..Summary::default() }
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        self.set.draw(canvas);
        self.carrier.draw(canvas, "Carrier");
        self.partner.draw(canvas, "Partner");
    }
}

#[test]
fn they_never_let_go_and_the_partner_hangs_clear_of_the_ground() {
    for setup in Setup::both() {
        use crate::lab::creature::Mood;
        let mut station = Creatures::new(&setup).unwrap();
        let species = station.carrier.species.clone();
        let hands = ["hand_l", "hand_r"].map(|name| species.skeleton.joint(name).unwrap());
        let mut moods = Vec::new();
        for tick in 0..1700 {
            station.tick().unwrap();
            let (carrier, partner) = (&station.carrier, &station.partner);
            let gap = carrier.figure.position(hands[LEFT]).distance(partner.figure.position(hands[RIGHT]));
            assert!(gap < 0.02, "{gap} m apart in tick {tick}");
            moods.extend([carrier.mood(), partner.mood()]);
            if tick == 600 {
                let foot = partner.figure.position(species.skeleton.joint("foot_l").unwrap());
                assert!(foot.y > 0.2 && (carrier.mood(), partner.mood()) == (Mood::Mocking, Mood::PickedUp), "{foot}");
            }
        }
        assert!(moods.contains(&Mood::Blink) && moods.contains(&Mood::Default));
    }
}
