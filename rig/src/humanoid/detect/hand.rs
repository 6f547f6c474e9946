//! Finds the fingers of a hand.

use super::name::Part;
use super::tree::{Tree, best};
use crate::Finger;

/// Each finger that the hand has, with its joints from the palm outward. The first three have roles.
pub(super) fn fingers(tree: &Tree, hand: usize) -> Vec<(Finger, Vec<usize>)> {
    let mut below = tree.below(hand);
    below.truncate(256);
    below.retain(|&j| !tree.names[j].helper && tree.names[j].part != Some(Part::Other));
    let named = |finger: Finger| {
        let chain: Vec<usize> =
            below.iter().copied().filter(|&j| tree.names[j].part == Some(Part::Digit(finger))).collect();
        (finger, chain)
    };
    let mut fingers: Vec<_> = Finger::ALL.into_iter().map(named).filter(|(_, chain)| !chain.is_empty()).collect();
    if fingers.iter().all(|&(finger, _)| finger == Finger::Thumb) {
        fingers = by_shape(tree, hand, &below).unwrap_or(fingers);
    }
    // A mitten: one unnamed chain for the fingers beside the index.
    if fingers.iter().all(|&(finger, _)| finger <= Finger::Index) {
        let is_free = |j: usize| fingers.iter().all(|(_, chain)| !tree.is_within(j, chain[0]));
        let mitten = below.iter().copied().find(|&j| tree.names[j].part == Some(Part::AnyDigit) && is_free(j));
        fingers.extend(mitten.map(|top| (Finger::Middle, tree.downward(top).take(4).collect())));
    }
    for (finger, chain) in &mut fingers {
        let long_first = |c: &[usize]| c.len() > 3 && tree.distance(c[0], c[1]) > 1.2 * tree.distance(hand, c[0]);
        if *finger != Finger::Thumb && (tree.names[chain[0]].metacarpal || long_first(chain)) {
            chain.remove(0);
        }
    }
    fingers
}

/// The thumb is the digit that sets out farthest from the others; the rest are in order of distance from it.
fn by_shape(tree: &Tree, hand: usize, below: &[usize]) -> Option<Vec<(Finger, Vec<usize>)>> {
    let joints = |top: usize| {
        let mut chain: Vec<usize> = tree.downward(top).take(7).take_while(|&j| !tree.names[j].helper).collect();
        // Of several palm bones and their pivots, one is left for `fingers` to drop.
        let is_pivot = |c: &[usize]| tree.distance(c[0], c[1]) < 0.01 * tree.reach[c[0]];
        while chain.len() > 4 && (tree.names[chain[1]].metacarpal || is_pivot(&chain)) {
            chain.remove(0);
        }
        chain
    };
    let branches = |joint: usize| tree.children[joint].iter().filter(|&&c| !tree.children[c].is_empty()).count();
    let starts = |&j: &usize| tree.upward(j).nth(1).is_some_and(|parent| parent == hand || branches(parent) > 1);
    let unbranched = |chain: &Vec<usize>| chain.len() >= 2 && chain.iter().all(|&j| branches(j) <= 1);
    let mut chains: Vec<Vec<usize>> = below.iter().copied().filter(starts).map(joints).filter(unbranched).collect();
    if !(2..=5).contains(&chains.len()) {
        return None;
    }
    let way = |chain: &Vec<usize>| (tree.at[chain[1]] - tree.at[hand]).normalize_or_zero();
    let tip = |chain: &Vec<usize>| tree.distance(hand, chain[0]) + tree.reach[chain[0]];
    let (mean, longest) =
        (chains.iter().map(way).sum::<glam::Vec3>().normalize_or_zero(), chains.iter().map(tip).fold(0.0, f32::max));
    let thumb = best(0..chains.len(), |&i| -way(&chains[i]).angle_between(-mean) - tip(&chains[i]) / longest)?;
    let thumb = chains.remove(thumb);
    let from_thumb = |chain: &Vec<usize>| way(chain).distance(way(&thumb));
    chains.sort_by(|a, b| from_thumb(a).total_cmp(&from_thumb(b)));
    Some(Finger::ALL.into_iter().zip(std::iter::once(thumb).chain(chains)).collect())
}
