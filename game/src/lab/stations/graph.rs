//! One graph with a blend space, a layer, an additive and a montage of sections, beside its mirror image.

use super::*;
use crate::view::GearLook;
use sinew_anim_graph::GraphDef;
use sinew_anim_graph::def::{Linked, Mirror};
use sinew_rig::glam::Mat4;

pub struct Showcase {
    /// As it is, and mirrored.
    actors: [Actor; 2],
    gear: GearLook,
    root: Transform,
    scratch: Scratch,
    clock: Clock,
    roaming: bool,
    velocity: Vec3,
    guard: f32,
    flinch: f32,
    /// How many blows of the combo are chained.
    blows: u16,
}

pub fn open(Setup { character, .. }: &Setup) -> Opened {
    let def = GraphDef::from_ron(include_str!("../../../data/lab/showcase.graph.ron"))?;
    let mirrored = GraphDef::new(Mirror::new(Linked::new("template")));
    let mut actors = [Actor::linked(character, &def, &def)?, Actor::linked(character, &def, &mirrored)?];
    actors[0].held = [true, true, false];
    actors[1].paint = TEAM_COLORS[1];
    Ok(Box::new(Showcase {
        actors,
        gear: GearLook::new(),
        root: Transform::IDENTITY,
        scratch: Scratch::default(),
        clock: Clock::default(),
        roaming: true,
        velocity: Vec3::ZERO,
        guard: 0.0,
        flinch: 0.0,
        blows: 3,
    }))
}

impl Station for Showcase {
    fn camera(&self) -> Orbit {
        Orbit::new(Vec3::Y, PI, 0.25, 4.6)
    }

    fn focus(&self) -> Option<Vec3> {
        Some(vec3(0.2, 0.85, self.root.translation.z))
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        vec![
            Knob::Switch("roam the blend space", &mut self.roaming),
            Knob::Slider("side, m/s", &mut self.velocity.x, -1.4..=1.4),
            Knob::Slider("ahead, m/s", &mut self.velocity.z, -1.4..=6.0),
            Knob::Slider("guard layer", &mut self.guard, 0.0..=1.0),
            Knob::Slider("additive flinch", &mut self.flinch, 0.0..=1.0),
            Knob::Count("blows in the combo", &mut self.blows, 0..=3),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.clock.advance();
        if self.roaming {
            let angle = TAU * self.clock.lap(14.0).1 / 14.0;
            self.velocity = vec3(0.4 * (4.0 * angle).sin(), 0.0, 1.5 + 2.6 * (angle - 1.0).cos().powi(3));
        }
        // They keep to the floor, and to their own sides of the mirror.
        let moved = self.root.translation + self.velocity * TICK;
        self.root.translation = vec3(moved.x.clamp(-0.5, 1.2), 0.0, (moved.z + 150.0).rem_euclid(300.0) - 150.0);
        for (actor, side) in self.actors.iter_mut().zip([1.0, -1.0]) {
            let (graph, state) = (&actor.graph, &mut actor.state);
            state.set(graph.param("guard")?, self.guard);
            state.set(graph.param("flinch")?, self.flinch);
            let combo = graph.montage("combo")?;
            if self.blows > 0 && self.clock.strikes(7.0, 2.0) {
                graph.play(state, combo);
            }
            let sections =
                [graph.section(combo, "first")?, graph.section(combo, "second")?, graph.section(combo, "third")?];
            let playing = graph.playing(state, graph.slot_of(combo)).filter(|_| graph.is_open(state, "chain"));
            let mut chained = sections[..self.blows.into()].array_windows();
            if let Some(&[_, next]) = playing.and_then(|playing| chained.find(|pair| pair[0] == playing.section)) {
                graph.jump(state, next);
            }
            actor.animate(self.velocity, &mut self.scratch);
            actor.show(Transform::from_translation((self.root.translation + Vec3::X * 1.1) * vec3(side, 1.0, 1.0)));
        }
        Ok(())
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.floor();
        let (root, model) = self.actors[0].draw(canvas, "the graph");
        // The other's gear is a plain reflection, which its hands meet only if the graph mirrors the pose truly.
        let (grips, flip) = (self.actors[0].character.grips, Mat4::from_scale(vec3(-1.0, 1.0, 1.0)));
        let reflected =
            |grip: crate::gear::Grip| flip * (root * grip.in_hand(model.affine(grip.joint))).to_mat4() * flip;
        self.gear.sword(canvas.scene, reflected(grips.sword));
        self.gear.shield(canvas.scene, reflected(grips.shield), self.actors[1].paint);
        let (root, _) = self.actors[1].draw(canvas, "");
        canvas.label(root.translation + Vec3::Y * 2.2, "mirrored");
    }
}
