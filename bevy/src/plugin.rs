//! The plug-in, and the order of its systems.

use crate::fighter::{self, Fighting, Kinds};
use crate::parts::{self, Simulated};
use crate::physics::{HostOf, Physics};
use crate::{Characters, Fighter, Ragdoll, Rig, assets, events, rig};
use bevy::app::AnimationSystems;
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;
use std::marker::PhantomData;

/// Fighters, ragdolls, IK and traced weapons, in the world of the physics engine `P`.
///
/// Ticks run at the rate of [`Time<Fixed>`], which must be from 30 to 240 Hz.
pub struct SinewPlugin<P: Physics>(PhantomData<P>);

impl<P: Physics> Default for SinewPlugin<P> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<P: Physics> std::fmt::Debug for SinewPlugin<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(std::any::type_name::<Self>())
    }
}

/// The plug-in's systems, in the order in which they run in a frame.
///
/// `Decide`, `Drive` and `Settle` are in the fixed schedule in which your physics engine steps, or else in
/// [`FixedPostUpdate`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SinewSystems {
    /// In each tick: reads intents, runs bots, and moves and poses fighters. `Fight::adjust_pose` works after it.
    Decide,
    /// In each tick, before the engine's step: sweeps strikes, steps the bodies and pushes props.
    Drive,
    /// In each tick, after the engine's step: falls and get-ups, and the tick's events.
    Settle,
    /// In [`RunFixedMainLoop`], after the ticks: moves fighters' entities, so that a camera can follow in [`Update`].
    Place,
    /// In [`PostUpdate`], before Bevy's animation: finds rigs, builds kinds, and adds and removes characters.
    Prepare,
    /// In [`PostUpdate`], after Bevy's animation and before transforms are propagated: writes the joints.
    Pose,
    /// After that: sweeps each [`TracedWeapon`](crate::TracedWeapon).
    Trace,
}

/// Present once the tick has been given its schedule.
#[derive(Resource)]
pub(crate) struct TickSchedule {
    /// Whether the physics engine steps in that schedule too.
    #[cfg_attr(not(feature = "rapier"), expect(dead_code))]
    pub is_the_engines: bool,
}

impl<P: Physics> Plugin for SinewPlugin<P> {
    fn build(&self, app: &mut App) {
        use SinewSystems::{Place, Pose, Prepare, Trace};
        app.add_plugins((assets::plugin, events::plugin, register_types, P::build));
        app.init_resource::<Characters>().init_resource::<Kinds>().add_observer(parts::request_get_up);
        app.configure_sets(RunFixedMainLoop, Place.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop));
        app.add_systems(RunFixedMainLoop, fighter::place_fighters.in_set(Place));

        let after_animation = (Pose, Trace).chain().after(AnimationSystems).after(Prepare);
        app.configure_sets(
            PostUpdate,
            (Prepare.before(AnimationSystems), after_animation.before(TransformSystems::Propagate)),
        );
        let prepare = (
            (fighter::load_characters, rig::bind_rigs),
            (fighter::release_fighters, fighter::build_kinds),
            parts::prepare_parts,
            parts::release_ragdolls,
            remove_departed::<P>,
            fighter::spawn_fighters::<P>,
            (fighter::hide_unused_meshes, fighter::send_intents),
        );
        let pose = (
            (fighter::place_fighters, fighter::pose_fighters, fighter::show_items, fighter::show_missiles).chain(),
            #[cfg(feature = "pbr")]
            fighter::add_plain_meshes,
            (parts::read_poses, parts::plant_feet::<P>, parts::look, parts::show_ragdolls, parts::write_poses).chain(),
        );
        let systems =
            (prepare.chain().in_set(Prepare), pose.chain().in_set(Pose), parts::trace_weapons::<P>.in_set(Trace));
        app.add_systems(PostUpdate, systems.run_if(resource_exists::<TickSchedule>));
        if let Some(schedule) = step_schedule::<P>(app) {
            schedule_tick::<P>(app, schedule);
        }
    }

    /// The engine's plug-in may have been added after this one.
    fn finish(&self, app: &mut App) {
        if !app.world().contains_resource::<TickSchedule>() {
            match step_schedule::<P>(app) {
                Some(schedule) => schedule_tick::<P>(app, schedule),
                None => error!("Sinew does nothing, because the app lacks the plug-in of its physics engine"),
            }
        }
    }
}

