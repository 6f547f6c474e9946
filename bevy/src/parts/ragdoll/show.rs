//! A ragdoll's part in a frame.

use super::{Animated, Ragdoll, Simulated};
use crate::hierarchy::Hierarchy;
use crate::rig::History;
use crate::{Posture, Rig};
use bevy::prelude::*;
use sinew_rig::Placement;

/// Seconds in which what is shown passes between this frame's animation and the bodies alone.
const FADE: f32 = 0.25;

pub(crate) fn show_ragdolls(
    new: Query<(Entity, &Animated), (With<Ragdoll>, Without<Simulated>)>,
    mut ragdolls: Query<(Entity, &Rig, &Ragdoll, &mut Animated, &mut Simulated, &Posture)>,
    time: Res<Time>,
    fixed: Res<Time<Fixed>>,
    mut hierarchy: Hierarchy,
    mut commands: Commands,
) {
    for (entity, Animated { posed, .. }) in new.iter().filter(|(_, own)| own.posed.root.is_valid()) {
        let frames: History = History::new(posed.root, &posed.pose);
        let simulated = Simulated {
            targets: frames.clone(),
            results: frames.clone(),
            target: posed.clone(),
            scratch: posed.pose.clone(),
            frames,
            lead: Placement::IDENTITY,
            live_weight: 1.0,
            placed: None,
            request: None,
            get_up: None,
            mass: None,
        };
        commands.entity(entity).try_insert((simulated, Posture::Upright));
    }
    let (fraction, fade) = (fixed.overstep_fraction(), time.delta_secs() / FADE);
    ragdolls.par_iter_mut().for_each(|(_, _, _, mut animated, mut simulated, &posture)| {
        simulated.mix_into(&mut animated, posture, fraction, fade);
    });
    for (entity, rig, settings, animated, mut simulated, posture) in &mut ragdolls {
        let follows: bool = settings.moves_entity && matches!(posture, Posture::Down | Posture::GettingUp);
        let was_moved: bool = simulated.jump(hierarchy.placement(rig.scene)).is_some();
        if follows && !was_moved {
            hierarchy.move_to(entity, rig.scene, animated.posed.root);
            simulated.placed = Some(animated.posed.root);
        } else if !follows {
            simulated.placed = None;
        }
    }
}

impl Simulated {
    /// Notes this frame's animation, and replaces it with what is to be shown.
    fn mix_into(&mut self, animated: &mut Animated, posture: Posture, fraction: f32, fade: f32) {
        let posed = &mut animated.posed;
        if !posed.root.is_valid() {
            posed.root = self.frames.latest.root;
        }
        self.frames.push(posed.root, &posed.pose);
        self.request = self.request.map(|(seconds, _)| (seconds, true));
        let (root, is_upright) = (self.results.root_at(fraction), posture == Posture::Upright);
        self.live_weight = (self.live_weight + if is_upright { fade } else { -fade }).clamp(0.0, 1.0);
        if is_upright {
            self.lead = root.inverse() * posed.root;
        }
        let (physical, offset) = (&mut self.scratch, &mut self.target.pose);
        self.targets.pose_at(fraction, physical);
        self.results.pose_at(fraction, offset);
        let _ = offset.subtract(physical);
        let _ = posed.pose.add(offset, 1.0);
        if self.live_weight < 1.0 {
            self.results.pose_at(fraction, physical);
            let _ = posed.pose.mix(physical, 1.0 - self.live_weight);
            posed.root = root * Placement::IDENTITY.lerp(self.lead, self.live_weight);
        }
        animated.is_changed = true;
    }
}
