//! Bodies on their own feet. Each test is generic over the back end.

#[allow(dead_code, reason = "shared with the other tests")]
#[path = "../ragdoll/figures.rs"]
mod figures;
#[path = "../ragdoll/stage/on_solver.rs"]
mod physics;
#[allow(unused_imports, reason = "shared with the other tests")]
#[path = "../ragdoll/stage/mod.rs"]
mod stage;
mod trial;

/// Makes a test for each back end out of each generic function.
macro_rules! on_each_back_end {
    ($($test:ident),+ $(,)?) => {
        mod rapier {
            $(#[test] fn $test() { super::$test::<sinew_ragdoll::rapier3d::prelude::PhysicsWorld>() })+
        }
        mod solver {
            $(#[test] fn $test() { super::$test::<crate::trial::OnSolver>() })+
        }
    };
}

/// Makes a test on the solver alone, for what rapier's joints are too soft for.
macro_rules! on_the_solver {
    ($($test:ident),+ $(,)?) => {
        mod solver_only {
            $(#[test] fn $test() { super::$test::<crate::trial::OnSolver>() })+
        }
    };
}

mod bad_input;
mod creatures;
mod hand_over;
mod laws;
mod pushes;
mod reflexes;

fn man() -> trial::Subject {
    trial::Subject::new(stage::DEF.clone(), stage::STANDING.pose(), 1.8)
}
