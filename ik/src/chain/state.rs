//! What a chain remembers between ticks, so that its shape never jumps.

use glam::{Quat, Vec3};
use smallvec::SmallVec;

use super::link::{Link, place};
use crate::math;

/// How quickly a shape relaxes toward the animation's, per second.
const RELAXATION: f32 = 4.0;
/// A joint may move this many times as far as the target did, and this many chain lengths a second more.
const LEVERAGE: f32 = 4.0;
const RESHAPING_SPEED: f32 = 2.0;
/// The most trials for a move that is short enough, and the fraction of the allowed length that each aims at.
const TRIALS: usize = 4;
const MARGIN: f32 = 0.9;

/// The shape of one chain in the last tick. Start from the default, also after a teleport.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ChainState {
    joints: SmallVec<[Correction; 8]>,
    /// The way from the animated tip to the target, in the chain's space.
    offset: Vec3,
}

/// A joint's rotation away from the animation's, in its own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Correction {
    solved: Quat,
    /// It lags while the chain goes from one family of shapes to another.
    shown: Quat,
}

impl ChainState {
    /// Takes animated links to the last tick's solution. Gives how far a joint may move in this tick, in metres.
    pub(super) fn resume(&mut self, links: &mut [Link], goal: Vec3, length: f32, dt: f32) -> f32 {
        let offset = goal - place(links);
        let moved = std::mem::replace(&mut self.offset, offset).distance(offset);
        if self.joints.len() != links.len() {
            self.joints =
                SmallVec::from_elem(Correction { solved: Quat::IDENTITY, shown: Quat::IDENTITY }, links.len());
            return f32::INFINITY;
        }
        let kept = 1.0 - math::ease(RELAXATION, dt);
        for (link, joint) in links.iter_mut().zip(&self.joints) {
            link.set(link.start * math::part(joint.solved, kept));
        }
        LEVERAGE * moved + RESHAPING_SPEED * length * dt
    }

    /// Notes the solution in `links`, and holds them back so that no joint moves by more than `travel` metres.
    pub(super) fn approach(&mut self, links: &mut [Link], travel: f32) {
        for (link, joint) in links.iter().zip(&mut self.joints) {
            joint.solved = link.start.conjugate() * link.rotation;
        }
        // Joints move on arcs, so the fraction of the way that is short enough is found by trial.
        let mut fraction = 1.0;
        for _ in 0..TRIALS {
            let farthest = self.farthest_move(links);
            if farthest <= travel {
                break;
            }
            fraction *= MARGIN * travel / farthest;
            for (link, Correction { solved, shown }) in links.iter_mut().zip(&self.joints) {
                link.set(link.start * *shown * math::part(shown.conjugate() * *solved, fraction));
            }
        }
        for (link, joint) in links.iter().zip(&mut self.joints) {
            joint.shown = (link.start.conjugate() * link.rotation).normalize();
        }
    }

    /// How far any joint of `links` is from where the last tick's shape would have it, in metres.
    fn farthest_move(&self, links: &mut [Link]) -> f32 {
        place(links);
        let (mut position, mut frame, mut farthest) = (Vec3::ZERO, Quat::IDENTITY, 0.0_f32);
        for (link, joint) in links.iter().zip(&self.joints) {
            frame *= link.start * joint.shown;
            position += frame * link.bone;
            farthest = farthest.max(position.distance(link.position + link.frame * link.bone));
        }
        farthest
    }
}
