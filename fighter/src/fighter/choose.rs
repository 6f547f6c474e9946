//! Turns a button into a move: the attack that can reach the target, or the dodge that goes the right way.

use super::Fighter;
use crate::kind::{Choice, Gear, Marks, Role};
use crate::math::{level, wrap};
use crate::{Attack, Form, Limb};
use sinew_combat::{Action, Input, Phase};
use sinew_rig::Capsule;
use sinew_rig::glam::Vec3;

impl Fighter {
    /// This tick's input to the rules. The press is used up.
    pub(crate) fn input(&mut self, press: Option<Action>) -> Input {
        match self.intent.press.take() {
            Some(Action::Dodge) => self.dodge_way = level(self.intent.travel).normalize_or_zero(),
            Some(button) => self.aims_low = button == Action::Heavy,
            None => {}
        }
        let can_guard: bool =
            self.is_armed() && (self.arms().hands.guard.is_some() || !self.arms().moves.attacks.is_empty());
        Input::new(press, self.intent.guard && can_guard)
    }

    /// The action in the rules for the button of its intent.
    pub(crate) fn action(&self, target: Option<&Fighter>) -> Option<Action> {
        let (press, moves) = (self.intent.press?, &self.arms().moves);
        if !self.is_armed() && press != Action::Dodge {
            return None;
        }
        match press {
            _ if !moves.is_generated => Some(press),
            Action::Dodge => self.choose_dodge(),
            Action::Light | Action::Heavy | Action::Shoot | Action::Throw if moves.attacks.is_empty() => {
                Some(Action::Custom(0))
            }
            Action::Light | Action::Heavy => {
                self.choose_attack(press == Action::Heavy, target).map(|attack| attack.action)
            }
            other => Some(other),
        }
    }

    /// The parts of `target` that a strike can be aimed at from here.
    #[inline]
    pub(super) fn marks_on<'a>(&self, target: &'a Fighter) -> Marks<'a> {
        let shield = |gear: &Gear| {
            let center: Vec3 = target.striker_transform(Limb::hand(gear.side)).translation - self.position();
            if let Form::Shield { radius, .. } = gear.item.form {
                Some(Capsule::new(center, center, radius))
            } else {
                None
            }
        };
        // A shield that guards will move to meet the blow, wherever that is aimed.
        let is_still: bool = target.holding().items && target.rules.phase() != Phase::Guard;
        let cover: Option<Capsule> = target.arms().hands.gear.iter().flatten().filter(|_| is_still).find_map(shield);
        let seen = (&target.body().parts, &target.shown.marks, &target.shown.shapes[..]);
        Marks::new(self.body().size, self.position(), seen, cover)
    }

    /// The next attack in turn that is of the weight asked for and can land. Height counts before weight, and weight
    /// before distance.
    fn choose_attack(&self, heavy: bool, target: Option<&Fighter>) -> Option<&Attack> {
        let attacks: &[Attack] = &self.arms().moves.attacks;
        let of_weight: usize = attacks.iter().filter(|attack| attack.is_heavy == heavy).count().max(1);
        let mut places: [usize; 2] = [0; 2];
        let marks: Option<Marks<'_>> = target.map(|target| self.marks_on(target));
        let ranked = attacks.iter().map(|attack| {
            let place: &mut usize = &mut places[usize::from(attack.is_heavy)];
            let turn: usize = (*place + of_weight - self.attacks_begun % of_weight) % of_weight;
            *place += 1;
            let choice: Option<Choice> = marks.as_ref().and_then(|marks| marks.choose(&attack.strikes[0]));
            let (off_level, lands) = choice.map_or((0.0, true), |choice| (choice.off_level, choice.spare >= 0.0));
            (off_level, (attack.is_heavy != heavy, !lands, turn), attack)
        });
        ranked.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(.., attack)| attack)
    }

    /// The greatest distance between its root and `target`'s from which a light or a heavy attack lands, in metres: the
    /// least of those of the attacks that it would choose among. It is 0 with a loadout that has no attacks.
    pub fn reach(&self, target: &Fighter, heavy: bool) -> f32 {
        self.shortest_choice(target, heavy).map_or(0.0, |(_, reach)| reach)
    }

    /// The point on the ground to walk up to for that attack, in world space, and the distance from it at which the attack
    /// lands. It is `target`'s root and the [`reach`](Self::reach), unless all that can be struck lies well to the side of
    /// the way there, as a giant's feet do for a dwarf.
    pub fn approach(&self, target: &Fighter, heavy: bool) -> (Vec3, f32) {
        match self.shortest_choice(target, heavy) {
            Some((choice, _)) if target.is_on_feet() && choice.is_aside(target.position() - self.position()) => {
                ((self.position() + choice.point).with_y(target.position().y), choice.radius())
            }
            own => (target.position(), own.map_or(0.0, |(_, reach)| reach)),
        }
    }

    /// Of the attacks that it would choose among, the choice of the one with the least reach, and that reach.
    fn shortest_choice(&self, target: &Fighter, heavy: bool) -> Option<(Choice, f32)> {
        let root: Vec3 = target.position() - self.position();
        let marks: Marks<'_> = self.marks_on(target);
        let least = |heavy: bool| {
            let attacks = self.arms().moves.attacks.iter().filter(|attack| attack.is_heavy == heavy);
            let choices = attacks.filter_map(|attack| marks.choose(&attack.strikes[0]));
            let reaches = choices.map(|choice| (choice, choice.reach(root)));
            reaches.min_by(|a, b| a.0.off_level.total_cmp(&b.0.off_level).then(a.1.total_cmp(&b.1)))
        };
        // Height counts before weight.
        match least(heavy) {
            Some(own) if own.0.is_level() => Some(own),
            own => least(!heavy).filter(|other| own.is_none_or(|own| other.0.off_level < own.0.off_level)).or(own),
        }
    }

    /// The dodge that is nearest to the way of travel, or to straight back.
    fn choose_dodge(&self) -> Option<Action> {
        let travel: Vec3 = level(self.intent.travel);
        let wanted: f32 = if travel == Vec3::ZERO { std::f32::consts::PI } else { self.motion.angle_to(travel) };
        let moves = &self.arms().moves;
        let dodges = moves.clips.iter().zip(moves.set.moves()).filter_map(|(clip, own)| match clip.role {
            Role::Dodge(heading) => Some((wrap(heading - wanted).abs(), own.action())),
            _ => None,
        });
        dodges.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, action)| action)
    }

    /// Notes that a move has begun.
    pub(crate) fn on_move_started(&mut self) {
        self.attacks_begun = self.attacks_begun.wrapping_add(usize::from(self.attack().is_some()));
    }
}
