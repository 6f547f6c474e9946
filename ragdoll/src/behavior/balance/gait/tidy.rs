//! Steps that put the feet back where the animation has them.

use super::{Gait, Swing, Walker};
use crate::behavior::balance::feet::{Foot, Surface};
use crate::behavior::balance::polygon::level;
use crate::behavior::balance::standing::tilt_through;
use crate::behavior::flat;
use crate::glam::Vec3;

/// A foot that is this far from its place in the animation (as a fraction of the leg and half the stance), or turned by
/// this (rad), is put back there.
const UNTIDY: f32 = 0.11;
const UNTIDY_TURN: f32 = 0.6;
/// Such a step starts once the capture point is this near the other feet, in sizes, and is this slow, 0 to 1.
const WEIGHT_SHIFTED: f32 = 0.034;
const TIDY_SLOWNESS: f32 = 0.9;
/// A foot that slides this fast (m/s), beyond so many times the other's speed, is lifted at once if the capture point is
/// this near the other, in sizes.
const DRAGGING: f32 = 0.5;
const DRAGGING_RATIO: f32 = 3.0;
const DRAGGING_REACH: f32 = 0.12;
/// It gives up tidying after so many steps, as on rubble it must, or if its weight will not shift in this time, s.
const MOST_TIDY_STEPS: u32 = 3;
const LONGEST_SHIFT: f32 = 1.0;
/// A step to save itself that comes within this time of a tidying one is the fault of that, and earns no more of them, s.
const TIDY_AFTERMATH: f32 = 1.2;
/// A creature leaves its feet where they are on ground that tilts by more than this, rad.
const TIDY_TILT: f32 = 0.3;
/// A foothold that is further than this from the plane under the other foot is on another stair, in lengths of the leg.
const SAME_STAIR: f32 = 0.06;

impl Gait {
    /// Shifts the weight off a foot that is out of place, and then lifts it.
    pub(super) fn start_tidying(&mut self, walker: &Walker<'_>, may_tidy: bool) -> Option<Swing> {
        let (now, size) = (walker.now, walker.at.def.anatomy.size);
        let is_planted =
            now.feet.iter().all(|foot| foot.touches()) || self.last_group.is_some() || self.tidying.is_some();
        if !(may_tidy && is_planted && self.tidy_steps < MOST_TIDY_STEPS && walker.is_untidy()) {
            (self.tidying, self.last_group) = (None, None);
            return None;
        }
        let away = |group: usize| now.support(Some(group)).distance(now.capture);
        let turned = |group: usize| walker.turn(group) > UNTIDY_TURN;
        let farther = usize::from(if turned(0) == turned(1) { away(1) > away(0) } else { turned(1) });
        let group = self.tidying.unwrap_or(farther);
        let Some(home) = walker.tidy_place(group).filter(|_| self.shifting < LONGEST_SHIFT) else {
            (self.tidying, self.last_group, self.tidy_steps) = (None, None, MOST_TIDY_STEPS);
            return None;
        };
        self.tidying = Some(group);
        // It may tip toward where the foot is going, which will catch it, and no other way.
        let inward = (level(now.middle(1 - group)) - level(home)).normalize_or_zero() * WEIGHT_SHIFTED * size;
        if [now.capture, now.capture + inward].iter().all(|point| now.support(Some(1 - group)).distance(*point) > 0.0) {
            return None;
        }
        (self.tidying, self.tidy_steps, self.aftermath) = (None, self.tidy_steps + 1, TIDY_AFTERMATH);
        Some(walker.tidy_step(group, home))
    }

    /// Has it tidy its stance again, if it had given up.
    pub fn retry_tidying(&mut self) {
        self.tidy_steps = 0;
    }
}

impl Walker<'_> {
    /// Where the middle of a group belongs, beside the other as that stands.
    pub(super) fn home(&self, group: usize) -> Vec3 {
        let home = |group: usize| self.now.mean(group, |leg| self.animated.homes[leg]);
        self.now.middle(1 - group) + home(group) - home(1 - group)
    }

    /// Where a group can be put to tidy the stance: at home, or where a stair is too short for that, level with the other
    /// foot. `None` if neither is on that foot's stair, or it is there already.
    fn tidy_place(&self, group: usize) -> Option<Vec3> {
        let (now, home) = (self.now, self.home(group));
        if !now.stance.is_biped() {
            return (tilt_through(now.feet.iter().map(Foot::place)).length() < TIDY_TILT).then_some(home);
        }
        let (other, leg, heading) = (&now.feet[1 - group], &now.stance.legs[group], self.animated.headings[group]);
        let beside = other.place() + (home - other.place()).project_onto_normalized(now.heading * Vec3::X);
        let is_on_stair = |hold: &Surface| {
            other.ground.is_some_and(|own| own.height_of(hold.point).abs() < SAME_STAIR * self.planner.leg)
        };
        let hold =
            [home, beside].into_iter().filter_map(|place| self.at.foothold(leg, place, heading)).find(is_on_stair)?;
        let is_there = hold.point.distance(now.feet[group].place()) < UNTIDY * self.planner.leg;
        (!is_there || self.turn(group) > UNTIDY_TURN).then_some(hold.point)
    }

    /// The furthest that a foot of a group is turned from its animation, rad.
    fn turn(&self, group: usize) -> f32 {
        let turn = |leg: usize| self.now.feet[leg].heading().angle_between(self.animated.headings[leg]);
        if self.now.stance.is_biped() { self.now.legs(group).map(turn).sum() } else { 0.0 }
    }

    fn is_untidy(&self) -> bool {
        let (feet, homes) = (&self.now.feet, &self.animated.homes);
        let astray = |leg: usize| flat(feet[leg].center - homes[leg] - (feet[0].center - homes[0])).length();
        (1..feet.len()).any(|leg| astray(leg) > UNTIDY * (self.planner.leg + 0.5 * homes[leg].distance(homes[0])))
            || self.turn(0).max(self.turn(1)) > UNTIDY_TURN
    }

    /// A biped's foot that bears no weight, and is being pulled along the ground while the other stays.
    pub(super) fn dragged(&self) -> Option<usize> {
        let (at, now) = (self.at, self.now);
        let slip =
            |leg: usize| flat(at.velocity_over_ground(now.stance.legs[leg].foot, now.feet[leg].pivot())).length();
        let is_dragged = |leg: &usize| {
            now.feet[*leg].touches()
                && slip(*leg) > DRAGGING * at.def.anatomy.pace + DRAGGING_RATIO * slip(1 - leg)
                && now.feet[1 - leg].touches()
                && now.support(Some(1 - leg)).distance(now.capture) < DRAGGING_REACH * at.def.anatomy.size
        };
        (0..2).filter(|_| now.stance.is_biped()).find(is_dragged)
    }

    pub(super) fn tidy_step(&self, group: usize, place: Vec3) -> Swing {
        let start = self.start(group, self.now.middle(group), 0.0);
        let plan = self.planner.step(&self.pendulum, start, self.planner.duration(TIDY_SLOWNESS));
        Swing { goal: place.with_y(self.view.origin.y), ..self.lift(plan, true) }
    }
}
