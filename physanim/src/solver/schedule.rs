//! From islands to jobs: how many substeps each takes, and who shares a batch.

use super::Solver;
use super::grip::End;
use super::group::{Group, Island, Job, Member};
use super::lanes;
use super::tree::Tree;
use crate::host::Host;
use crate::lanes::MOST_LANES;

/// In a substep no link turns by more than this (rad), nothing closes on anything by more than this (m for a person), and
/// no more than this time passes (s for a person). Contacts and limits are planes, which hold for small motions only.
const MOST_TURN: f32 = 0.2;
const MOST_TRAVEL: f32 = 0.05;
const LONGEST: f32 = 1.0 / 55.0;
/// A pinned tree is on its animation while no point strays from it faster than this, m/s.
const ON_COURSE: f32 = 0.1;
/// The counts to choose from. They are few, so that batches fill.
const SUBSTEPS: [u32; 10] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32];
/// Islands of several trees are grouped up to this many trees, so that few lanes stay empty.
const GROUP_TREES: usize = 2 * MOST_LANES;

/// Whether a group of so many `trees` takes an island of `more`, with batches of `width`. Only a large island opens another
/// batch, since small groups share out evenly and need little working memory.
fn has_room(trees: usize, more: usize, width: usize) -> bool {
    let empty: usize = trees.next_multiple_of(width) - trees;
    trees == 0 || more <= empty || (4 * empty > width && 2 * more > width && trees + more <= GROUP_TREES)
}

/// An island before it has a job.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    /// The order in which islands are grouped: by substeps, by whether they are more than one tree, by build,
    /// and by the work that they need.
    order: (u32, bool, u64, [bool; 2], u32),
    leader: usize,
    /// Where it is in the survey's lists, once those are sorted by leader.
    island: Island,
}

impl Solver {
    /// Moves the stepped trees into `count` jobs.
    pub(super) fn schedule(&mut self, host: &dyn Host, count: usize, dt: f32) {
        self.plan(host, dt);
        let (mut plans, mut jobs) = (std::mem::take(&mut self.scratch.plans), std::mem::take(&mut self.scratch.jobs));
        jobs.resize_with(count.max(jobs.len()), Job::default);
        for job in &mut jobs {
            job.set_most_lanes(self.most_lanes);
            job.pairs.reserve(GROUP_TREES);
            (job.dt, job.load) = (dt, 0);
        }
        plans.sort_unstable_by_key(|plan| (std::cmp::Reverse(plan.order), plan.leader));
        let (mut rest, width) = (&plans[..], lanes::width(self.most_lanes));
        while let Some(first) = rest.first() {
            let substeps: u32 = first.order.0;
            let Some(job) = jobs[..count].iter_mut().min_by_key(|job| job.load) else { break };
            let (start, mut trees) = (job.islands.len(), 0);
            while let Some(plan) = rest.first().filter(|plan| plan.order.0 == substeps)
                && has_room(trees, plan.island.members.len(), width)
            {
                trees += plan.island.members.len();
                job.load += plan.island.members.len() * substeps as usize * if plan.order.1 { 4 } else { 1 };
                self.hand_over(&plan.island, job);
                rest = &rest[1..];
            }
            job.load += width / 2 * substeps as usize;
            job.groups.push(Group { islands: start..job.islands.len(), substeps });
        }
        (self.scratch.plans, self.scratch.jobs) = (plans, jobs);
    }

