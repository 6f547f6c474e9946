//! Finds arms and legs, and their three joints.

use super::name::Part;
use super::tree::{Tree, best};
use crate::{Role, Side};
use glam::Vec3;

/// The most joints along a limb. It bounds the search; a longer chain is a tail or a rope.
const LONGEST: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Arm,
    Leg,
}

/// The upper, lower and end joints of a limb, as far as they were found.
pub(super) type Limb = [Option<usize>; 3];

impl Kind {
    pub fn roles(self) -> [Role; 3] {
        match self {
            Self::Arm => [Role::LeftUpperArm, Role::LeftLowerArm, Role::LeftHand],
            Self::Leg => [Role::LeftUpperLeg, Role::LeftLowerLeg, Role::LeftFoot],
        }
    }

    /// How strongly a name speaks for the upper, lower and end joint.
    fn votes(self, part: Option<Part>) -> [f32; 3] {
        match (self, part) {
            (_, None) => [0.0; 3],
            (Self::Arm, Some(Part::UpperArm)) | (Self::Leg, Some(Part::UpperLeg)) => [3.0, -3.0, -3.0],
            (Self::Arm, Some(Part::LowerArm)) | (Self::Leg, Some(Part::LowerLeg)) => [-3.0, 3.0, -3.0],
            (Self::Arm, Some(Part::Hand)) | (Self::Leg, Some(Part::Foot)) => [-3.0, -3.0, 3.0],
            (Self::Arm, Some(Part::Arm)) | (Self::Leg, Some(Part::Leg)) => [1.0, 1.0, 0.0],
            (Self::Arm, Some(Part::Shoulder)) | (Self::Leg, Some(Part::Hips)) => [0.5, -3.0, -3.0],
            _ => [-3.0; 3],
        }
    }
}

