//! Curves, blended as their clips are.

use sinew_rig::{JointId, Mask, Pose, Transform};

use super::{Canvas, Moment};
use crate::tree::ClipData;
use crate::{CurveId, Graph, GraphState};

impl Graph {
    /// A curve's value now, blended as its clips are. A clip without the curve counts as `default`, but lets the value
    /// from below through if it covers only part of the body. An additive layer adds its value.
    ///
    /// A stepped curve, such as the frame of a face, is not blended: it is that of the heavier side.
    pub fn curve_value(&self, state: &GraphState, curve: CurveId, default: f32) -> f32 {
        if curve.0 >= self.curves.len() || !self.owns(state) {
            return default;
        }
        let value = state.inertia.apply_to_curve(curve.0, self.own_curve(state, curve.0));
        value.sum + if value.share < 1.0 { default * (1.0 - value.share) } else { 0.0 }
    }

    /// A curve as the nodes give it, without inertia.
    pub(super) fn own_curve(&self, state: &GraphState, curve: usize) -> Partial {
        Moment::new(self, state, 0.0).output(&mut OneCurve { curve, stepped: self.curves[curve].stepped })
    }
}

struct OneCurve {
    curve: usize,
    stepped: bool,
}

/// The weighted sum over the clips that have the curve, and their share of the weight.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Partial {
    sum: f32,
    share: f32,
}

impl Partial {
    pub fn plus(self, other: Self, weight: f32) -> Self {
        Self { sum: self.sum + other.sum * weight, share: self.share + other.share * weight }
    }
}

impl Canvas for OneCurve {
    type Value = Partial;

    fn fixed(&mut self, _: &Pose) -> Partial {
        Partial::default()
    }

    fn clip(&mut self, clip: &ClipData, time: f32) -> Partial {
        let value = |index: usize| Partial { sum: clip.clip.curves()[index].sample(time), share: 1.0 };
        clip.curves[self.curve].map(value).unwrap_or_default()
    }

    fn copy(&mut self, value: Partial) -> Partial {
        value
    }

    fn mix(&mut self, base: Partial, over: Partial, weight: f32, mask: Option<&Mask>) -> Partial {
        let weight = if self.stepped { weight.round() } else { weight };
        let kept = 1.0 - if mask.is_some() { weight * over.share } else { weight };
        Partial { sum: base.sum * kept + over.sum * weight, share: base.share * kept + over.share * weight }
    }

    fn add(&mut self, base: Partial, add: Partial, _: &Pose, weight: f32, _: Option<&Mask>) -> Partial {
        Partial { sum: base.sum + add.sum * if self.stepped { weight.round() } else { weight }, ..base }
    }

    fn mirror(&mut self, inner: impl FnOnce(&mut Self) -> Partial) -> Partial {
        inner(self)
    }

    fn modify(&mut self, value: Partial, _: JointId, _: &Transform) -> Partial {
        value
    }
}
