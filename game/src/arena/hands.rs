//! What a dummy's hands do: the right aims and fires the gravity gun, and the left grabs and shoves.

use super::{Arena, ArenaInput, angle_off};
use crate::TICK;
use crate::sim::Game;
use sinew_combat::PowerUp;
use sinew_fighter::{BodyPart, Cause, Fighter, FighterId, Harm, Kind, State};
use sinew_ik::{Target, TwoBone};
use sinew_rig::glam::{FloatExt, Mat3, Quat, Vec3};
use sinew_rig::{Pose, Side};

/// How far the gun lifts from, and how far a hand reaches from the chest, in metres.
pub(super) const GUN_RANGE: f32 = 7.0;
pub(super) const ARM_RANGE: f32 = 1.25;
/// Seconds that a shove takes, and the longest that a grab holds.
const SHOVE: f32 = 0.7;
const LONGEST_GRAB: f32 = 3.0;
/// The speed of the hand in a shove, and as it takes hold, in m/s.
const SHOVE_SPEED: f32 = 3.6;
const TOUCH_SPEED: f32 = 0.5;
/// A victim who is dragged stumbles after at this many m/s.
const DRAG_SPEED: f32 = 1.8;

#[derive(Clone, Debug, Default)]
pub(super) struct Hands {
    pub input: ArenaInput,
    /// The prop in the gun's beam.
    pub lifted: Option<usize>,
    /// The dummy in the left hand, and for how many seconds.
    pub holding: Option<(FighterId, f32)>,
    /// Seconds until the left hand is ready again.
    busy_for: f32,
    /// How far each arm is raised, from 0 to 1.
    raised: [f32; 2],
    /// The fastest that it has sunk in this fall, in m/s, and how far, in metres.
    pub fall: (f32, f32),
}

/// The index of a part's body in a dummy's ragdoll.
fn body_of(fighter: &Fighter, part: BodyPart) -> usize {
    fighter.kind().ragdoll().body(part).unwrap_or(0)
}

impl Arena {
    pub(super) fn use_hands(&mut self) {
        for index in 0..self.hands.len() {
            let fighter: &Fighter = self.game.fighter(index);
            let able: bool = fighter.rules().phase().is_free() && fighter.state() == State::Upright;
            let (id, kind, standing) = (fighter.id(), fighter.kind().clone(), fighter.is_on_feet());
            let ahead: Vec3 = fighter.root().rotation * Vec3::Z;
            let aim = self.hands[index].input.aim.map_or(ahead, |aim| (aim - fighter.chest()).normalize_or(ahead));
            // An arm cannot follow a crosshair that is behind its back.
            let aim: Vec3 = ahead.rotate_towards(aim, 1.1);
            self.work_gun(index, aim, able);
            self.work_free_hand(index, able);

            let hands: &mut Hands = &mut self.hands[index];
            let reaching: bool = hands.holding.is_some() || hands.busy_for > SHOVE - 0.2 || hands.input.grab;
            hands.raised[0] = hands.raised[0].lerp(f32::from(standing && reaching), 0.3);
            hands.raised[1] = hands.raised[1].lerp(f32::from(standing), 0.12);
            let _ = self.game.fight.adjust_pose(id, &self.game.world, |pose, root| {
                for (side, direction) in [(Side::Left, ahead), (Side::Right, aim)] {
                    let forward: Vec3 = root.rotation.conjugate() * direction;
                    point_arm(&kind, &self.arms[side as usize], side, forward, hands.raised[side as usize], pose);
                }
            });
        }
    }

    /// Where a prop is, if no gun has it and it is not gone.
    pub(super) fn free_prop(&self, prop: usize) -> Option<Vec3> {
        let free = self.props[prop].gone_for <= 0.0 && self.hands.iter().all(|hands| hands.lifted != Some(prop));
        free.then(|| self.game.world.bodies[self.props[prop].body].translation())
    }

    fn work_gun(&mut self, index: usize, aim: Vec3, able: bool) {
        let (fighter, input) = (self.game.fighter(index), self.hands[index].input);
        let (chest, id) = (fighter.chest(), fighter.id());
        let (hand, is_down) = (body_of(fighter, BodyPart::Hand(Side::Right)), fighter.state().is_down());
        let Some(prop) = self.hands[index].lifted.take() else {
            // The beam is forgiving: it takes the prop nearest to its line, and cares less about up and down.
            let off_line = |at: Vec3| ((at - chest).normalize_or_zero() - aim) * Vec3::new(1.0, 0.4, 1.0);
            let in_reach = |at: Vec3| at.distance(chest) < GUN_RANGE && self.game.ray(chest, at - chest).is_none();
            let near = (0..self.props.len())
                .filter_map(|prop| Some((prop, off_line(self.free_prop(prop).filter(|&at| in_reach(at))?).length())));
            if able && input.fire {
                self.hands[index].lifted =
                    near.filter(|near| near.1 < 0.35).min_by(|a, b| a.1.total_cmp(&b.1)).map(|near| near.0);
            }
            return;
        };
        let game = &mut self.game;
        let (body, hover) = (&mut game.world.bodies[self.props[prop].body], chest + aim * 1.5 + Vec3::Y * 0.25);
        let at = body.translation();
        if able && input.fire {
            let speed = 27.0 / body.mass().powf(0.2) * game.fight[id].rules().power(PowerUp::Strength).sqrt();
            let way = input
                .aim
                .filter(|mark| (*mark - at).dot(aim) > 0.3)
                .map_or(aim * 12.0, |mark| (mark - at).clamp_length_max(14.0));
            let velocity = way.normalize_or(aim) * speed + Vec3::Y * 4.9 * way.length() / speed;
            let kick = -aim * body.mass().sqrt();
            self.props[prop].throw(&mut game.world, id, velocity);
            game.tally.totals.events.throw += 1;
            // The recoil flings the arm up and sends the dummy skidding back.
            if let Ok(ragdoll) = game.fight.ragdoll_mut(id) {
                let _ = ragdoll.flinch(hand, ragdoll.bodies()[hand].world_center(), kick * 6.0 + Vec3::Y * 14.0);
            }
            let _ = game.fight.push(id, kick);
        } else if !is_down && at.distance(hover) < GUN_RANGE + 1.0 {
            body.set_linvel(((hover - at) * 12.0).clamp_length_max(11.0), true);
            body.set_angvel(body.angvel() * 0.9, true);
            self.props[prop].catch();
            self.hands[index].lifted = Some(prop);
        }
    }

