//! Inertialization: after a jump, the difference in pose and velocity is added to the output and dies away on a cubic.

use glam::Quat;
use sinew_rig::{JointId, Pose, Status, Transform};

use super::{Moment, added, difference};
use crate::state::{Fade, smooth};
use crate::{Graph, GraphState};

/// The seconds over which velocities are measured.
const PROBE: f32 = 1.0 / 240.0;
/// The peak of `x (1 - x)²`, by which a velocity carries the pose away before it returns.
const PEAK: f32 = 4.0 / 27.0;

#[derive(Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Inertia {
    pub fade: Fade,
    /// Whether the jump wiped out what came before it: a clock that showed, or earlier inertia.
    pub hides_past: bool,
    /// As additive poses: the difference at the start, and the furthest that the velocity carries.
    changes: [Pose; 2],
}

impl Clone for Inertia {
    fn clone(&self) -> Self {
        Self { changes: self.changes.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        (self.fade, self.hides_past) = (source.fade, source.hides_past);
        self.changes.clone_from_slice(&source.changes);
    }
}

impl Inertia {
    pub fn new(joints: usize) -> Self {
        Self { fade: Fade::default(), hides_past: false, changes: [Pose::identity(joints), Pose::identity(joints)] }
    }

    /// Each change with its weight `offset` seconds from now, while there is any.
    fn weighted(&self, offset: f64) -> impl Iterator<Item = (&Pose, f32)> {
        let weights = |x: f32| self.changes.iter().zip([1.0 - smooth(x), x * (1.0 - x) * (1.0 - x) / PEAK]);
        self.fade.progress(offset).filter(|&x| x < 1.0).into_iter().flat_map(weights)
    }

    pub fn apply(&self, pose: &mut Pose, offset: f64) {
        for (change, weight) in self.weighted(offset) {
            pose.add(change, weight);
        }
    }

    pub fn apply_to_joint(&self, joint: JointId, local: Transform, offset: f64) -> Transform {
        self.weighted(offset).fold(local, |local, (change, weight)| added(local, change.get(joint), weight))
    }
}

impl Graph {
    /// Makes the character's pose exactly `pose` now, and lets the difference from the graph's own die away over
    /// `seconds`. This hides any jump: out of a ragdoll, or back to the moment of a hit.
    pub fn blend_from(&self, state: &mut GraphState, pose: &Pose, seconds: f32) -> Status {
        if !self.owns(state) || pose.len() != self.skeleton.len() {
            return Status::Mismatch;
        }
        if !(0.0..=Self::MAX_STEP).contains(&seconds) {
            return Status::BadTime;
        }
        for joint in self.skeleton.joints() {
            let own = Moment::new(self, state, 0.0).joint(joint);
            state.inertia.changes[0].set(joint, difference(pose.get(joint), own));
            state.inertia.changes[1].set(joint, Transform::IDENTITY);
        }
        (state.inertia.fade, state.inertia.hides_past) = (Fade::new(seconds), false);
        Status::Ok
    }

    /// Makes a `change` that would jump, and hides the jump over `seconds`, or as long as an earlier one has left.
    pub(crate) fn smooth_over(&self, state: &mut GraphState, seconds: f32, change: impl FnOnce(&mut GraphState)) {
        if seconds == 0.0 {
            return change(state);
        }
        let moments = [0.0, f64::from(PROBE)];
        // Until the change is made, the two poses hold what was shown now and a moment on.
        for joint in self.skeleton.joints() {
            let shown = moments.map(|offset| Moment::new(self, state, offset).shown(joint));
            for (pose, local) in state.inertia.changes.iter_mut().zip(shown) {
                pose.set(joint, local);
            }
        }
        change(state);
        let seconds = seconds.max(state.inertia.fade.duration - state.inertia.fade.elapsed as f32);
        let reach = PEAK * seconds / PROBE;
        for joint in self.skeleton.joints() {
            let [now, soon] = [0, 1].map(|i| {
                let own = Moment::new(self, state, moments[i]).joint(joint);
                difference(state.inertia.changes[i].get(joint), own)
            });
            let drift = difference(soon, now);
            // Twice the vector part is the angle to first order, which keeps tiny turns exact.
            let turn = (drift.rotation.xyz() * 2.0_f32.copysign(drift.rotation.w) * reach).clamp_length_max(1.0);
            let carried = Transform::new(drift.translation * reach, Quat::from_scaled_axis(turn));
            for (pose, local) in state.inertia.changes.iter_mut().zip([now, carried]) {
                if !pose.set(joint, local).is_ok() {
                    pose.set(joint, Transform::IDENTITY);
                }
            }
        }
        (state.inertia.fade, state.inertia.hides_past) = (Fade::new(seconds), false);
    }
}
