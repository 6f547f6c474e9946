//! The state of a whole fight, and the calls that change it from outside.

use std::ops::Index;

use glam::Vec3;

use crate::error::{POSITIVE, ZERO_OR_MORE};
use crate::resolve::Scratch;
use crate::resolve::busiest;
use crate::tick::Events;
use crate::{
    BodyPart, Contact, Error, Event, Explosion, Fighter, FighterDef, FighterId, Input, MatchResult, MoveSet, Phase,
    PowerUp, Rules, Source, Status, Struck,
};

/// How many unread events outlast a tick, so that a program which never reads them holds no more.
const KEPT_EVENTS: usize = 1024;
const KEPT_EVENTS_PER_FIGHTER: usize = 16;

/// A match and all its fighters. This is the whole state: clone it to roll back.
///
/// Each tick: [`set_input`](Self::set_input), [`advance`](Self::advance), [`report`](Self::report) each contact,
/// [`resolve`](Self::resolve), and [`poll_event`](Self::poll_event) until it gives `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Combat {
    pub(crate) rules: Rules,
    pub(crate) fighters: Vec<Option<Fighter>>,
    /// Empty places in `fighters`. The last is used first.
    pub(crate) vacant: Vec<FighterId>,
    /// Seconds played, and the length of the latest tick.
    pub(crate) time: f64,
    pub(crate) dt: f32,
    /// Whether two teams have ever been there together: without that, nobody can be the last one standing.
    pub(crate) contested: bool,
    pub(crate) result: Option<MatchResult>,
    pub(crate) contacts: Vec<Contact>,
    pub(crate) events: Events,
    pub(crate) scratch: Scratch,
}

impl Combat {
    /// A match with no fighters yet.
    ///
    /// # Errors
    /// Names the rule that is out of range.
    pub fn new(rules: Rules) -> Result<Self, Error> {
        rules.check()?;
        Ok(Self { rules, ..Self::default() })
    }

    /// Adds a fighter to a team. For a free-for-all, give each its own team.
    ///
    /// # Errors
    /// Names the field of `def` that is out of range.
    pub fn add(&mut self, def: &FighterDef, team: u32) -> Result<FighterId, Error> {
        def.check()?;
        let contested = self.contested || self.fighters().next().is_some_and(|other| other.team != team);
        let id = self.vacant.pop().unwrap_or_else(|| {
            self.fighters.push(None);
            FighterId(self.fighters.len() as u32 - 1)
        });
        (self.fighters[id.index()], self.contested) = (Some(Fighter::new(id, def.clone(), team)), contested);
        let count = self.fighters.len();
        self.scratch.make_room(count);
        self.contacts.reserve(2 * busiest(count) + 16);
        self.events.reserve(8 * busiest(count) + 32);
        Ok(id)
    }

    /// Takes a fighter out of the match. Its id will be given to a later one.
    pub fn remove(&mut self, id: FighterId) -> Status {
        let status = self.change(id, |fighter, _, events| fighter.interrupt(Phase::Dead, 0.0, events));
        if status.is_ok() {
            self.fighters[id.index()] = None;
            self.vacant.push(id);
            self.contacts.retain(|contact| ![contact.source.fighter(), contact.struck.fighter()].contains(&Some(id)));
            for other in self.fighters.iter_mut().flatten() {
                other.pusher.take_if(|(pusher, _)| *pusher == id);
            }
        }
        status
    }

    /// The rules of the match.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The fighter with this id. `combat[id]` is the same, and panics if there is none.
    pub fn fighter(&self, id: FighterId) -> Option<&Fighter> {
        self.fighters.get(id.index())?.as_ref()
    }

    pub(crate) fn fighter_mut(&mut self, id: FighterId) -> Option<&mut Fighter> {
        self.fighters.get_mut(id.index())?.as_mut()
    }

    /// All fighters, in the order of their ids.
    pub fn fighters(&self) -> impl Iterator<Item = &Fighter> + Clone {
        self.fighters.iter().flatten()
    }

