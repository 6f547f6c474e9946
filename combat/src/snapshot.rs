//! Serde for a whole [`Combat`]. Each move set is stored once, however many fighters share it.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::resolve::Scratch;
use crate::tick::Events;
use crate::{Combat, Contact, Fighter, FighterId, MatchResult, MoveSet, MoveSetBuilder, Rules};

/// The fields of a [`Combat`], which the compiler keeps in step with it.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Combat")]
struct State {
    rules: Rules,
    fighters: Vec<Option<Fighter>>,
    vacant: Vec<FighterId>,
    time: f64,
    dt: f32,
    contested: bool,
    result: Option<MatchResult>,
    contacts: Vec<Contact>,
    events: Events,
    #[serde(skip)]
    scratch: Scratch,
}

#[derive(Serialize)]
#[serde(rename = "Snapshot")]
struct Borrowed<'a> {
    sets: Vec<&'a MoveSetBuilder>,
    set_of_fighter: Vec<usize>,
    #[serde(with = "State")]
    state: &'a Combat,
}

#[derive(Deserialize)]
struct Snapshot {
    sets: Vec<MoveSetBuilder>,
    set_of_fighter: Vec<usize>,
    #[serde(with = "State")]
    state: Combat,
}

impl Serialize for Combat {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut sets: Vec<&MoveSet> = Vec::new();
        let set_of_fighter = self.fighters().map(|fighter| {
            sets.iter().position(|set| set.same(&fighter.def.moves)).unwrap_or_else(|| {
                sets.push(&fighter.def.moves);
                sets.len() - 1
            })
        });
        let set_of_fighter = set_of_fighter.collect();
        Borrowed { sets: sets.into_iter().map(MoveSet::data).collect(), set_of_fighter, state: self }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Combat {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Snapshot { sets, set_of_fighter, mut state } = Snapshot::deserialize(deserializer)?;
        let sets: Vec<MoveSet> =
            sets.into_iter().map(MoveSetBuilder::build).collect::<Result<_, _>>().map_err(Error::custom)?;
        state.rules.check().map_err(Error::custom)?;
        let mut set_of_fighter = set_of_fighter.into_iter();
        for (index, fighter) in state.fighters.iter_mut().enumerate() {
            let Some(fighter) = fighter else { continue };
            let set = set_of_fighter.next().and_then(|set| sets.get(set));
            let fits = |set: &&MoveSet| {
                fighter.id.index() == index && fighter.current.is_none_or(|id| id.index() < set.moves().len())
            };
            let damaged = || Error::custom(format_args!("fighter {index} does not match its place or its move set"));
            fighter.def.moves = set.filter(fits).ok_or_else(damaged)?.clone();
            fighter.def.check().map_err(Error::custom)?;
        }
        let is_vacant = |id: &FighterId| matches!(state.fighters.get(id.index()), Some(None));
        if state.vacant.iter().all(is_vacant) {
            Ok(state)
        } else {
            Err(Error::custom("a vacant id is in use or out of range"))
        }
    }
}
