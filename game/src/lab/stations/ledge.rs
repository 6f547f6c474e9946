//! A walk off a ledge, a tumble down the stairs, and a get-up.

use super::*;
use crate::lab::dummy::Troupe;
use crate::lab::set::Set;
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
        let troupe =
            Troupe::new(&setup.character, "idle_easy", Set::new(include_str!("../../../data/lab/ledge.ron"))?)?;
        Ok(Self { troupe, waits: [0.2, 3.4, 7.4], pace: 1.4, muscles: 8.0, reflexes: true })
    }
}

impl Station for Ledge {
    fn camera(&self) -> Orbit {
        Orbit::new(vec3(0.4, 2.0, 2.0), PI - 0.8, 0.18, 9.2)
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        vec![
            Knob::Slider("pace, m/s", &mut self.pace, 0.8..=4.0),
            Knob::Slider("falling muscles, Hz", &mut self.muscles, 0.0..=16.0),
            Knob::Switch("reflexes", &mut self.reflexes),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        for (dummy, wait) in self.troupe.dummies.iter_mut().zip(&mut self.waits) {
            let mut settings = *dummy.ragdoll.settings();
            settings.reflexes = if self.reflexes { Reflexes::ALL } else { Reflexes::NONE };
            settings.falling_muscles.frequency = self.muscles;
            settings.thresholds.drop_speed = 1.5;
            dummy.ragdoll.set_settings(settings)?;

            *wait = if dummy.ragdoll.state() == State::Upright { *wait - TICK } else { 0.8 };
            let below = dummy.mover.root.translation.y < dummy.home.translation.y - 1.0;
            dummy.wish = if *wait < 0.0 { Vec3::Z * self.pace } else { Vec3::ZERO };
            if below && *wait < 0.0 {
                dummy.go_home(&mut self.troupe.set);
            }
        }
        self.troupe.tick()
    }

    fn summary(&self) -> Summary {
        self.troupe.summary.clone()
    }

    #[cfg(test)]
    fn ragdolls(&self) -> Vec<&sinew_ragdoll::Ragdoll> {
        self.troupe.dummies.iter().map(|dummy| &dummy.ragdoll).collect()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        self.troupe.draw(canvas, |_, dummy| format!("{:?}", dummy.ragdoll.state()));
    }
}

#[test]
fn each_dummy_falls_gets_up_below_and_starts_again() {
    let mut station = Ledge::new(&Setup::plain()).unwrap();
    let mut stages = [0; 3];
    for _ in 0..1500 {
        station.tick().unwrap();
        for (dummy, stage) in station.troupe.dummies.iter().zip(&mut stages) {
            let (state, head) = (dummy.ragdoll.state(), dummy.actor.position(Role::Head).y);
            let standing = state == State::Upright;
            let script =
                [state == State::Falling, state == State::GettingUp, standing && head < 3.0, head > 4.5, false];
            *stage += usize::from(script[*stage]);
        }
    }
    assert_eq!(stages, [4; 3]);
}
