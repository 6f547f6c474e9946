//! A plain list of shapes as the host.

use super::Physics;
use bevy::ecs::schedule::InternedSystemSet;
use bevy::prelude::*;
use sinew_physanim::host::{ColliderId, Host, ShapeList};

/// Characters in a game with no physics engine. Their level is the resource [`Shapes`].
#[derive(Clone, Copy, Debug)]
pub struct NoEngine;

/// The level under [`NoEngine`]. By default it is level ground at a height of zero. Shapes move on by their velocities.
#[derive(Resource, Clone, Debug, Deref, DerefMut)]
pub struct Shapes(pub ShapeList);

impl Default for Shapes {
    fn default() -> Self {
        Self(ShapeList::with_ground())
    }
}

impl Physics for NoEngine {
    type Param = ResMut<'static, Shapes>;

    fn host<'a>(shapes: &'a mut ResMut<'_, Shapes>) -> &'a mut (dyn Host + Sync + 'a) {
        &mut shapes.bypass_change_detection().0
    }

    fn step_sets() -> [InternedSystemSet; 3] {
        [Step::Prepare, Step::Move, Step::Move].map(|set| set.intern())
    }

    fn build(app: &mut App) {
        let prepare = |mut shapes: ResMut<Shapes>, time: Res<Time<Fixed>>| shapes.time_step = time.delta_secs();
        let step = |mut shapes: ResMut<Shapes>| shapes.step();
        app.init_resource::<Shapes>();
        app.add_systems(FixedPostUpdate, (prepare.in_set(Step::Prepare), step.in_set(Step::Move)).chain());
    }

    fn entity(_: ColliderId) -> Option<Entity> {
        None
    }
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Step {
    Prepare,
    Move,
}
