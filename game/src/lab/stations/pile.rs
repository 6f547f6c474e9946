//! Thirty dummies run off a landing one after another, go limp, fall down the stairs and pile up.

use super::*;
use crate::lab::dummy::Troupe;
use crate::sim::Level;

const DUMMIES: usize = 30;
/// They wait in rows of so many, this far apart, in metres.
const ROW: usize = 3;
const APART: f32 = 0.85;
/// The seconds after which they all start again.
const LAP: f32 = 22.0;

pub struct Pile {
    troupe: Troupe,
    clock: Clock,
    pace: f32,
    interval: f32,
}

pub fn open(setup: &Setup) -> Opened {
    Ok(Box::new(Pile::new(setup)?))
}

impl Pile {
    fn new(setup: &Setup) -> Result<Self, Error> {
        let mut level: Level = Level::parse(include_str!("../../../data/lab/pile.ron"))?;
        let first: Vec3 = level.spawns[0].translation;
        let place = |i: usize| first + vec3((i % ROW) as f32 - 1.0, 0.0, -((i / ROW) as f32)) * APART;
        level.spawns = (0..DUMMIES).map(place).map(Transform::from_translation).collect();
        Ok(Self { troupe: Troupe::new(&setup.character, level)?, clock: Clock::default(), pace: 3.5, interval: 0.25 })
    }
}

impl Station for Pile {
    fn camera(&self) -> Orbit {
        Orbit::new(vec3(0.0, 1.2, 2.2), PI - 1.0, 0.35, 7.5)
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        vec![
            Knob::Slider("pace, m/s", &mut self.pace, 1.0..=5.0),
            Knob::Slider("seconds between two", &mut self.interval, 0.1..=0.5),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.clock.advance();
        let time: f32 = self.clock.lap(LAP).1;
        for index in self.troupe.indices() {
            if time == 0.0 {
                self.troupe.go_home(index)?;
            }
            let is_due: bool = time > index as f32 * self.interval;
            self.troupe.walk(index, if is_due { Vec3::Z * self.pace } else { Vec3::ZERO });
            if self.troupe.dummy(index).position().z > 0.0 && !self.troupe.dummy(index).ragdoll().is_dead() {
                self.troupe.ragdoll_mut(index)?.kill();
            }
        }
        self.troupe.tick();
        Ok(())
    }

    fn summary(&self) -> Summary {
        self.troupe.summary()
    }

    #[cfg(test)]
    fn ragdolls(&self) -> Vec<&sinew_ragdoll::Ragdoll> {
        self.troupe.game.fight.fighters().map(|dummy| dummy.ragdoll()).collect()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        self.troupe.draw(canvas, |_, _| String::new());
    }
}

#[test]
fn all_thirty_come_to_lie_in_a_pile_and_sleep() {
    for setup in Setup::both() {
        let mut station = Pile::new(&setup).unwrap();
        Setup::run(&mut station, (LAP / TICK) as u32 - 2);
        let (ragdolls, back_end) = (station.ragdolls(), setup.character.back_end());
        assert!(ragdolls.iter().all(|ragdoll| ragdoll.is_asleep()), "{back_end:?}");
        let shapes: Vec<_> = ragdolls.iter().flat_map(|ragdoll| ragdoll.hurt_shapes()).collect();
        let pairs = shapes
            .iter()
            .flat_map(|a| shapes.iter().filter(move |b| b.owner < a.owner).map(move |b| a.world().gap(b.world())));
        let (deepest, touching) =
            pairs.fold((0.0f32, 0), |(deepest, touching), gap| (deepest.max(-gap), touching + u32::from(gap < 2e-3)));
        // rapier's contacts give way under such a load.
        let allowed: f32 = if back_end == crate::sim::BackEnd::Sinew { 0.005 } else { 0.05 };
        assert!(deepest < allowed && touching > 60, "{back_end:?}: {deepest} m deep, with {touching} touching");
    }
}
