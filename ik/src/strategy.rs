//! [proptest](https://docs.rs/proptest) strategies, for testing your own limbs and chains on legal poses and reachable
//! targets, and your own code on random chains. [`sinew_rig::strategy`] has vectors, skeletons, poses and clips.
//!
//! A failing case shrinks toward the rest pose, joint by joint. A target is where the tip is in some legal pose, so it
//! can be reached, though an iterative solver does not always find the way.
//!
//! ```
//! use proptest::prelude::*;
//! use sinew_ik::rig::mannequin;
//! use sinew_ik::{Chain, Limit, strategy};
//!
//! // Your own skeleton and chain.
//! let skeleton = mannequin::skeleton();
//! let spine = Chain::new(&skeleton, "spine_01", "head")?.with_limit_all(Limit::cone(0.4, 0.2)?);
//! let head = skeleton.joint("head")?;
//!
//! // From any legal pose, the head gets within a centimetre of anywhere that it can be.
//! let (poses, targets) = (strategy::legal_pose(&skeleton, &spine), strategy::chain_target(&skeleton, &spine));
//! proptest!(ProptestConfig::with_cases(32), |(mut pose in poses, target in targets)| {
//!     prop_assert!(spine.solve(&mut pose, target).is_ok());
//!     prop_assert!(pose.model_transform(&skeleton, head).translation.distance(target) < 0.01);
//! });
//! # Ok::<(), sinew_ik::Error>(())
//! ```

use std::f32::consts::PI;

use glam::Vec3;
use proptest::prelude::*;
use sinew_rig::strategy::{direction, rotation, vector};
use sinew_rig::{JointId, Pose, Skeleton, Transform};

use crate::{Chain, Limit, Link, TwoBone};

const VALID: &str = "every number is in range";

/// Cones, hinges about any axis and free joints, all of which allow the rest rotation. They shrink to [`Limit::FREE`].
pub fn limit() -> impl Strategy<Value = Limit> + Clone {
    (0..5, direction(), vector(1.0)).prop_map(|(kind, axis, shares)| {
        let (first, second) = (shares.x.abs(), shares.y.abs());
        match kind {
            0 => Limit::FREE,
            1 | 2 => Limit::cone(1.5 - 1.4 * first, 1.0 - second).expect(VALID),
            _ => Limit::hinge(axis, second - 1.0, 2.5 - 2.4 * first).expect(VALID),
        }
    })
}

/// A joint's rest transform under the joint before, and its limit.
fn joints(max_bones: usize) -> impl Strategy<Value = Vec<(Transform, Limit)>> + Clone {
    let joint = (limit(), direction(), vector(0.2), rotation(PI))
        .prop_map(|(limit, direction, length, rest)| (Transform::new(direction * (0.25 + length.x), rest), limit));
    prop::collection::vec(joint, 1..=max_bones.clamp(1, Chain::MAX_BONES))
}

/// Chains on plain values, at rest: 1 to `max_bones` links of 5 to 45 cm, each with any rest rotation and a [`limit`].
/// They shrink to one free link. `max_bones` is clamped to 1..=[`Chain::MAX_BONES`].
pub fn links(max_bones: usize) -> impl Strategy<Value = Vec<Link>> + Clone {
    let link =
        |(rest, limit): (Transform, Limit)| Link::new(rest.rotation, rest.translation).limit(rest.rotation, limit);
    joints(max_bones).prop_map(move |joints| joints.into_iter().map(link).collect())
}

/// The same `links` with each joint anywhere within its limit.
pub fn legal_links(links: &[Link]) -> impl Strategy<Value = Vec<Link>> + Clone + use<> {
    let links = links.to_vec();
    prop::collection::vec(vector(1.0), links.len()).prop_map(move |shares| {
        let mut links = links.clone();
        links.iter_mut().zip(shares).for_each(|(link, shares)| link.set_shares(shares));
        links
    })
}

/// Points that the tip of `links` can reach within their limits, in the space in which the first joint is at the origin.
pub fn links_target(links: &[Link]) -> impl Strategy<Value = Vec3> + Clone + use<> {
    legal_links(links)
        .prop_map(|links| links.iter().rev().fold(Vec3::ZERO, |tip, link| link.rotation * (link.bone + tip)))
}

/// As [`links`], on a skeleton whose joints are called `j0`, `j1` and so on. The chain runs its whole length, anchored
/// at the top joint or, now and then, at the bottom one.
pub fn chain(max_bones: usize) -> impl Strategy<Value = (Skeleton, Chain)> + Clone {
    (joints(max_bones), prop::bool::weighted(0.25)).prop_map(|(joints, reversed)| {
        let mut builder = Skeleton::builder();
        let top = builder.joint("j0", None, Transform::IDENTITY);
        let add = |parent: JointId, &(rest, _): &(Transform, Limit)| {
            builder.joint(format!("j{}", parent.index() + 1), Some(parent), rest)
        };
        let bottom = joints.iter().fold(top, add);
        let skeleton = builder.build().expect(VALID);
        let (anchor, tip) = if reversed { (bottom, top) } else { (top, bottom) };
        let mut chain = Chain::new(&skeleton, anchor, tip).expect(VALID);
        for (joint, (_, limit)) in chain.joints().to_vec().into_iter().zip(joints) {
            chain = chain.with_limit(&skeleton, joint, limit).expect(VALID);
        }
        (skeleton, chain)
    })
}

/// The rest pose of `skeleton` with each joint of `chain` anywhere within its limit. The anchor stays where it rests.
pub fn legal_pose(skeleton: &Skeleton, chain: &Chain) -> impl Strategy<Value = Pose> + Clone + use<> {
    let (rest, chain) = (Pose::new(skeleton), chain.clone());
    prop::collection::vec(vector(1.0), chain.joints().len() - 1).prop_map(move |shares| {
        let mut pose = rest.clone();
        chain.set_shares(&mut pose, &shares);
        pose
    })
}

/// Model-space points that the tip of `chain` can reach within its limits, while its anchor is where it rests.
pub fn chain_target(skeleton: &Skeleton, chain: &Chain) -> impl Strategy<Value = Vec3> + Clone + use<> {
    let (poses, skeleton, tip) =
        (legal_pose(skeleton, chain), skeleton.clone(), chain.joints()[chain.joints().len() - 1]);
    poses.prop_map(move |pose| pose.model_affine(&skeleton, tip).translation.into())
}

/// Model-space points that the end of `limb` can reach, while its upper joint is where it rests: in any direction, and
/// from 1% to 99% of the way from fully folded to straight.
pub fn limb_target(skeleton: &Skeleton, limb: &TwoBone) -> impl Strategy<Value = Vec3> + Clone + use<> {
    let [root, mid, tip] = limb.joints().map(|joint| skeleton.rest_model().position(joint));
    let (upper, lower) = (root.distance(mid), mid.distance(tip));
    let distance = move |share: f32| upper.max(lower) + upper.min(lower) * share;
    (direction(), vector(0.98)).prop_map(move |(direction, share)| root + direction * distance(share.x))
}
