//! Creatures with and without legs, from one graph, with a set of faces each.

use super::*;
use crate::lab::creature::{Creature, SETS, Softness, Species};

const PAINTS: [Color; SETS] =
    [[0.62, 0.17, 0.08, 1.0], [0.1, 0.42, 0.55, 1.0], [0.2, 0.5, 0.08, 1.0], [0.5, 0.16, 0.45, 1.0]];
const NAMES: [&str; SETS] = ["Coral", "Blue", "Green", "Violet"];
/// The radius of the line's path, in metres.
const PATH: f32 = 20.0;

pub struct Legless {
    /// Every second one has no legs.
    creatures: Vec<Creature>,
    angle: f32,
    clock: Clock,
    pace: f32,
    softness: Softness,
}

pub fn open(setup: &Setup) -> Opened {
    let species = Arc::new(Species::new()?);
    let creature =
        |i: usize| Creature::new(&species, i % 2 == 1, PAINTS[i], i, setup.flags.seed.wrapping_add(i as u64));
    let creatures = (0..SETS).map(creature).collect::<Result<_, _>>()?;
    Ok(Box::new(Legless { creatures, angle: 0.0, clock: Clock::default(), pace: 0.6, softness: Softness::USUAL }))
}

impl Station for Legless {
    fn camera(&self) -> Orbit {
        Orbit::new(self.focus().unwrap_or_default(), PI, 0.12, 3.7)
    }

    fn focus(&self) -> Option<Vec3> {
        Some(circling(PATH - 0.4, self.angle).translation + Vec3::Y * 0.45)
    }

    fn heading(&self) -> f32 {
        self.angle
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        [Knob::Slider("pace, m/s", &mut self.pace, 0.0..=1.4)].into_iter().chain(self.softness.knobs()).collect()
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.clock.advance();
        self.angle = (self.angle + self.pace * TICK / PATH) % TAU;
        if self.clock.strikes(3.0, 0.3) {
            self.creatures[self.clock.lap(3.0).0 % SETS].mock()?;
        }
        for (index, creature) in self.creatures.iter_mut().enumerate() {
            let root = circling(PATH + 1.2 - 0.8 * index as f32, self.angle);
            creature.walk(root, root.rotation * Vec3::Z * self.pace);
            creature.show(self.softness)?;
        }
        Ok(())
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.floor();
        self.creatures.iter().zip(NAMES).for_each(|(creature, name)| creature.draw(canvas, name));
    }
}