    /// Gives a fighter its input for the next [`advance`](Self::advance): an [`Input`] or an [`Action`](crate::Action).
    ///
    /// A press is kept until then, so this can be called for each frame when frames are more frequent than ticks.
    pub fn set_input(&mut self, id: FighterId, input: impl Into<Input>) -> Status {
        let input = input.into();
        self.change(id, |fighter, _, _| fighter.input = Input::new(input.press.or(fighter.input.press), input.guard))
    }

    /// Starts and cancels moves, and runs every clock through a tick of `dt` seconds, from 0 to 10.
    pub fn advance(&mut self, dt: f32) -> Status {
        if !(0.0..=10.0).contains(&dt) {
            return Status::BadTime;
        }
        let kept = KEPT_EVENTS + KEPT_EVENTS_PER_FIGHTER * self.fighters.len();
        self.events.drain(..self.events.len().saturating_sub(kept));
        self.check_result();
        self.dt = dt;
        self.time += f64::from(dt);
        self.fighters.iter_mut().flatten().for_each(|fighter| fighter.advance(dt, &self.rules, &mut self.events));
        Status::Ok
    }

    /// Queues a contact for the next [`resolve`](Self::resolve). The order of reports does not matter.
    ///
    /// Each one counts: it is the collision system's job to report a swing once for each target. For two strikes
    /// that meet, one report is enough: the other's blow is then its mirror image, on the edge.
    pub fn report(&mut self, contact: Contact) -> Status {
        // An arrow may outlive its archer.
        let wielder =
            contact.source.fighter().filter(|_| matches!(contact.source, Source::Weapon(..) | Source::Shove(_)));
        if [wielder, contact.struck.fighter()].into_iter().flatten().any(|id| self.fighter(id).is_none()) {
            return Status::UnknownFighter;
        }
        if !contact.time.is_finite() {
            return Status::BadTime;
        }
        if !contact.is_sound() {
            return Status::BadNumber;
        }
        self.contacts.push(contact);
        Status::Ok
    }

    /// Sets off a blast, and queues a contact for each of `exposed` (a fighter and the centre of its body, in world
    /// space) that is within its radius. Leave out those who are behind cover. One bad entry does not stop the rest.
    pub fn explode(&mut self, explosion: Explosion, exposed: impl IntoIterator<Item = (FighterId, Vec3)>) -> Status {
        if !explosion.is_sound() {
            return Status::BadNumber;
        }
        self.events.push_back(Event::Exploded(explosion));
        let mut status = Status::Ok;
        for (id, point) in
            exposed.into_iter().filter(|(_, point)| explosion.falloff(*point) > 0.0 || !point.is_finite())
        {
            let contact = Contact::new(Source::Explosion(explosion), Struck::Body(id, BodyPart::Torso), Vec3::ZERO);
            let reported = self.report(contact.at(0.0, point, (explosion.center - point).normalize_or_zero()));
            status = if status.is_ok() { reported } else { status };
        }
        status
    }

    /// Takes the oldest event from the queue. Reading is optional: of those still unread at an
    /// [`advance`](Self::advance), the latest 1,024 are kept, and 16 more for each fighter.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// Says whether a fighter is on the ground. Going down ends its move. It is safe to call in every tick.
    pub fn set_down(&mut self, id: FighterId, down: bool) -> Status {
        self.change(id, |fighter, _, events| match (fighter.phase, down) {
            (Phase::Dead, _) | (Phase::Down, true) => {}
            (Phase::Down, false) => {
                fighter.poise = fighter.def.poise;
                fighter.rest();
                events.push_back(Event::Up(id));
            }
            (_, true) => {
                fighter.interrupt(Phase::Down, 0.0, events);
                fighter.strike = None;
                events.push_back(Event::Down(id));
            }
            (_, false) => {}
        })
    }

    /// Ends a fighter's move or guard and makes it flinch for `seconds`, as for a grab or a cutscene.
    /// A longer stun goes on, and one who is down or dead stays so.
    pub fn interrupt(&mut self, id: FighterId, seconds: f32) -> Status {
        if !ZERO_OR_MORE.contains(&seconds) {
            return Status::BadNumber;
        }
        self.change(id, |fighter, _, events| {
            fighter.strike = None;
            if !matches!(fighter.phase, Phase::Down | Phase::Dead)
                && (!fighter.phase.is_stunned() || seconds > fighter.stun_left)
            {
                fighter.interrupt(Phase::Flinch, seconds, events);
            }
        })
    }