/// The schedule in which the engine steps.
fn step_schedule<P: Physics>(app: &App) -> Option<InternedScheduleLabel> {
    let [_, step, _] = P::step_sets();
    let mut schedules = app.world().get_resource::<Schedules>()?.iter();
    schedules.find(|(_, own)| own.graph().system_sets.contains(step)).map(|(_, own)| own.label())
}

fn schedule_tick<P: Physics>(app: &mut App, engine: InternedScheduleLabel) {
    use SinewSystems::{Decide, Drive, Settle};
    let fixed = [
        FixedFirst.intern(),
        FixedPreUpdate.intern(),
        FixedUpdate.intern(),
        FixedPostUpdate.intern(),
        FixedLast.intern(),
    ];
    let schedule: InternedScheduleLabel = if fixed.contains(&engine) { engine } else { FixedPostUpdate.intern() };
    if schedule == engine {
        let [prepare, step, write_back] = P::step_sets();
        app.configure_sets(schedule, (Decide.after(prepare), Drive.before(step), Settle.after(write_back)));
    } else if !P::BRIDGES_FRAMES {
        warn!(
            "physics steps in {engine:?} and Sinew in {schedule:?}, so characters will shake on moving ground; give the physics plug-in that schedule"
        );
    }
    app.insert_resource(TickSchedule { is_the_engines: schedule == engine });
    app.configure_sets(schedule, (Decide, Drive, Settle).chain());
    let decide = (remove_departed::<P>, begin_tick::<P>, fighter::send_intents, fighter::decide::<P>);
    app.add_systems(schedule, decide.chain().in_set(Decide));
    app.add_systems(schedule, (parts::drive_ragdolls::<P>, fighter::drive::<P>).chain().in_set(Drive));
    app.add_systems(schedule, (fighter::settle::<P>, parts::settle_ragdolls::<P>).chain().in_set(Settle));
}

fn begin_tick<P: Physics>(mut characters: ResMut<Characters>, mut host: HostOf<P>, mut refused: Local<bool>) {
    let dt: f32 = P::host(&mut host).time_step();
    let result: Option<Result<(), sinew_fighter::Error>> = (dt != 0.0).then(|| characters.fight.set_time_step(dt));
    characters.is_ticking = result == Some(Ok(()));
    if let Some(Err(error)) = result.filter(|_| !*refused) {
        error!("characters stand still, because {error}");
    }
    *refused = dt != 0.0 && !characters.is_ticking;
}

/// Takes out the bodies of entities that have been despawned or disabled, or have lost their component or their scene.
fn remove_departed<P: Physics>(
    mut characters: ResMut<Characters>,
    mut host: HostOf<P>,
    fighters: Query<(), (With<Fighter>, With<Fighting>, With<Rig>)>,
    ragdolls: Query<(), (With<Ragdoll>, With<Simulated>, With<Rig>)>,
) {
    characters.remove_departed(P::host(&mut host), |own| fighters.contains(own), |own| ragdolls.contains(own));
}

/// For games that do without Bevy's automatic registration.
fn register_types(app: &mut App) {
    use crate::{
        Bot, Character, FootIk, Intent, LookAt, LowDetail, Missile, NotScenery, Posture, Problems, TracedWeapon, Vitals,
    };
    app.register_type::<(Fighter, Intent, Bot, LowDetail, Vitals, Posture, Missile)>();
    app.register_type::<(Character, NotScenery, Problems, Ragdoll, FootIk, LookAt, TracedWeapon)>();
}