/// The limb whose joints are named for it. Of several, the one in the same skeleton as the joint `kin`, and then the one
/// that is skinned or animated.
pub(super) fn by_name(tree: &Tree, kind: Kind, side: Side, kin: Option<usize>) -> Limb {
    let vote = |j: usize, slot: usize| kind.votes(tree.names[j].part)[slot];
    let own = |joint: usize| {
        let mut path: Vec<usize> = tree.upward(joint).take(LONGEST).collect();
        let top = path.iter().rposition(|&j| tree.names[j].side == Some(side));
        path.truncate(top.map_or(1, |top| top + 1));
        path.reverse();
        path
    };
    let rank = |joint: usize| {
        let shared = kin.and_then(|kin| tree.fork(kin, joint)).map_or(0, |fork| tree.upward(fork).count());
        let bones = own(joint).into_iter().filter(|&j| vote(j, 0) > 0.5 || vote(j, 1) > 0.5);
        8.0 * shared as f32 + tree.use_of(bones)
    };
    let candidates = [0, 1, 2].map(|slot| {
        let says = |&j: &usize| tree.names[j].side == Some(side) && vote(j, slot) > 0.0 && !tree.names[j].helper;
        let mut ranked: Vec<(f32, usize)> = tree.all().filter(says).take(64).map(|j| (rank(j), j)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked
    });
    let named = |slot: usize| candidates[slot].iter().map(|candidate| candidate.1);
    let hangs_from_limb = |&j: &usize| own(j).iter().any(|&above| vote(above, 0) > 0.0 || vote(above, 1) > 0.0);
    let path = match (named(2).find(hangs_from_limb), named(2).next()) {
        (Some(end), _) => own(end),
        // The foot or hand hangs from the root, as an IK rig leaves it.
        (None, Some(end)) if named(1).next().is_some() => {
            let lower = best(named(1), |&j| vote(j, 1) + own(j).len() as f32 * 0.01);
            lower.map(own).into_iter().flatten().chain([end]).collect()
        }
        (None, Some(end)) => own(end),
        (None, None) => match named(0).next() {
            Some(top) => path_from(tree, top),
            None => return [None; 3],
        },
    };
    if path.len() >= 3 {
        return match joints(tree, kind, &path) {
            // The limb ends at the elbow or knee, and its girdle was taken for the upper bone.
            [girdle @ Some(_), Some(upper), Some(lower)]
                if vote(upper, 0) > 0.5
                    && vote(lower, 1) > vote(upper, 1)
                    && !tree.names[lower].helper
                    && girdle.is_some_and(|girdle| vote(girdle, 0) <= vote(upper, 0)) =>
            {
                [Some(upper), Some(lower), None]
            }
            limb => limb,
        };
    }
    let upper = best(named(0), |&j| vote(j, 0));
    [upper, named(1).find(|&j| Some(j) != upper), named(2).next()]
}

/// The longest path down from `top`, which ends where it fans out into fingers or toes.
fn path_from(tree: &Tree, top: usize) -> Vec<usize> {
    let mut path: Vec<usize> = tree.downward(top).take(LONGEST).collect();
    if let Some(fan) = path.iter().skip(2).position(|&j| fans_out(tree, top, j)) {
        path.truncate(fan + 3);
    }
    path
}

/// Whether a joint near the end of the limb from `top` has several chains on it.
fn fans_out(tree: &Tree, top: usize, joint: usize) -> bool {
    tree.reach[joint] < 0.45 * tree.reach[top]
        && tree.children[joint].iter().filter(|&&child| !tree.children[child].is_empty()).count() >= 2
}

/// The three joints of a path that make the likeliest limb: well named, long, and with two bones of like length.
fn joints(tree: &Tree, kind: Kind, path: &[usize]) -> Limb {
    let (count, trunk) = (path.len(), tree.at[tree.upward(path[0]).nth(1).unwrap_or(path[0])]);
    let length: f32 = path.windows(2).map(|pair| tree.distance(pair[0], pair[1])).sum();
    let name = |index: usize, slot: usize| {
        let name = tree.names[path[index]];
        let vote = kind.votes(name.part)[slot];
        // Of a bone that is split in two, the first half has the role.
        let second_half = vote > 1.0 && index > 0 && tree.names[path[index - 1]].part == name.part;
        let fan = slot == 2 && fans_out(tree, path[0], path[index]);
        // A shoulder or a hip is the upper bone only if no later joint is called that.
        let is_upper = |&j: &usize| {
            matches!(tree.names[j].part, Some(Part::Arm | Part::UpperArm | Part::UpperLeg)) && !tree.names[j].helper
        };
        let girdle = matches!(name.part, Some(Part::Shoulder | Part::Hips)) && path[index..].iter().any(is_upper);
        vote - 2.0 * f32::from(name.helper || second_half) - 4.0 * f32::from(girdle) + f32::from(fan)
    };
    let score = |&[i, j, k]: &[usize; 3]| {
        let (upper, lower) = (tree.distance(path[i], path[j]), tree.distance(path[j], path[k]));
        // Joints in between are twist joints: as many in each bone, and in line with it.
        let along: f32 = path[i..=k].windows(2).map(|pair| tree.distance(pair[0], pair[1])).sum();
        let skipped =
            0.25 * (k - i - 2) as f32 + 0.5 * (j - i).abs_diff(k - j) as f32 + 5.0 * (along / (upper + lower) - 1.0);
        let uneven = (crate::math::ln(upper / lower / 1.1).abs() - 0.1).max(0.0);
        // A clavicle, or the bone out to a hip, starts near the middle of the body.
        let inner = (tree.at[path[i]] - trunk).with_y(0.0).length()
            < if kind == Kind::Arm { 0.12 } else { 0.03 } * (upper + lower);
        // And no such bone runs far down.
        let low = kind == Kind::Leg && tree.at[path[0]].y - tree.at[path[i]].y > 0.3 * (upper + lower);
        let shape = 2.0 * ((upper + lower) / length - uneven) - skipped - f32::from(inner) - 2.0 * f32::from(low);
        let shape = if upper > 0.0 && lower > 0.0 { shape } else { f32::NAN };
        shape + name(i, 0) + name(j, 1) + name(k, 2)
    };
    let triples = (0..count).flat_map(|i| (i + 1..count).flat_map(move |j| (j + 1..count).map(move |k| [i, j, k])));
    best(triples.filter(|triple| score(triple).is_finite()), score).map_or([None; 3], |t| t.map(|i| Some(path[i])))
}

/// Two like limbs that hang from one joint, found by shape alone, in no particular order.
///
/// Legs reach lowest. Arms join the trunk well above the `legs`.
pub(super) fn by_shape(tree: &Tree, kind: Kind, legs: Option<[[usize; 3]; 2]>) -> Option<[[usize; 3]; 2]> {
    let mut found = Vec::new();
    for parent in tree.all().filter(|&j| tree.children[j].len() >= 2) {
        let mut tops = tree.children[parent].clone();
        tops.retain(|&j| tree.names[j].part != Some(Part::Other) && tree.reach[j] > 0.0);
        tops.sort_by(|&a, &b| tree.reach[b].total_cmp(&tree.reach[a]));
        let limb = |&top: &usize| {
            let [upper, lower, end] = joints(tree, kind, &path_from(tree, top));
            Some([upper?, lower?, end?])
        };
        let limbs: Vec<[usize; 3]> = tops.iter().take(12).filter_map(limb).collect();
        for (i, &a) in limbs.iter().enumerate() {
            found.extend(limbs[..i].iter().map(|&b| [a, b]));
        }
    }
    let top = tree.at.iter().map(|at| at.y).fold(f32::MIN, f32::max);
    let score = |pair: &[[usize; 3]; 2]| {
        let [a, b] = pair.map(|limb| [0, 1].map(|i| tree.distance(limb[i], limb[i + 1])));
        let (length, mismatch) = (a[0] + a[1], (a[0] - b[0]).abs() + (a[1] - b[1]).abs());
        let middle = |pair: &[[usize; 3]; 2], i: usize| tree.at[pair[0][i]].midpoint(tree.at[pair[1][i]]);
        let apart = tree.at[pair[0][0]] - tree.at[pair[1][0]];
        let alike = mismatch < 0.15 * length && apart.y.abs() < 0.6 * apart.length();
        let worth = match &legs {
            None if middle(pair, 0).y - middle(pair, 2).y < 0.3 * length => 0.0,
            None => top - middle(pair, 2).y + 0.5 * length,
            Some(legs) if pair.iter().flatten().any(|j| legs.as_flattened().contains(j)) => 0.0,
            Some(legs) => {
                let trunk = middle(pair, 0) - middle(legs, 0);
                let upright = trunk.y > 0.7 * trunk.length() && trunk.y > 0.25 * length;
                // Fingers tell arms from wings, and width tells them from hair.
                let fingers = 1.0 + f32::from(fans_out(tree, pair[0][0], pair[0][2]));
                f32::from(upright) * (length + tree.distance(pair[0][2], pair[1][2]) * 0.5) * fingers
            }
        };
        let used = 1.0 + 0.02 * tree.use_of(pair.iter().flatten().copied());
        if alike && worth > 0.0 { worth * used } else { f32::NAN }
    };
    // Where a shin ends in a mere marker, the foot may hang from the root, in the same place.
    let loose = |[upper, lower, end]: [usize; 3]| {
        let elsewhere =
            |&j: &usize| tree.distance(j, end) < 0.01 * tree.distance(lower, end) && !tree.is_within(j, upper);
        [
            upper,
            lower,
            tree.all()
                .find(elsewhere)
                .filter(|_| kind == Kind::Leg && tree.children[end].is_empty())
                .filter(|&j| !tree.children[j].is_empty())
                .unwrap_or(end),
        ]
    };
    best(found, score).map(|pair| pair.map(loose))
}

/// Whether arms that were found by shape are really a clavicle and two bones: they end in a leaf, and their first bone is
/// short and starts near the spine.
pub(super) fn starts_at_clavicle(tree: &Tree, arms: [[usize; 3]; 2]) -> bool {
    let [first, second, end] = arms[0];
    let bone = tree.distance(second, end);
    tree.children[end].is_empty()
        && tree.distance(first, second) < 0.7 * bone
        && tree.distance(first, arms[1][0]) < 0.6 * bone
}

/// The left and right arm of a figure whose arms end at the elbow: the widest mirrored pair of two-joint chains that hang
/// from one joint well above the legs.
pub(super) fn handless_arms(tree: &Tree, legs: [[usize; 3]; 2]) -> Option<[Limb; 2]> {
    let (pelvis, leg) = (tree.at[legs[0][0]].midpoint(tree.at[legs[1][0]]), tree.distance(legs[0][0], legs[0][2]));
    let left = (tree.at[legs[0][0]] - tree.at[legs[1][0]]).normalize_or(Vec3::X);
    let out = |joint: usize| (tree.at[joint] - pelvis).dot(left);
    let chain = |&top: &usize| match tree.children[top][..] {
        [end] if tree.children[end].is_empty() && tree.names[top].part.is_none() => Some([top, end]),
        _ => None,
    };
    let pair = |parent: usize| {
        let chains: Vec<[usize; 2]> = tree.children[parent].iter().take(64).filter_map(chain).collect();
        let [a, b] = [1.0, -1.0].map(|sign| best(chains.iter().copied(), |chain| sign * out(chain[1])));
        let (a, b) = (a?, b?);
        let mirrored = (0..2).all(|i| out(a[i]) > 0.05 * leg && (out(a[i]) + out(b[i])).abs() < 0.05 * leg);
        (mirrored && tree.at[a[0]].y - pelvis.y > 0.25 * leg && tree.distance(a[0], a[1]) > 0.15 * leg)
            .then_some([a, b])
    };
    let arms = best(tree.all().filter_map(pair), |arms| out(arms[0][1]))?;
    Some(arms.map(|[upper, lower]| [Some(upper), Some(lower), None]))
}

/// The way to the figure's left, judged by its toes, then by its knees; failing both it is taken to face +Z.
pub(super) fn leftward(tree: &Tree, legs: [[usize; 3]; 2]) -> Vec3 {
    let across = (tree.at[legs[0][0]] - tree.at[legs[1][0]]).with_y(0.0).normalize_or(Vec3::X);
    let ahead = across.cross(Vec3::Y);
    let toes = |&[_, _, foot]: &[usize; 3]| {
        let tip = tree.downward(foot).last().unwrap_or(foot);
        let end = tree.skeleton.sockets().iter().find(|socket| socket.joint.index() == tip);
        end.map_or(tree.at[tip], |end| tree.skeleton.rest_model().socket(end).translation) - tree.at[foot]
    };
    let knee = |&[hip, knee, foot]: &[usize; 3]| tree.at[knee] - tree.at[hip].midpoint(tree.at[foot]);
    let least = 0.04 * tree.distance(legs[0][0], legs[0][2]);
    let clues = [legs.iter().map(toes).sum::<Vec3>().dot(ahead), legs.iter().map(knee).sum::<Vec3>().dot(ahead)];
    across * clues.into_iter().find(|clue| clue.abs() > least).unwrap_or(ahead.z).signum()
}