    fn work_free_hand(&mut self, index: usize, able: bool) {
        let (game, hands) = (&mut self.game, &mut self.hands[index]);
        let own: &Fighter = game.fighter(index);
        let (hand, id, here) = (body_of(own, BodyPart::Hand(Side::Left)), own.id(), own.position());
        hands.busy_for -= TICK;
        if let Some((other, seconds)) = hands.holding.take() {
            let way: Vec3 = here - game.fight[other].position();
            if hands.input.grab && !own.state().is_down() && seconds < LONGEST_GRAB && way.length() < 2.0 * ARM_RANGE {
                hands.holding = Some((other, seconds + TICK));
                drag(game, other, way.with_y(0.0));
            } else if let Ok(ragdoll) = game.fight.ragdoll_mut(id) {
                ragdoll.release(&mut game.world, hand);
                hands.busy_for = SHOVE - 0.2;
            }
            return;
        }
        if !able || hands.busy_for > 0.0 {
            return;
        }
        let within_reach = |other: &&Fighter| {
            let way: Vec3 = other.position() - here;
            other.id() != id && way.length() < ARM_RANGE && angle_off(own, way) < 0.9
        };
        let victim: Option<FighterId> = game.fight.fighters().find(within_reach).map(Fighter::id);
        if hands.input.shove {
            hands.busy_for = SHOVE;
            victim.inspect(|&other| shove(game, id, other, SHOVE_SPEED));
        } else if let Some(other) = victim.filter(|_| hands.input.grab) {
            // The touch earns the credit for wherever the victim is dragged.
            shove(game, id, other, TOUCH_SPEED);
            hands.holding = grab(game, [id, other], hand).then_some((other, 0.0));
        }
    }
}

/// Pushes the victim's chest with a hand that moves at `speed` m/s.
fn shove(game: &mut Game, by: FighterId, victim: FighterId, speed: f32) {
    let other: &Fighter = &game.fight[victim];
    let velocity: Vec3 = (other.position() - game.fight[by].position()).with_y(0.0).normalize_or(Vec3::Z) * speed;
    let (body, point) = (body_of(other, BodyPart::Chest), other.chest());
    let _ = game.fight.hurt(victim, Harm { cause: Cause::Shove, by: Some(by), body, point, velocity });
}

/// The first takes hold of the second's nearest body. Returns whether one was within reach.
fn grab(game: &mut Game, ids: [FighterId; 2], hand: usize) -> bool {
    let Ok([own, victim]) = game.fight.ragdolls_mut(ids) else { return false };
    let (from, reach) = (own.bodies()[hand].world_center(), if victim.state().is_down() { 1.3 } else { 0.6 });
    let distance = |body: &usize| victim.bodies()[*body].world_center().distance(from);
    let nearest = (0..victim.bodies().len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    nearest
        .filter(|body| distance(body) < reach)
        .is_some_and(|body| own.grab_character(&mut game.world, hand, victim, body).is_ok())
}

/// A standing victim's motors are as strong as the hand, so it is told to stumble along `way`, which leads to the holder.
fn drag(game: &mut Game, victim: FighterId, way: Vec3) {
    if let Ok(ragdoll) = game.fight.ragdoll_mut(victim)
        && way.length() > 0.9 * ARM_RANGE
        && ragdoll.state() == State::Upright
    {
        ragdoll.stagger(way.normalize() * DRAG_SPEED);
    }
}

/// Holds an arm out along the unit vector `forward` in model space, with the thumb up and the knuckles ahead.
fn point_arm(kind: &Kind, arm: &TwoBone, side: Side, forward: Vec3, weight: f32, pose: &mut Pose) {
    let (skeleton, [shoulder, _, wrist]) = (&kind.model().skeleton, arm.joints());
    let length: f32 = skeleton.rest_model().position(shoulder).distance(skeleton.rest_model().position(wrist));
    let (left, (_, fist)) = (Vec3::Y.cross(forward).normalize_or(Vec3::X), kind.fist(side));
    let rotation = Quat::from_mat3(&Mat3::from_cols(left, forward.cross(left), forward)) * fist.rotation.conjugate();
    let position = pose.model_transform(skeleton, shoulder).translation + (forward * 0.86 - Vec3::Y * 0.2) * length;
    let target = Target::at(position).pole(left * side.sign() * 0.5 - Vec3::Y).rotation(rotation).soften(0.05);
    let _ = arm.solve(pose, target.weight(weight));
}
