//! What a dummy's hands do: the right aims and fires the gravity gun, and the left grabs and shoves.

use super::{Arena, ArenaInput};
use crate::TICK;
use crate::sim::{Fighter, ray};
use sinew_combat::{BodyPart, Contact, PowerUp, Source, Struck};
use sinew_ragdoll::State;
use sinew_rig::glam::{FloatExt, Mat3, Quat, Vec3};
use sinew_rig::{Side, Transform};

/// How far the gun lifts from, and how far a hand reaches from the chest, in metres.
pub(super) const GUN_RANGE: f32 = 7.0;
pub(super) const ARM_RANGE: f32 = 1.25;
/// Seconds that a shove takes, and the longest that a grab holds.
const SHOVE: f32 = 0.7;
const LONGEST_GRAB: f32 = 3.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Hands {
    pub input: ArenaInput,
    /// The prop in the gun's beam.
    pub lifted: Option<usize>,
    /// The dummy in the left hand, and for how many seconds.
    pub holding: Option<(usize, f32)>,
    /// Seconds until the left hand is ready again.
    busy_for: f32,
    /// How far each arm is raised, from 0 to 1.
    raised: [f32; 2],
    /// The fastest that it has sunk in this fall, in m/s, and how far, in metres.
    pub fall: (f32, f32),
}

/// The gun in the right hand's space: it points along +Z, the way that the knuckles do.
pub(super) fn gun_offset(fighter: &Fighter) -> Transform {
    fighter.kind.character.grips.sword.offset
        * Transform::from_rotation(Quat::from_rotation_x(-crate::gear::HILT_SLANT))
}

impl Arena {
    pub(super) fn use_hands(&mut self) {
        for index in 0..self.hands.len() {
            let fighter = &self.game.fighters[index];
            let able = self.game.combat[fighter.id].phase().is_free() && fighter.ragdoll.state() == State::Upright;
            let ahead = fighter.mover.root.rotation * Vec3::Z;
            let aim = self.hands[index].input.aim.map_or(ahead, |aim| (aim - fighter.chest()).normalize_or(ahead));
            // An arm cannot follow a crosshair that is behind its back.
            let aim = ahead.rotate_towards(aim, 1.1);
            self.work_gun(index, aim, able);
            self.work_free_hand(index, able);

            let (fighter, hands) = (&mut self.game.fighters[index], &mut self.hands[index]);
            let reaching = hands.holding.is_some() || hands.busy_for > SHOVE - 0.2 || hands.input.grab;
            let standing = matches!(fighter.ragdoll.state(), State::Upright | State::Staggering);
            hands.raised[0] = hands.raised[0].lerp(f32::from(standing && reaching), 0.3);
            hands.raised[1] = hands.raised[1].lerp(f32::from(standing), 0.12);
            point_arm(fighter, Side::Left, ahead, hands.raised[0]);
            point_arm(fighter, Side::Right, aim, hands.raised[1]);
        }
    }

    /// Where a prop is, if no gun has it and it is not gone.
    pub(super) fn free_prop(&self, prop: usize) -> Option<Vec3> {
        let free = self.props[prop].gone_for <= 0.0 && self.hands.iter().all(|hands| hands.lifted != Some(prop));
        free.then(|| self.game.world.bodies[self.props[prop].body].translation())
    }

    fn work_gun(&mut self, index: usize, aim: Vec3, able: bool) {
        let (fighter, input) = (&self.game.fighters[index], self.hands[index].input);
        let (chest, id) = (fighter.chest(), fighter.id);
        let Some(prop) = self.hands[index].lifted.take() else {
            // The beam is forgiving: it takes the prop nearest to its line, and cares less about up and down.
            let off_line = |at: Vec3| ((at - chest).normalize_or_zero() - aim) * Vec3::new(1.0, 0.4, 1.0);
            let in_reach =
                |at: Vec3| at.distance(chest) < GUN_RANGE && ray(&self.game.world, chest, at - chest).is_none();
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
            let speed = 27.0 / body.mass().powf(0.2) * game.combat[id].power(PowerUp::Strength).sqrt();
            let way = input
                .aim
                .filter(|mark| (*mark - at).dot(aim) > 0.3)
                .map_or(aim * 12.0, |mark| (mark - at).clamp_length_max(14.0));
            let velocity = way.normalize_or(aim) * speed + Vec3::Y * 4.9 * way.length() / speed;
            let kick = -aim * body.mass().sqrt();
            self.props[prop].throw(&mut game.world, id, velocity);
            game.summary.events.throw += 1;
            // The recoil flings the arm up and sends the dummy skidding back.
            let fighter = &mut game.fighters[index];
            let hand = fighter.kind.hands[1];
            fighter.ragdoll.flinch(hand, fighter.ragdoll.bodies()[hand].world_center(), kick * 6.0 + Vec3::Y * 14.0);
            fighter.mover.velocity += kick.with_y(0.0);
        } else if !game.fighters[index].ragdoll.state().is_down() && at.distance(hover) < GUN_RANGE + 1.0 {
            body.set_linvel(((hover - at) * 12.0).clamp_length_max(11.0), true);
            body.set_angvel(body.angvel() * 0.9, true);
            self.props[prop].catch();
            self.hands[index].lifted = Some(prop);
        }
    }

