//! Tests through the public API.

mod api;
mod bad_input;
mod damage;
#[cfg(feature = "ron")]
mod file;
mod hit_stop;
mod known_faults;
mod matches;
mod move_sets;
mod moves;
mod outcomes;
mod properties;
mod with_traces;

use sinew_combat::glam::Vec3;
use sinew_combat::{
    Action, Blow, BodyPart, Combat, Contact, Event, Fighter, FighterDef, FighterId, Input, MoveSet, Phase, Rules,
    Section, Source, Struck,
};

const DT: f32 = 1.0 / 60.0;
const A: FighterId = FighterId(0);
const B: FighterId = FighterId(1);
const C: FighterId = FighterId(2);

/// Three fighters, each a team, and every event so far.
#[derive(Clone)]
struct Ring {
    combat: Combat,
    events: Vec<Event>,
}

impl Ring {
    fn new() -> Self {
        Self::with(Rules::default(), &FighterDef::new(MoveSet::standard()))
    }

    fn with(rules: Rules, def: &FighterDef) -> Self {
        let mut combat = Combat::new(rules).unwrap();
        for team in 0..3 {
            combat.add(def, team).unwrap();
        }
        Self { combat, events: Vec::new() }
    }

    fn input(&mut self, id: FighterId, input: impl Into<Input>) -> &mut Self {
        assert!(self.combat.set_input(id, input).is_ok());
        self
    }

    /// One tick with these contacts.
    fn tick(&mut self, contacts: &[Contact]) -> Vec<Blow> {
        let _ = self.combat.advance(DT);
        contacts.iter().for_each(|&contact| assert!(self.combat.report(contact).is_ok()));
        let blows = self.combat.resolve().to_vec();
        self.events.extend(std::iter::from_fn(|| self.combat.poll_event()));
        blows
    }

    fn wait(&mut self, ticks: u32) -> &mut Self {
        (0..ticks).for_each(|_| drop(self.tick(&[])));
        self
    }

    /// Runs until the fighter is in this phase, and gives the ticks that it took.
    fn until(&mut self, id: FighterId, phase: Phase) -> u32 {
        (1..600).find(|_| self.wait(1)[id].phase() == phase).expect("the phase never came")
    }

    /// Starts a light attack and runs until it can hit.
    fn swing(&mut self, id: FighterId) -> &mut Self {
        self.input(id, Action::Light).until(id, Phase::Active);
        self
    }

    fn playing(&self, id: FighterId) -> Option<&str> {
        self[id].current_move().map(|own| own.name())
    }

    fn count(&self, matches: impl Fn(&Event) -> bool) -> usize {
        self.events.iter().filter(|event| matches(event)).count()
    }
}

impl std::ops::Index<FighterId> for Ring {
    type Output = Fighter;

    fn index(&self, id: FighterId) -> &Fighter {
        &self.combat[id]
    }
}

fn torso(id: FighterId) -> Struck {
    Struck::Body(id, BodyPart::Torso)
}

/// An edge at 15 m/s, 5 ms into the tick.
fn cut(by: FighterId, target: Struck) -> Contact {
    Contact::new(Source::Weapon(by, Section::Edge), target, Vec3::X * 15.0).at(0.005, Vec3::Y, -Vec3::X)
}

/// What [`cut`] takes from a torso: √1.5 · (15 − 2).
const CUT_DAMAGE: f32 = 15.921_683;

fn fire(id: FighterId, damage: f32) -> Contact {
    Contact::new(Source::Hazard { by: None, damage }, torso(id), Vec3::ZERO)
}

fn changed<T>(mut value: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut value);
    value
}

fn standard() -> FighterDef {
    FighterDef::new(MoveSet::standard())
}

#[track_caller]
fn assert_near(actual: f32, expected: f32) {
    assert!((actual - expected).abs() <= 1e-4 * expected.abs().max(1.0), "{actual} is not {expected}");
}
