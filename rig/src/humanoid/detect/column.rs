//! Finds the trunk by position, for rigs whose limbs do not hang from it, such as Rigify's deform bones.

use super::name::Part;
use super::{Pair, Search};
use crate::Role;

/// How far from the line through the pelvis and shoulders a trunk joint may be, in trunk lengths.
const MAX_OFFSET: f32 = 0.3;
/// The span of trunk joints along that line, from the pelvis at 0 and the shoulders at 1.
const SPAN: std::ops::Range<f32> = -0.3..1.8;
/// A joint above this point of the line belongs to the neck.
const NECK_BASE: f32 = 0.97;

impl Search<'_> {
    /// Offers the hips and the head, and gives the joints of the spine and of the neck, from the bottom up.
    pub(super) fn trunk_by_position(&mut self, legs: Pair, arms: Pair) -> (Vec<usize>, Vec<usize>) {
        let tree = &self.tree;
        let (pelvis, back) = (self.middle(legs, 0), self.middle(arms, 0) - self.middle(legs, 0));
        let height = |j: usize| (tree.at[j] - pelvis).dot(back) / back.length_squared();
        let is_central = |&j: &usize| {
            let name = tree.names[j];
            let unmarked = name.side.is_none() && !name.helper;
            let of_trunk = matches!(name.part, None | Some(Part::Hips | Part::Neck | Part::Head));
            let offset = (tree.at[j] - pelvis).reject_from(back).length();
            unmarked && of_trunk && SPAN.contains(&height(j)) && offset < MAX_OFFSET * back.length()
        };
        let mut column: Vec<usize> = tree.all().filter(is_central).collect();
        // Names and skin tell the trunk from the bones of a face or a belt, and from controls.
        let is_named = |j: usize| tree.names[j].trunk || tree.names[j].part.is_some();
        for clue in [&is_named as &dyn Fn(usize) -> bool, &|j| tree.usage[j].skinned] {
            if column.iter().filter(|&&j| clue(j)).count() >= 3 {
                column.retain(|&j| clue(j));
            }
        }
        column.sort_by(|&a, &b| height(a).total_cmp(&height(b)));
        let below_neck = |j: usize| height(j) < NECK_BASE && tree.names[j].part.is_none();
        let hips = self.named(column.clone(), Part::Hips, None).or(column.first().copied());
        let head = self.named(column.clone(), Part::Head, None).or(column.last().copied());
        let between = |&j: &usize| {
            let (hips, head) = (hips.unwrap_or(j), head.unwrap_or(j));
            j != hips && j != head && (height(hips)..height(head)).contains(&height(j))
        };
        let parts = column.iter().copied().filter(between).partition(|&j| below_neck(j));
        self.offer(Role::Hips, hips);
        self.offer(Role::Head, head);
        parts
    }
}