    fn work_free_hand(&mut self, index: usize, able: bool) {
        let (game, hands) = (&mut self.game, &mut self.hands[index]);
        let own = &game.fighters[index];
        let (hand, id, here, down) = (own.kind.hands[0], own.id, own.position(), own.ragdoll.state().is_down());
        hands.busy_for -= TICK;
        if let Some((other, seconds)) = hands.holding.take() {
            if hands.input.grab
                && !down
                && seconds < LONGEST_GRAB
                && game.fighters[other].position().distance(here) < 2.0 * ARM_RANGE
            {
                hands.holding = Some((other, seconds + TICK));
                // A standing victim's motors are as strong as the hand, so it is told to stumble after.
                let way = (here - game.fighters[other].position()).with_y(0.0);
                if way.length() > 0.9 * ARM_RANGE && game.fighters[other].ragdoll.state() == State::Upright {
                    game.fighters[other].ragdoll.stagger(way.normalize() * 1.8);
                }
            } else {
                game.fighters[index].ragdoll.release(&mut *game.world, hand);
                hands.busy_for = SHOVE - 0.2;
            }
            return;
        }
        if !able || hands.busy_for > 0.0 {
            return;
        }
        let within_reach = |other: &usize| {
            let way = game.fighters[*other].position() - here;
            *other != index && way.length() < ARM_RANGE && own.mover.angle_to(way).abs() < 0.9
        };
        let victim = (0..game.fighters.len()).find(within_reach);
        let chest = own.kind.ragdoll.body(sinew_ragdoll::BodyPart::Chest).unwrap_or(0);
        let mut push = |other: &Fighter, speed: f32| {
            let way = (other.position() - here).with_y(0.0).normalize_or(Vec3::Z);
            let contact = Contact::new(Source::Shove(id), Struck::Body(other.id, BodyPart::Torso), way * speed);
            game.combat
                .report(contact.at(0.0, other.ragdoll.bodies()[chest].world_center(), -way).user_data(chest as u64));
        };
        if hands.input.shove {
            hands.busy_for = SHOVE;
            victim.inspect(|&other| push(&game.fighters[other], 3.6));
        } else if let Some(other) = victim.filter(|_| hands.input.grab) {
            // The touch earns the credit for wherever the victim is dragged.
            push(&game.fighters[other], 0.5);
            let Ok([own, victim]) = game.fighters.get_disjoint_mut([index, other]) else { return };
            let from = own.ragdoll.bodies()[hand].world_center();
            let distance = |body: &usize| victim.ragdoll.bodies()[*body].world_center().distance(from);
            let nearest = (0..victim.ragdoll.bodies().len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
            if let Some(body) =
                nearest.filter(|body| distance(body) < if victim.ragdoll.state().is_down() { 1.3 } else { 0.6 })
                && own.ragdoll.grab_character(&mut *game.world, hand, &mut victim.ragdoll, body).is_ok()
            {
                hands.holding = Some((other, 0.0));
            }
        }
    }
}

/// Holds an arm out along a direction in world space, thumb up.
fn point_arm(fighter: &mut Fighter, side: Side, direction: Vec3, weight: f32) {
    let (kind, forward) = (&fighter.kind, fighter.mover.root.rotation.conjugate() * direction);
    let (skeleton, arm) = (&kind.character.model.skeleton, &kind.arms[side as usize]);
    let [shoulder, _, wrist] = arm.joints();
    let length = skeleton.rest_model().position(shoulder).distance(skeleton.rest_model().position(wrist));
    let left = Vec3::Y.cross(forward).normalize_or(Vec3::X);
    let fist = if side == Side::Left { kind.character.grips.bow.offset } else { gun_offset(fighter) };
    let rotation = Quat::from_mat3(&Mat3::from_cols(left, forward.cross(left), forward)) * fist.rotation.conjugate();
    let position =
        fighter.target.model_transform(skeleton, shoulder).translation + (forward * 0.86 - Vec3::Y * 0.2) * length;
    let target =
        sinew_ik::Target::at(position).pole(left * side.sign() * 0.5 - Vec3::Y).rotation(rotation).soften(0.05);
    arm.solve(&mut fighter.target, target.weight(weight));
}
