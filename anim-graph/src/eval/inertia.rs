//! Inertialization: after a jump, the difference in pose and velocity is added to the output and dies away on a cubic.

use glam::Quat;
use sinew_rig::{JointId, Pose, Status, Transform};

use super::curve::Partial;
use super::{Moment, added, difference};
use crate::state::{Fade, smooth};
use crate::{Graph, GraphState};

/// The seconds over which velocities are measured.
pub(crate) const PROBE: f32 = 1.0 / 240.0;
/// The peak of `x (1 - x)²`, by which a velocity carries the pose away before it returns.
const PEAK: f32 = 4.0 / 27.0;

#[derive(Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Inertia {
    pub fade: Fade,
    /// The difference in each curve at the start.
    curves: Vec<Partial>,
    /// As additive poses: the difference at the start, and the furthest that the velocity carries. They outweigh
    /// all the rest of a state, so one whose graph has no jumps of its own goes without until it meets one.
    changes: Vec<Pose>,
}

impl Clone for Inertia {
    fn clone(&self) -> Self {
        Self { changes: self.changes.clone(), curves: self.curves.clone(), fade: self.fade }
    }

    fn clone_from(&mut self, source: &Self) {
        self.fade = source.fade;
        self.curves.clone_from(&source.curves);
        self.changes.clone_from(&source.changes);
    }
}

impl Inertia {
    pub fn new(graph: &Graph) -> Self {
        let curves = vec![Partial::default(); graph.curves.len()];
        let mut inertia = Self { fade: Fade::default(), curves, changes: Vec::new() };
        if graph.has_jumps() {
            inertia.make_room(graph);
        }
        inertia
    }

    fn make_room(&mut self, graph: &Graph) {
        if self.changes.is_empty() {
            self.changes = vec![Pose::identity(graph.skeleton.len()); 2];
        }
    }

    pub(super) fn apply_to_curve(&self, curve: usize, value: Partial) -> Partial {
        if self.fade.is_over() { value } else { value.plus(self.curves[curve], self.fade.weight(1.0, false, 0.0)) }
    }

    /// Each change with its weight `offset` seconds from now, while there is any.
    fn weighted(&self, offset: f64) -> impl Iterator<Item = (&Pose, f32)> {
        let weights = |x: f32| self.changes.iter().zip([1.0 - smooth(x), x * (1.0 - x) * (1.0 - x) / PEAK]);
        self.fade.progress(offset).filter(|&x| x < 1.0).into_iter().flat_map(weights)
    }

    pub fn apply(&self, pose: &mut Pose, offset: f64) {
        for (change, weight) in self.weighted(offset) {
            let _ = pose.add(change, weight);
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
        self.blend_across(state, pose, seconds, |_| ());
        Status::Ok
    }

    /// Makes a `change`, and then blends from `pose`.
    pub(crate) fn blend_across(
        &self,
        state: &mut GraphState,
        pose: &Pose,
        seconds: f32,
        change: impl FnOnce(&mut GraphState),
    ) {
        state.inertia.make_room(self);
        self.keep_curves(state, change);
        for joint in self.skeleton.joints() {
            let own = Moment::new(self, state, 0.0).joint(joint);
            let _ = state.inertia.changes[0].set(joint, difference(pose.get(joint), own));
            let _ = state.inertia.changes[1].set(joint, Transform::IDENTITY);
        }
        state.inertia.fade = Fade::new(seconds);
    }

    /// Makes a `change`, and notes what each curve then needs to keep its value.
    fn keep_curves(&self, state: &mut GraphState, change: impl FnOnce(&mut GraphState)) {
        let smoothed = || (0..self.curves.len()).filter(|&curve| !self.curves[curve].stepped);
        for curve in smoothed() {
            state.inertia.curves[curve] = state.inertia.apply_to_curve(curve, self.own_curve(state, curve));
        }
        change(state);
        for curve in smoothed() {
            state.inertia.curves[curve] = state.inertia.curves[curve].plus(self.own_curve(state, curve), -1.0);
        }
    }

    /// Makes a `change` that would jump, and hides the jump over `seconds`, or as long as an earlier one has left.
    pub(crate) fn smooth_over(&self, state: &mut GraphState, seconds: f32, change: impl FnOnce(&mut GraphState)) {
        if seconds == 0.0 {
            return change(state);
        }
        state.inertia.make_room(self);
        let moments = [0.0, f64::from(PROBE)];
        // Until the change is made, the two poses hold what was shown now and a moment on.
        for joint in self.skeleton.joints() {
            let shown = moments.map(|offset| Moment::new(self, state, offset).shown(joint));
            for (pose, local) in state.inertia.changes.iter_mut().zip(shown) {
                let _ = pose.set(joint, local);
            }
        }
        self.keep_curves(state, change);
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
                    let _ = pose.set(joint, Transform::IDENTITY);
                }
            }
        }
        state.inertia.fade = Fade::new(seconds);
    }
}
