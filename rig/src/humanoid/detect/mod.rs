//! Finds the roles of a skeleton's joints from names, hierarchy and geometry together.
//!
//! The limbs come first: by name where names help, otherwise as pairs of like chains. The trunk is what joins them.

mod column;
mod hand;
mod limb;
mod name;
mod tree;

use crate::{Error, JointId, Role, Side, Skeleton};
use glam::Vec3;
use limb::{Kind, Limb};
use name::Part;
use tree::{Tree, best};

pub(super) use tree::{Usage, usage};

type Pair = [[usize; 3]; 2];

/// The roles that could be found, given some that are `known`. An animal on all fours is refused.
pub(super) fn roles(
    skeleton: &Skeleton,
    usage: &[Usage],
    known: &[(Role, JointId)],
) -> Result<Vec<(Role, JointId)>, Error> {
    let mut search =
        Search { tree: Tree::new(skeleton, usage), found: known.iter().map(|&(r, j)| (r, j.index())).collect() };
    let legs = search.limbs(Kind::Leg, None);
    let arms = search.limbs(Kind::Arm, legs);
    if let Some((legs, arms)) = legs.zip(arms) {
        if known.is_empty() && search.is_animal(legs, arms) {
            return Err(Error::invalid("not a humanoid", "its trunk lies level above its legs, as an animal's does"));
        }
        search.trunk(legs, arms);
        search.extremities(legs, arms);
    } else {
        search.trunk_by_name();
    }
    Ok(search.found.into_iter().map(|(role, joint)| (role, JointId::new(joint))).collect())
}

struct Search<'a> {
    tree: Tree<'a>,
    found: Vec<(Role, usize)>,
}

