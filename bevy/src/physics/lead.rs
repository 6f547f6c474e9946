//! Bridges the clocks when bevy_rapier steps once in a frame, as it does by default, and Sinew in fixed ticks.
//!
//! A tick sees each moving body where it will be at the tick's own time, and not where the last frame left it. Fighters are
//! drawn a tick late, so that time is a tick ahead, and they are drawn on a deck where it is drawn.

use crate::SinewSystems::{Decide, Drive, Settle};
use crate::plugin::TickSchedule;
use bevy::prelude::*;
use bevy_rapier3d::plugin::context::SimulationToRenderTime;
use bevy_rapier3d::prelude::{DefaultRapierContext, TimestepMode};

/// Each frame has this share in the pace, so that one long frame is no jerk of the ground.
const SMOOTHING: f32 = 0.05;

/// How rapier's world is to be seen. Between ticks, and when both step together, it is seen as it is.
#[derive(Resource, Debug, Default)]
pub(super) struct Lead {
    /// So many of rapier's seconds on.
    pub seconds: f32,
    /// rapier's seconds for each of the game's, of late. By default it slows down under 60 frames a second.
    pub pace: Option<f32>,
    /// The same in this frame.
    frame_pace: f32,
}

pub(super) fn plugin(app: &mut App) {
    let are_apart = |schedule: Option<Res<TickSchedule>>| schedule.is_some_and(|own| !own.is_the_engines);
    app.init_resource::<Lead>();
    app.add_systems(RunFixedMainLoop, note_pace.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop).run_if(are_apart));
    let in_tick = (lead_to_start.before(Decide), lead_to_end.after(Drive).before(Settle), end_lead.after(Settle));
    app.add_systems(FixedPostUpdate, in_tick.run_if(are_apart));
}

fn note_pace(mut lead: ResMut<Lead>, mode: Res<TimestepMode>, frame: Res<Time<Virtual>>) {
    let delta: f32 = frame.delta_secs();
    if delta > 0.0 {
        lead.frame_pace = match *mode {
            TimestepMode::Fixed { dt, .. } => dt / delta,
            TimestepMode::Variable { max_dt, time_scale, .. } => time_scale.min(max_dt / delta),
            TimestepMode::Interpolated { time_scale, .. } => time_scale,
        };
        lead.pace = Some(lead.pace.unwrap_or(lead.frame_pace).lerp(lead.frame_pace, SMOOTHING));
    }
}

fn lead_to_start(
    mut lead: ResMut<Lead>,
    (frame, tick): (Res<Time<Virtual>>, Res<Time<Fixed>>),
    contexts: Query<&SimulationToRenderTime, With<DefaultRapierContext>>,
) {
    let since_frame: f32 = frame.delta_secs() - tick.overstep().as_secs_f32();
    lead.seconds = lead.frame_pace * (since_frame + contexts.iter().next().map_or(0.0, |own| own.diff));
}

fn lead_to_end(mut lead: ResMut<Lead>, tick: Res<Time<Fixed>>) {
    lead.seconds += lead.pace.unwrap_or(1.0) * tick.delta_secs();
}

fn end_lead(mut lead: ResMut<Lead>) {
    lead.seconds = 0.0;
}