    /// Takes up to `amount` of stamina, as for a sprint, and holds back its return.
    pub fn spend_stamina(&mut self, id: FighterId, amount: f32) -> Status {
        if !ZERO_OR_MORE.contains(&amount) {
            return Status::BadNumber;
        }
        self.change(id, |fighter, rules, _| fighter.spend_stamina(amount, rules))
    }

    /// Gives a living fighter health back, up to its full health.
    pub fn heal(&mut self, id: FighterId, amount: f32) -> Status {
        if !ZERO_OR_MORE.contains(&amount) {
            return Status::BadNumber;
        }
        self.change(id, |fighter, _, events| {
            let health = (fighter.health + amount).min(fighter.def.health);
            if fighter.is_alive() && health > fighter.health {
                events.push_back(Event::Healed(id, health - fighter.health));
                fighter.health = health;
            }
        })
    }

    /// Makes a fighter idle and whole again, dead or not. It keeps its score. A match that is over stays over.
    pub fn revive(&mut self, id: FighterId) -> Status {
        self.change(id, |fighter, _, events| {
            fighter.interrupt(Phase::Idle, 0.0, events);
            let ended = PowerUp::ALL.into_iter().filter(|&kind| fighter.power_left(kind) > 0.0);
            events.extend(ended.map(|kind| Event::PowerUpEnded(id, kind)).chain([Event::Revived(id)]));
            let Fighter { team, stance, swing, dealt, received, .. } = *fighter;
            *fighter = Fighter { stance, swing, dealt, received, ..Fighter::new(id, fighter.def.clone(), team) };
        })
    }

    /// Gives a power-up: a `factor` from 0.01 to 100, for `seconds`. It replaces one of the same kind.
    pub fn grant(&mut self, id: FighterId, kind: PowerUp, factor: f32, seconds: f32) -> Status {
        if !(0.01..=100.0).contains(&factor) || !POSITIVE.contains(&seconds) {
            return Status::BadNumber;
        }
        self.change(id, |fighter, _, events| {
            fighter.power_ups[kind as usize] = (factor, seconds);
            events.push_back(Event::PowerUpStarted(id, kind));
        })
    }

    /// Changes a fighter's stance.
    pub fn set_stance(&mut self, id: FighterId, name: &str) -> Status {
        let Some(fighter) = self.fighter_mut(id) else { return Status::UnknownFighter };
        let Some(stance) = fighter.def.moves.stances().iter().position(|stance| stance.name == name) else {
            return Status::UnknownStance;
        };
        fighter.stance = stance;
        Status::Ok
    }

    /// Hands a fighter a weapon of `mass` kilograms and the moves that go with it.
    /// Other moves than its present ones end the move that is playing, and put it in their first stance.
    pub fn equip(&mut self, id: FighterId, moves: &MoveSet, mass: f32) -> Status {
        if !POSITIVE.contains(&mass) {
            return Status::BadNumber;
        }
        self.change(id, |fighter, _, events| {
            fighter.def.weapon_mass = mass;
            if !fighter.def.moves.same(moves) {
                if fighter.phase.is_move() {
                    fighter.interrupt(Phase::Idle, 0.0, events);
                }
                (fighter.current, fighter.strike, fighter.stance, fighter.def.moves) = (None, None, 0, moves.clone());
            }
        })
    }

    fn change(&mut self, id: FighterId, change: impl FnOnce(&mut Fighter, &Rules, &mut Events)) -> Status {
        let Some(Some(fighter)) = self.fighters.get_mut(id.index()) else { return Status::UnknownFighter };
        change(fighter, &self.rules, &mut self.events);
        Status::Ok
    }
}

/// # Panics
/// If no fighter has that id.
impl Index<FighterId> for Combat {
    type Output = Fighter;

    fn index(&self, id: FighterId) -> &Fighter {
        self.fighter(id).unwrap_or_else(|| panic!("no fighter has id {}", id.0))
    }
}
