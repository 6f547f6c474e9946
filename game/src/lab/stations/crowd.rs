//! A battle, drawn instanced, with levels of detail.

use super::*;
use crate::screens::stage::Stage;
use crate::{Game, RollbackCheck};

const FIGHTERS: u32 = 100;

pub struct Crowd {
    game: Game,
    check: Option<RollbackCheck<Game>>,
    stage: Stage,
}

pub fn open(setup: &Setup) -> Opened {
    let mut game = Game::battle(&setup.character, setup.fighters.unwrap_or(FIGHTERS) as usize, setup.seed)?;
    if let Some(first) = game.fighters.first() {
        game.set_focus(first.position(), Game::NEAR);
    }
    let mut stage = Stage::new(&game);
    stage.look = FigureLook::with_levels(&setup.character.model);
    Ok(Box::new(Crowd { game, check: setup.check_rollback.then(RollbackCheck::default), stage }))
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
        let FigureLook { full_detail, show_levels, .. } = &mut self.stage.look;
        vec![
            Knob::Slider("full detail within, m", full_detail, 0.0..=30.0),
            Knob::Switch("colour by level", show_levels),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        match &mut self.check {
            Some(check) => check.tick(&mut self.game, &[]),
            None => self.game.tick(&[]),
        }
        self.stage.note(&self.game);
        self.stage.bursts.advance(TICK);
        Ok(())
    }

    fn summary(&self) -> Summary {
        self.check.as_ref().map_or_else(|| self.game.summary(), |check| check.summary(&self.game))
    }

    fn is_match(&self) -> bool {
        true
    }

    #[cfg(test)]
    fn ragdolls(&self) -> Vec<&sinew_ragdoll::Ragdoll> {
        self.game.fighters.iter().map(|fighter| &fighter.ragdoll).collect()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        self.stage.draw(&self.game, canvas.scene, canvas.between);
        let simulated = self.game.fighters.iter().filter(|fighter| !fighter.ragdoll.is_dormant());
        for shape in simulated.clone().flat_map(|fighter| fighter.ragdoll.hurt_shapes()) {
            if canvas.shows(Overlay::Bodies) {
                canvas.capsule(shape.world());
            }
        }
        canvas.note(format!("{} fighters, {} simulated", self.game.fighters.len(), simulated.count()));
        for (triangles, figures) in self.stage.look.census(canvas.scene) {
            canvas.note(format!("{figures} drawn with {triangles} triangles"));
        }
    }
}
