//! A walk off a ledge, a tumble down the stairs, and a get-up.

use super::*;
use crate::lab::dummy::Troupe;
use crate::sim::Level;
use sinew_ragdoll::{Reflexes, State};

pub struct Ledge {
    troupe: Troupe,
    /// For each dummy, the seconds that it has yet to stand still.
    waits: [f32; 3],
    pace: f32,
    muscles: f32,
    reflexes: bool,
}

pub fn open(setup: &Setup) -> Opened {
    Ok(Box::new(Ledge::new(setup)?))
}

impl Ledge {
    fn new(setup: &Setup) -> Result<Self, Error> {
        let troupe = Troupe::new(&setup.character, Level::parse(include_str!("../../../data/lab/ledge.ron"))?)?;
        Ok(Self { troupe, waits: [0.2, 3.4, 7.4], pace: 1.4, muscles: 8.0, reflexes: true })
    }
}

impl Station for Ledge {
    fn camera(&self) -> Orbit {
        Orbit::new(vec3(0.4, 1.8, 2.6), PI - 0.9, 0.18, 10.2)
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        vec![
            Knob::Slider("pace, m/s", &mut self.pace, 0.8..=4.0),
            Knob::Slider("falling muscles, Hz", &mut self.muscles, 0.0..=16.0),
            Knob::Switch("reflexes", &mut self.reflexes),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        for (index, wait) in self.waits.iter_mut().enumerate() {
            let ragdoll = self.troupe.ragdoll_mut(index)?;
            let mut settings = *ragdoll.settings();
            settings.reflexes = if self.reflexes { Reflexes::ALL } else { Reflexes::NONE };
            settings.falling_muscles.frequency = self.muscles;
            settings.thresholds.drop_speed = 1.5;
            ragdoll.set_settings(settings)?;

            *wait = if ragdoll.state() == State::Upright { *wait - TICK } else { 0.8 };
            let is_below: bool = self.troupe.dummy(index).position().y < self.troupe.home(index).translation.y - 1.0;
            self.troupe.walk(index, if *wait < 0.0 { Vec3::Z * self.pace } else { Vec3::ZERO });
            if is_below && *wait < 0.0 {
                self.troupe.go_home(index)?;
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
        self.troupe.draw(canvas, |_, dummy| format!("{:?}", dummy.state()));
    }
}

#[test]
fn each_dummy_falls_gets_up_below_and_starts_again() {
    for setup in Setup::both() {
        let mut station = Ledge::new(&setup).unwrap();
        let mut stages = [0; 3];
        for _ in 0..1500 {
            station.tick().unwrap();
            for (index, stage) in stages.iter_mut().enumerate() {
                let (state, head) =
                    (station.troupe.dummy(index).state(), station.troupe.joint(index, Role::Head, 1.0).y);
                let standing = state == State::Upright;
                let script =
                    [state == State::Falling, state == State::GettingUp, standing && head < 3.0, head > 4.5, false];
                *stage += usize::from(script[*stage]);
            }
        }
        assert_eq!(stages, [4; 3]);
    }
}
