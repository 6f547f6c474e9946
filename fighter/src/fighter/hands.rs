//! What is in the hands: putting one loadout away, drawing the next, and the weight of it on the ragdoll.

use super::Fighter;
use crate::kind::{Draw, Gear, Holding};
use crate::{Item, Loadout};
use sinew_combat::Combat;
use sinew_ragdoll::{ItemId, State, World};
use sinew_rig::{Side, Transform};

/// Seconds in which a man's second hand takes hold of a hilt, or lets go.
const GRIP_TIME: f32 = 0.15;

/// One of a fighter's items, to be drawn.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Held<'a> {
    /// At the fighter's size.
    pub item: &'a Item,
    /// The hand that it belongs in.
    pub side: Side,
    /// Its space to world space.
    pub transform: Transform,
    /// Whether it is in the hand, and not put away on the body.
    pub in_hand: bool,
    /// Whether it is a mesh of the kind's model, and so is drawn already.
    pub is_in_model: bool,
}

#[derive(Clone, Debug)]
pub struct HandState {
    pub loadout: usize,
    wanted: usize,
    /// How far the loadout has been drawn, in seconds of its draw clip, or `None` once it is ready.
    drawn: Option<f32>,
    /// That time at the start and the end of this tick, while it changes.
    pub swap_step: Option<[f32; 2]>,
    second_hand: f32,
    /// The masses on the ragdoll's hands, and the loadout that they are of.
    loads: Option<(usize, [Option<ItemId>; 2])>,
}

impl Default for HandState {
    fn default() -> Self {
        Self { loadout: 0, wanted: 0, drawn: None, swap_step: None, second_hand: 1.0, loads: None }
    }
}

impl Fighter {
    /// The index of the loadout that it holds, is drawing or is putting away.
    pub fn loadout_index(&self) -> usize {
        self.hands.loadout
    }

    /// That loadout.
    pub fn loadout(&self) -> &Loadout {
        &self.arms().loadout
    }

    /// Whether its loadout is ready for use, and not being drawn or put away.
    pub fn is_armed(&self) -> bool {
        self.hands.drawn.is_none()
    }

    /// Everything that it carries: what its hands hold, and what its other loadouts keep on its body.
    pub fn items(&self) -> impl Iterator<Item = Held<'_>> {
        let (all, own) = (&self.kind.0.arms, self.hands.loadout);
        let in_order = move || (0..all.len()).map(move |turn| (own + turn) % all.len());
        let gear = move || {
            in_order().flat_map(move |index| all[index].hands.gear.iter().flatten().map(move |gear| (index, gear)))
        };
        // An item that several loadouts share is one item.
        let is_first = move |&(place, (_, own)): &(usize, (usize, &Gear))| {
            gear().take(place).all(|(_, other)| (other.side, &other.item) != (own.side, &own.item))
        };
        gear().enumerate().filter(is_first).filter_map(move |(_, (index, gear))| {
            let in_hand: bool = index == own && self.holding().items;
            let mount = if in_hand { gear.mount } else { gear.home? };
            let transform: Transform = self.shown.root * mount.model(self.body(), self.pose());
            Some(Held { item: &gear.item, side: gear.side, transform, in_hand, is_in_model: gear.mesh.is_some() })
        })
    }

    pub(crate) fn holding(&self) -> Holding {
        let items: bool = self.hands.drawn.zip(self.arms().draw).is_none_or(|(time, draw)| time >= draw.taken);
        Holding { items, second_hand: self.hands.second_hand }
    }

    /// Goes on putting a loadout away or drawing one, while it is free, and gives the rules the moves of the one in hand.
    pub(crate) fn update_loadout(&mut self, combat: &mut Combat, dt: f32) {
        let (draw, step): (Option<Draw>, f32) = (self.arms().draw, dt / self.body().pace);
        let (hands, length) = (&mut self.hands, draw.map_or(0.0, |draw| draw.clip.duration));
        hands.wanted = self.intent.loadout.unwrap_or(hands.wanted);
        hands.swap_step = None;
        let is_changing: bool = hands.wanted != hands.loadout;
        if self.rules.phase().is_free() && (is_changing || hands.drawn.is_some()) {
            let before: f32 = hands.drawn.unwrap_or(length);
            let now: f32 = (before + if is_changing { -step } else { step }).clamp(0.0, length);
            (hands.drawn, hands.swap_step) = ((is_changing || now < length).then_some(now), Some([before, now]));
            if is_changing && now == 0.0 {
                (hands.loadout, hands.swap_step) = (hands.wanted, None);
                let _ = combat.equip(self.id.in_rules(), &self.arms().moves.set, self.arms().heft());
            }
        }
        let wanted: f32 = f32::from(self.is_armed() && matches!(self.state(), State::Upright | State::Staggering));
        let most: f32 = step / GRIP_TIME;
        self.hands.second_hand += (wanted - self.hands.second_hand).clamp(-most, most);
    }

    /// Puts the mass of its items on the ragdoll's hands while they hold them.
    pub(super) fn weigh_hands(&mut self, world: &mut dyn World) {
        let in_hand: Option<usize> = self.holding().items.then_some(self.hands.loadout);
        if let Some((_, loads)) = self.hands.loads.take_if(|(loadout, _)| Some(*loadout) != in_hand) {
            loads.into_iter().flatten().for_each(|load| _ = self.ragdoll.let_go(world, load));
        }
        if let (None, Some(loadout)) = (self.hands.loads, in_hand) {
            let mut hold = |gear: &Gear| self.ragdoll.hold(world, gear.mount.joint, &gear.load()?).ok();
            self.hands.loads =
                Some((loadout, self.kind.0.arms[loadout].hands.gear.each_ref().map(|gear| hold(gear.as_ref()?))));
        }
    }
}
