//! A battle, drawn instanced, with levels of detail.

use super::*;
use crate::battle::Battle;
use crate::sim::{Match, RollbackCheck};
use crate::view::Stage;

const FIGHTERS: u32 = 100;

pub struct Crowd {
    battle: Battle,
    check: RollbackCheck<Battle>,
    stage: Stage,
}

pub fn open(Setup { character, flags, .. }: &Setup) -> Opened {
    let mut battle: Battle = Battle::new(character, flags.fighters.unwrap_or(FIGHTERS) as usize, flags.seed)?;
    battle.set_focus(battle.game().fighter(0).position(), Battle::NEAR);
    let mut stage: Stage = Stage::new(battle.game());
    stage.looks.iter_mut().for_each(|(kind, look)| *look = FigureLook::with_levels(kind.model()));
    Ok(Box::new(Crowd { battle, check: RollbackCheck::new(flags.check_rollback), stage }))
}

impl Station for Crowd {
    fn camera(&self) -> Orbit {
        Orbit::new(self.focus().unwrap_or_default(), 0.8, 0.28, 6.0)
    }

    /// The pair in one corner, so that the others recede behind them.
    fn focus(&self) -> Option<Vec3> {
        Some(self.stage.position(0, 1.0).with_y(1.5))
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        let (_, FigureLook { full_detail, show_levels, .. }) = &mut self.stage.looks[0];
        vec![
            Knob::Slider("full detail within, m", full_detail, 0.0..=30.0),
            Knob::Switch("colour by level", show_levels),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.check.tick(&mut self.battle, &[]);
        self.stage.note(self.battle.game());
        self.stage.bursts.advance(TICK);
        Ok(())
    }

    fn summary(&self) -> Summary {
        self.check.summary(&self.battle)
    }

    fn is_match(&self) -> bool {
        true
    }

    #[cfg(test)]
    fn ragdolls(&self) -> Vec<&sinew_ragdoll::Ragdoll> {
        self.battle.game().fight.fighters().map(|fighter| fighter.ragdoll()).collect()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let game = self.battle.game();
        self.stage.draw(game, canvas.scene, canvas.between);
        let simulated = game.fight.fighters().filter(|fighter| !fighter.ragdoll().is_dormant());
        simulated.clone().for_each(|fighter| canvas.fighter(fighter));
        canvas.note(format!("{} fighters, {} simulated", game.members.len(), simulated.count()));
        for (triangles, figures) in self.stage.looks[0].1.census(canvas.scene) {
            canvas.note(format!("{figures} drawn with {triangles} triangles"));
        }
    }
}
