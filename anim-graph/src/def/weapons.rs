//! Carried items, and the state machine that draws and stows them.

#[cfg(feature = "ron")]
use super::file::{Deserialize, Serialize, fade, is_default, is_fade};
use super::{Clip, Condition, FADE, Machine, Name, Node, Transition};
use crate::Error;

/// Something that events move between the skeleton's sockets: a sword, an arrow, a grenade.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub struct Item {
    pub(crate) name: Name,
    pub(crate) home: Name,
    pub(crate) moves: Vec<(Name, Name)>,
}

impl Item {
    /// An item that starts in the socket `home`. Anywhere else it counts as held.
    pub fn new(name: impl Into<Name>, home: impl Into<Name>) -> Self {
        Self { name: name.into(), home: home.into(), moves: Vec::new() }
    }

    /// Moves it to `socket` at each point event named `event`.
    #[must_use]
    pub fn on(mut self, event: impl Into<Name>, socket: impl Into<Name>) -> Self {
        self.moves.push((event.into(), socket.into()));
        self
    }
}

/// The clips of one type of weapon.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub struct Weapon {
    name: Name,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    draw: Option<Name>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    ready: Option<Name>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    attack: Option<Name>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    unready: Option<Name>,
}

impl Weapon {
    /// A weapon with no clips yet. It needs draw, ready and unready, or else only an attack, as a grenade does.
    pub fn new(name: impl Into<Name>) -> Self {
        Self { name: name.into(), draw: None, ready: None, attack: None, unready: None }
    }

    setters! {
        /// The clip that takes it out.
        draw(clip: impl Into<Name>) = Some(clip.into());
        /// The clip that loops while it is held.
        ready(clip: impl Into<Name>) = Some(clip.into());
        /// The clip that the attack trigger plays. Leave it out if attacks are montages.
        attack(clip: impl Into<Name>) = Some(clip.into());
        /// The clip that puts it away.
        unready(clip: impl Into<Name>) = Some(clip.into());
    }
}

/// A machine that draws, readies, attacks with and unreadies weapons. Use it as the `over` of an upper-body layer.
///
/// Its states are `empty`, which shows the layer's base, and `sword.draw`, `sword.ready`, `sword.attack` and
/// `sword.unready` for a weapon named `sword`. A draw, attack or unready always plays to its end.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub struct Weapons {
    name: Name,
    select: Name,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    attack: Option<Name>,
    weapons: Vec<Weapon>,
    #[cfg_attr(feature = "ron", serde(default = "fade", skip_serializing_if = "is_fade"))]
    fade: f32,
}

impl Weapons {
    /// A machine that follows the whole number or switch `select`: 0 for empty hands, 1 for the first weapon, and so on.
    pub fn new(name: impl Into<Name>, select: impl Into<Name>, weapons: impl IntoIterator<Item = Weapon>) -> Self {
        let weapons = weapons.into_iter().collect();
        Self { name: name.into(), select: select.into(), attack: None, weapons, fade: FADE }
    }

    setters! {
        /// The trigger or switch that starts an attack.
        attack(parameter: impl Into<Name>) = Some(parameter.into());
        /// The seconds that each change of state takes. Default 0.15.
        fade(seconds: f32) = seconds;
    }

    pub(crate) fn to_machine(&self) -> Result<Machine, Error> {
        if self.attack.is_some() && self.weapons.iter().all(|weapon| weapon.attack.is_none()) {
            let why = "it has an `attack` parameter, but no weapon has an attack clip";
            return Err(Error::invalid("weapons", &self.name, why));
        }
        let empty = Name { text: "empty".into(), line: self.name.line };
        let mut machine = Machine::new(self.name.clone()).state(empty.clone(), Node::Base);
        for (weapon, number) in self.weapons.iter().zip(1..) {
            let state = |step: &str| Name { text: format!("{}.{step}", weapon.name), line: weapon.name.line };
            let way = |from: &Name, to: &Name| Transition::new(from.clone(), to.clone()).fade(self.fade);
            let once = |clip: &Name| Clip::new(clip.clone()).once(true);
            let selected = Condition::Equals(self.select.clone(), number);
            let held = match (&weapon.draw, &weapon.ready, &weapon.unready) {
                (Some(draw), Some(ready), Some(unready)) => {
                    let [drawing, held, stowing] = ["draw", "ready", "unready"].map(state);
                    machine = machine
                        .state(drawing.clone(), once(draw))
                        .state(held.clone(), Clip::new(ready.clone()))
                        .state(stowing.clone(), once(unready))
                        .transition(way(&empty, &drawing).when(selected.clone()))
                        .transition(way(&drawing, &held).exit(1.0))
                        .transition(way(&held, &stowing).when(Condition::Differs(self.select.clone(), number)))
                        .transition(way(&stowing, &empty).exit(1.0));
                    held
                }
                (None, None, None) if weapon.attack.is_some() => empty.clone(),
                _ => {
                    return Err(Error::invalid(
                        "weapon",
                        &weapon.name,
                        "it needs draw, ready and unready, or only an attack",
                    ));
                }
            };
            if let Some(clip) = &weapon.attack {
                let why = "it has an attack clip, so the machine needs an `attack` parameter";
                let trigger = self.attack.clone().ok_or_else(|| Error::invalid("weapon", &weapon.name, why))?;
                let attacking = state("attack");
                machine = machine
                    .state(attacking.clone(), once(clip))
                    .transition(way(&held, &attacking).when(selected).when(Condition::Is(trigger)))
                    .transition(way(&attacking, &held).exit(1.0));
            }
        }
        Ok(machine)
    }
}