impl Search<'_> {
    fn get(&self, role: Role) -> Option<usize> {
        self.found.iter().find(|found| found.0 == role).map(|found| found.1)
    }

    /// Gives a role to a joint unless either is taken, and returns the role's joint.
    fn offer(&mut self, role: Role, joint: Option<usize>) -> Option<usize> {
        let free = joint.filter(|&joint| self.found.iter().all(|found| found.0 != role && found.1 != joint));
        self.found.extend(free.map(|joint| (role, joint)));
        self.get(role)
    }

    fn named(&self, among: impl IntoIterator<Item = usize>, part: Part, side: Option<Side>) -> Option<usize> {
        among.into_iter().find(|&j| self.tree.names[j].is(part, side))
    }

    fn middle(&self, pair: Pair, index: usize) -> Vec3 {
        self.tree.at[pair[0][index]].midpoint(self.tree.at[pair[1][index]])
    }

    /// The left and right limbs of a kind, if both are whole.
    fn limbs(&mut self, kind: Kind, legs: Option<Pair>) -> Option<Pair> {
        let tree = &self.tree;
        let kin = self.found.first().map(|found| found.1);
        let left = limb::by_name(tree, kind, Side::Left, kin);
        let mut limbs: [Limb; 2] = [left, limb::by_name(tree, kind, Side::Right, kin.or(left[0]))];
        let unnamed = limbs.iter().any(|limb| limb[..2].contains(&None));
        let by_shape = unnamed && (kind == Kind::Leg || legs.is_some());
        if let Some(mut pair) = by_shape.then(|| limb::by_shape(tree, kind, legs)).flatten() {
            let left =
                legs.map_or_else(|| limb::leftward(tree, pair), |legs| tree.at[legs[0][0]] - tree.at[legs[1][0]]);
            let first = match pair.map(|limb| tree.names[limb[0]].side) {
                [Some(first), Some(second)] if first != second => first == Side::Left,
                _ => (tree.at[pair[0][0]] - tree.at[pair[1][0]]).dot(left) > 0.0,
            };
            pair.rotate_left(usize::from(!first));
            limbs = pair.map(|limb| limb.map(Some));
            if kind == Kind::Arm && limb::starts_at_clavicle(tree, pair) {
                limbs = pair.map(|[_, upper, lower]| [Some(upper), Some(lower), None]);
            }
        } else if let Some(legs) = legs.filter(|_| unnamed) {
            limbs = limb::handless_arms(tree, legs).unwrap_or(limbs);
        }
        let [left, right] = Side::BOTH.map(|side| {
            let [upper, lower, end] = [0, 1, 2].map(|i| self.offer(kind.roles()[i].on(side), limbs[side as usize][i]));
            Some([upper?, lower?, end?])
        });
        Some([left?, right?])
    }

    fn is_animal(&self, legs: Pair, arms: Pair) -> bool {
        let (leg, trunk) = (self.middle(legs, 0) - self.middle(legs, 2), self.middle(arms, 0) - self.middle(legs, 0));
        let (stands, rise) = (leg.y > 0.7 * leg.length(), trunk.y / trunk.length());
        let forefeet = self.middle(arms, 2).y - self.middle(legs, 2).y < 0.25 * leg.y;
        stands && (rise < 0.4 || (forefeet && rise < 0.7))
    }

    fn trunk(&mut self, legs: Pair, arms: Pair) {
        let tree = &self.tree;
        let (pelvis, chest) = (tree.fork(legs[0][0], legs[1][0]), tree.fork(arms[0][0], arms[1][0]));
        // The arms meet in the trunk, unless they hang from a control or from a root on the ground.
        let reach = self.middle(arms, 0).distance(self.middle(legs, 0)) + tree.distance(legs[0][0], legs[0][1]);
        let chest = chest.filter(|&j| !tree.names[j].helper && tree.at[j].distance(self.middle(arms, 0)) < reach);
        let (spine, neck) = match pelvis.zip(chest) {
            Some((pelvis, chest)) => self.trunk_by_hierarchy(pelvis, chest, legs, arms),
            None => self.trunk_by_position(legs, arms),
        };
        if let Some((&last, lower)) = spine.split_last() {
            self.offer(Role::Spine, Some(spine[0]));
            self.offer(Role::Chest, Some(if lower.len() > 1 { spine[lower.len() / 2] } else { last }));
            self.offer(Role::UpperChest, Some(last));
            self.offer(Role::Neck, self.named(neck.clone(), Part::Neck, None).or(neck.first().copied()));
        }
        for side in Side::BOTH {
            let mut above =
                chest.map_or(self.tree.all().collect(), |j| self.tree.path(Some(j), arms[side as usize][0]));
            above.retain(|&j| !self.tree.names[j].helper);
            let named =
                [Part::Clavicle, Part::Shoulder].into_iter().find_map(|p| self.named(above.clone(), p, Some(side)));
            self.offer(Role::LeftShoulder.on(side), named.or(chest.and(above.first().copied())));
        }
    }

    /// Offers the hips and the head, and gives the joints of the spine and of the neck, from the bottom up. The legs meet
    /// at `pelvis` and the arms at `chest`.
    fn trunk_by_hierarchy(&mut self, pelvis: usize, chest: usize, legs: Pair, arms: Pair) -> (Vec<usize>, Vec<usize>) {
        let tree = &self.tree;
        let (centre, leg) = (self.middle(legs, 0), tree.distance(legs[0][0], legs[0][1]) * 2.0);
        let near = |&j: &usize| tree.at[j].distance(centre) < 0.6 * leg;
        // Thighs may hang from the spine, and legs and spine may each hang from a root on the ground.
        let fork = tree.fork(pelvis, chest);
        let hips = fork.and_then(|fork| self.named(tree.upward(fork).take(3), Part::Hips, None).filter(near));
        let hips = hips.or(fork.into_iter().chain([pelvis]).chain(tree.path(fork, chest)).find(near)).or(fork);
        // Where the trunk is one bone, the hips may hang from it.
        let hips = self.offer(Role::Hips, if hips == Some(chest) && near(&pelvis) { Some(pelvis) } else { hips });

        let tree = &self.tree;
        let top = hips.and_then(|hips| tree.fork(hips, chest));
        let mut spine = tree.path(top, chest);
        spine.retain(|&j| !tree.names[j].helper && tree.names[j].part != Some(Part::Neck));
        if top == Some(chest) && hips != top {
            spine.push(chest);
        }
        let back = self.middle(arms, 0) - centre;
        let head = self.named(tree.below(chest), Part::Head, None).or_else(|| self.head_by_shape(chest, arms, back));
        let head = self.offer(Role::Head, head.or(self.named(self.tree.all(), Part::Head, None)));
        let ends = spine.last().copied().zip(head).filter(|&(last, head)| self.tree.is_within(head, last));
        (spine, ends.map_or(vec![], |(last, head)| self.tree.path(Some(last), head)))
    }

    /// For a figure that lacks a limb, so that the error lists only what is really missing.
    fn trunk_by_name(&mut self) {
        self.offer(Role::Hips, self.named(self.tree.all(), Part::Hips, None));
        if let Some(head) = self.offer(Role::Head, self.named(self.tree.all(), Part::Head, None)) {
            self.offer(Role::Spine, self.tree.path(self.get(Role::Hips), head).first().copied());
        }
    }

    /// The head is on the branch that rises from the chest between the arms: where that forks, or at its end.
    fn head_by_shape(&self, chest: usize, arms: Pair, back: Vec3) -> Option<usize> {
        let (tree, up) = (&self.tree, back.normalize_or(Vec3::Y));
        let rise = |from: usize, &j: &usize| {
            let offset = tree.at[tree.downward(j).take(2).last().unwrap_or(j)] - tree.at[from];
            offset.dot(up) - 0.5 * offset.reject_from_normalized(up).length()
        };
        let free =
            |&j: &usize| tree.names[j].part != Some(Part::Other) && !arms.iter().any(|arm| tree.is_within(arm[0], j));
        let neck = best(tree.children[chest].iter().copied().filter(free).take(64), |j| rise(chest, j))?;
        let chain: Vec<usize> =
            tree.downward(neck).take_while(|&j| j == neck || !tree.names[j].helper).take(6).collect();
        if let Some(&fork) = chain.iter().find(|&&j| tree.children[j].len() > 1) {
            return Some(fork);
        }
        // A bone that is too long for a neck runs to the top of the skull.
        let bone = |i: usize| tree.distance(chain[i], chain[i + 1]) / back.length();
        let skull = (0..chain.len() - 1).find(|&i| bone(i) > if i == 0 { 0.33 } else { (1.3 * bone(i - 1)).max(0.25) });
        Some(chain[skull.unwrap_or(chain.len() - 1)])
    }

    fn extremities(&mut self, legs: Pair, arms: Pair) {
        let face = self.get(Role::Head).map_or(vec![], |head| self.tree.below(head));
        self.offer(Role::Jaw, self.named(face.clone(), Part::Jaw, None));
        for side in Side::BOTH {
            self.offer(Role::LeftEye.on(side), self.named(face.clone(), Part::Eye, Some(side)));
            self.offer(Role::LeftToes.on(side), self.toes(legs[side as usize][2], side));
            for (finger, chain) in hand::fingers(&self.tree, arms[side as usize][2]) {
                for (role, joint) in finger.roles(side).into_iter().zip(chain) {
                    self.offer(role, Some(joint));
                }
            }
        }
    }

    /// The one joint for all the toes of a foot. Separate toes have no role.
    fn toes(&self, foot: usize, side: Side) -> Option<usize> {
        let tree = &self.tree;
        let children = tree.children[foot].iter().copied().filter(|&j| !tree.names[j].helper);
        let farthest = || best(children.clone(), |&j| tree.distance(foot, j) + tree.reach[j]);
        self.named(tree.below(foot), Part::Toes, Some(side)).or_else(farthest).filter(|_| children.clone().count() < 4)
    }
}
