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
        self.curve_values(state, [(curve, default)])[0]
    }

    /// As [`Graph::curve_value`] for several curves, each with its default, in about the time of one.
    pub fn curve_values<const N: usize>(&self, state: &GraphState, curves: [(CurveId, f32); N]) -> [f32; N] {
        if !self.owns(state) {
            return curves.map(|(_, default)| default);
        }
        let own = Moment::new(self, state, 0.0).output(&mut Curves::new(self, curves.map(|(curve, _)| curve.0)));
        std::array::from_fn(|index| {
            let ((CurveId(curve), default), own) = (curves[index], own[index]);
            let value = if curve < self.curves.len() { state.inertia.apply_to_curve(curve, own) } else { own };
            value.sum + if value.share < 1.0 { default * (1.0 - value.share) } else { 0.0 }
        })
    }

    /// A curve as the nodes give it, without inertia.
    pub(super) fn own_curve(&self, state: &GraphState, curve: usize) -> Partial {
        Moment::new(self, state, 0.0).output(&mut Curves::new(self, [curve]))[0]
    }
}

struct Curves<const N: usize> {
    curves: [usize; N],
    stepped: [bool; N],
}

impl<const N: usize> Curves<N> {
    fn new(graph: &Graph, curves: [usize; N]) -> Self {
        Self { curves, stepped: curves.map(|curve| graph.curves.get(curve).is_some_and(|known| known.stepped)) }
    }

    fn weight(&self, index: usize, weight: f32) -> f32 {
        if self.stepped[index] { weight.round() } else { weight }
    }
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

impl<const N: usize> Canvas for Curves<N> {
    type Value = [Partial; N];

    fn fixed(&mut self, _: &Pose) -> Self::Value {
        [Partial::default(); N]
    }

    fn clip(&mut self, clip: &ClipData, time: f32) -> Self::Value {
        let value = |index: usize| Partial { sum: clip.clip.curves()[index].sample(time), share: 1.0 };
        self.curves.map(|curve| clip.curves.get(curve).copied().flatten().map(value).unwrap_or_default())
    }

    fn copy(&mut self, value: Self::Value) -> Self::Value {
        value
    }

    fn mix(&mut self, base: Self::Value, over: Self::Value, weight: f32, mask: Option<&Mask>) -> Self::Value {
        std::array::from_fn(|index| {
            let (over, weight) = (over[index], self.weight(index, weight));
            let kept = 1.0 - if mask.is_some() { weight * over.share } else { weight };
            Partial::default().plus(base[index], kept).plus(over, weight)
        })
    }

    fn add(&mut self, base: Self::Value, add: Self::Value, _: &Pose, weight: f32, _: Option<&Mask>) -> Self::Value {
        std::array::from_fn(|index| base[index].plus(Partial { share: 0.0, ..add[index] }, self.weight(index, weight)))
    }

    fn mirror(&mut self, inner: impl FnOnce(&mut Self) -> Self::Value) -> Self::Value {
        inner(self)
    }

    fn modify(&mut self, value: Self::Value, _: JointId, _: &Transform) -> Self::Value {
        value
    }
}