    /// Lists the islands that stay awake.
    fn plan(&mut self, host: &dyn Host, dt: f32) {
        let survey = &mut self.scratch.survey;
        for i in 0..survey.stepped.len() {
            let slot = survey.stepped[i];
            survey.visits[slot].leader = survey.leader(slot);
        }
        let visits = &survey.visits;
        let leader = |slot: usize| visits.get(slot).filter(|visit| visit.is_stepped).map(|visit| visit.leader);
        survey.stepped.sort_unstable_by_key(|slot| (leader(*slot), *slot));
        survey.pairs.retain(|[a, b]| leader(*a) == leader(*b));
        survey.pairs.sort_unstable_by_key(|pair| (leader(pair[0]), *pair));
        survey.ties.sort_unstable_by_key(|tie| (leader(tie.tree), tie.tree, tie.link));
        self.scratch.plans.clear();
        let mut island = Island::default();
        while let Some(leader) = self.scratch.survey.stepped.get(island.members.end).copied() {
            let survey = &self.scratch.survey;
            let is_own = |slot: usize| survey.visits[slot].leader == leader;
            let (members, pairs, ties) = (island.members.end, island.pairs.end, island.ties.end);
            island.members =
                members..members + survey.stepped[members..].iter().take_while(|slot| is_own(**slot)).count();
            island.pairs = pairs..pairs + survey.pairs[pairs..].iter().take_while(|pair| is_own(pair[0])).count();
            island.ties = ties..ties + survey.ties[ties..].iter().take_while(|tie| is_own(tie.tree)).count();
            if !self.falls_asleep(&island, host) {
                self.scratch.plans.push(self.plan_island(island.clone(), leader, dt));
            }
        }
    }

    fn plan_island(&self, mut island: Island, leader: usize, dt: f32) -> Plan {
        let survey = &self.scratch.survey;
        let slots = &survey.stepped[island.members.clone()];
        let (mut spin, mut first) = (0.0f32, None::<&Tree>);
        (island.speed, island.size) = (survey.visits[leader].speed, f32::MAX);
        for (slot, tree) in slots.iter().filter_map(|slot| Some((*slot, self.user_tree(*slot)?))) {
            let inner = if tree.collides_with_itself && tree.layers.1 != 0 { tree.speeds.stray } else { 0.0 };
            island.speed = island.speed.max(survey.visits[slot].impact).max(inner);
            (spin, island.size, first) =
                (spin.max(tree.speeds.spin), island.size.min(tree.whole.size), first.or(Some(tree)));
        }
        // A tree that is on its animation follows it exactly in a step of any length.
        let is_led = slots.len() == 1 && first.is_some_and(|tree| tree.is_carried && tree.speeds.stray < ON_COURSE);
        let by_time = if is_led { 0.0 } else { 1.0 / (LONGEST * (2.0 * island.size).sqrt().min(1.0)) };
        let wanted = (spin / MOST_TURN).max(island.speed / (MOST_TRAVEL * island.size)).max(by_time) * dt;
        let substeps =
            SUBSTEPS.into_iter().find(|count| *count as f32 >= wanted).unwrap_or(SUBSTEPS[SUBSTEPS.len() - 1]);
        let (build, needs, passes) =
            first.map_or((0, [false; 2], 0), |tree| (tree.build, [tree.is_pinned, tree.has_servos], tree.passes));
        Plan { order: (substeps, slots.len() > 1, build, needs, passes), leader, island }
    }

    fn hand_over(&mut self, from: &Island, job: &mut Job) {
        let (members, pairs, ties) = (job.members.len(), job.pairs.len(), job.ties.len());
        for i in from.members.clone() {
            let slot = self.scratch.survey.stepped[i];
            let (id, taken) = (self.id(slot), &mut self.slots[slot]);
            self.scratch.survey.visits[slot].member = job.members.len();
            job.members.extend(taken.tree.take().map(|tree| Member {
                id,
                tree,
                prop: taken.prop.take(),
                batch: 0,
                lane: 0,
            }));
        }
        let survey = &self.scratch.survey;
        let member = |slot: usize| survey.visits[slot].member;
        for neighbor in job.members[members..].iter_mut().flat_map(|own| &mut own.tree.surroundings.neighbors) {
            neighbor.prop = if neighbor.is_loose { member(neighbor.prop) } else { 0 };
        }
        job.pairs.extend(survey.pairs[from.pairs.clone()].iter().map(|pair| pair.map(member)));
        job.ties.extend_from_slice(&survey.ties[from.ties.clone()]);
        for tie in &mut job.ties[ties..] {
            tie.tree = member(tie.tree);
            if let End::Link { tree, .. } = &mut tie.end {
                *tree = member(*tree);
            }
        }
        let (members, pairs, ties) = (members..job.members.len(), pairs..job.pairs.len(), ties..job.ties.len());
        job.islands.push(Island { members, pairs, ties, ..from.clone() });
    }
}
