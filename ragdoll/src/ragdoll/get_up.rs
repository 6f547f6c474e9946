//! Starting a get-up, and ending one early.

use sinew_physanim::{MappedPose, Placement};
use sinew_rig::{Pose, Transform};
use smallvec::SmallVec;

use super::{Ragdoll, situation};
use crate::behavior::{Blend, GetUp};
use crate::glam::Vec3;
use crate::state::State;
use crate::world::World;

/// The blend into the animation is tried out at so many moments.
const BLEND_SAMPLES: usize = 8;

impl Ragdoll {
    /// Starts getting up, and returns the root to play the get-up animation at. Drive with that root and that animation
    /// from the next tick on; after `seconds` the character is upright again. To speed a long clip up, play it faster
    /// and give the time that it then takes.
    ///
    /// `first` is the animation's first pose, for the side that [`ready_to_get_up`](Self::ready_to_get_up) names. The root
    /// is put on the ground and turned so that this pose lies where the body does, or as near to that as leaves room to
    /// stand at the root. No joint moves in the world: the shown pose starts as it is and blends into the animation,
    /// which is tilted to lie on a slope or on stairs.
    ///
    /// Returns `None`, and changes nothing, unless it is ready to get up, `first` is of its skeleton and `seconds` is a
    /// number from 0 up.
    pub fn get_up(&mut self, world: &dyn World, first: &Pose, seconds: f32) -> Option<Transform> {
        self.ready_to_get_up().filter(|_| (0.0..=f32::MAX).contains(&seconds))?;
        let mut trial: MappedPose = self.pose.clone();
        if !self.def.0.animate(&mut trial, first).is_ok() {
            return None;
        }
        let lying: SmallVec<[Placement; 32]> =
            trial.placements(Transform::IDENTITY.with_scale(self.root.scale)).collect();
        let at = situation!(self, world, world.time_step());
        let root = GetUp::root(&at, &lying);
        let up = at.slope(root.position);

        self.root = Transform::new(root.position, root.rotation).with_scale(self.root.scale);
        self.show();
        let mut blend = Blend::new(self.pose(), first);
        let speed = self.blend_speed(&mut trial, &mut blend, first);
        let _ = self.def.0.animate(&mut self.pose, blend.at(0.0, first));
        self.get_up = Some(Box::new(GetUp::new(&self.def.0, up, blend, speed, seconds)));
        self.enter(State::GettingUp);
        Some(self.root)
    }

    /// The seconds until a get-up is over. That can be later than was asked for, if the limbs have far to go.
    pub fn get_up_time_left(&self) -> Option<f32> {
        self.get_up.as_ref().filter(|_| self.state == State::GettingUp).map(|get_up| get_up.seconds_left.max(0.0))
    }

    /// Cuts a get-up short: it is upright within `seconds`, or as soon after as the limbs have left the heap. Blend your
    /// animation to whatever comes next in that time. Returns the seconds left; `None`, and changes nothing, if it is
    /// not getting up or `seconds` is not a number from 0 up.
    pub fn shorten_get_up(&mut self, seconds: f32) -> Option<f32> {
        self.get_up.as_mut().filter(|_| seconds >= 0.0)?.end_within(seconds);
        self.get_up_time_left()
    }

    /// The fastest that any body moves in the blend into `first`, if the whole blend took a second at an even rate.
    fn blend_speed(&self, trial: &mut MappedPose, blend: &mut Blend, first: &Pose) -> f32 {
        let mut before: SmallVec<[Vec3; 32]> = self.hurt_shapes().map(|shape| shape.world().center()).collect();
        let mut speed = 0.0f32;
        for sample in 1..=BLEND_SAMPLES {
            let _ = self.def.0.animate(trial, blend.at(sample as f32 / BLEND_SAMPLES as f32, first));
            for ((before, target), body) in before.iter_mut().zip(trial.placements(self.root)).zip(self.def.bodies()) {
                let now = target * body.shape.center();
                speed = speed.max(now.distance(std::mem::replace(before, now)) * BLEND_SAMPLES as f32);
            }
        }
        speed
    }
}
