//! The four ways in which a ragdoll stays upright.

use super::*;
use crate::lab::dummy::Troupe;
use sinew_ragdoll::{BodyPart, Support};

const STANCES: [Support; 4] = [Support::Animated, Support::Puppet, Support::Balloon, Support::Stepping];
/// The seconds in which they walk out, are shoved, and walk back.
const PERIOD: f32 = 6.5;

pub struct Stances {
    troupe: Troupe,
    clock: Clock,
    pace: f32,
    shove: f32,
    strength: f32,
}

pub fn open(setup: &Setup) -> Opened {
    let mut troupe = Troupe::row(&setup.character)?;
    for (index, stance) in STANCES.into_iter().enumerate() {
        let ragdoll = troupe.ragdoll_mut(index)?;
        let mut settings = *ragdoll.settings();
        settings.support = stance;
        ragdoll.set_settings(settings)?;
    }
    Ok(Box::new(Stances { troupe, clock: Clock::default(), pace: 1.0, shove: 90.0, strength: 1.0 }))
}

impl Station for Stances {
    fn camera(&self) -> Orbit {
        Orbit::new(vec3(0.5, 1.3, 0.9), PI - 0.3, 0.15, 6.0)
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        vec![
            Knob::Slider("pace, m/s", &mut self.pace, 0.0..=1.6),
            Knob::Slider("shove, N·s", &mut self.shove, 0.0..=300.0),
            Knob::Slider("strength", &mut self.strength, 0.2..=2.0),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.clock.advance();
        let ahead = if self.clock.lap(PERIOD).1 < 3.2 { 1.8 } else { 0.0 };
        for index in self.troupe.indices() {
            self.troupe.head_for(index, self.troupe.home(index).translation + Vec3::Z * ahead, self.pace);
            let ((chest, point), ragdoll) = (self.troupe.part(index, BodyPart::Chest), self.troupe.ragdoll_mut(index)?);
            let _ = ragdoll.set_strength(self.strength);
            if self.clock.strikes(PERIOD, 3.2) {
                let _ = ragdoll.hit(chest, point, Vec3::NEG_Z * self.shove);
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
        self.troupe.draw(canvas, |index, dummy| format!("{:?}\n{:?}", STANCES[index], dummy.state()));
        // Strings and a balloon stand for the forces that hold those two up.
        let (puppet, balloon): (usize, usize) = (1, 2);
        if !self.troupe.dummy(puppet).state().is_down() {
            let ends = [(Role::LeftUpperArm, 0.25), (Role::RightUpperArm, -0.25)].map(|(role, x)| {
                let (root, shoulder) = (
                    self.troupe.stage.position(puppet, canvas.between),
                    self.troupe.joint(puppet, role, canvas.between),
                );
                canvas.rod(shoulder, root + vec3(x, 2.7, 0.0), 0.005, WHITE);
                root + vec3(x, 2.7, 0.0)
            });
            canvas.rod(ends[0], ends[1], 0.025, [0.3, 0.14, 0.04, 1.0]);
        }
        if !self.troupe.dummy(balloon).state().is_down() {
            let head: Vec3 = self.troupe.joint(balloon, Role::Head, canvas.between);
            canvas.rod(head, head + Vec3::Y, 0.005, WHITE);
            canvas.ball(head + Vec3::Y * 1.15, 0.22, RED);
        }
    }
}
