//! Clips on the skeleton that they were made for, beside the same clips retargeted onto the character.

use super::*;
use crate::gear::{Grips, held_in};
use sinew_retarget::{Retargeter, Settings, standard_form};
use sinew_rig::{Clip, Model, Role};

/// How far each figure stands from the middle, in metres.
const APART: Vec3 = vec3(0.85, 0.0, 0.0);

/// A file of clips.
struct Source {
    name: String,
    model: Model,
    /// The same at the character's size, standing on the ground and facing +Z.
    upright: Model,
    look: FigureLook,
    /// For the game's own clips, which hold gear.
    grips: Option<Grips>,
}

impl Source {
    fn new(name: String, model: Model, grips: Option<Grips>, onto: &Model) -> Result<Self, Error> {
        if model.clips.is_empty() {
            return Err(format!("{name}: it has no clips").into());
        }
        let upright = Retargeter::new(&model, onto).and_then(|way| standard_form(&model, way.scale()));
        let upright = upright.map_err(|error| format!("{name}: {error}"))?;
        model.warnings.iter().for_each(|warning| crate::cli::warn(format!("{name}: {warning}")));
        Ok(Self { name, look: undyed(&upright), model, upright, grips })
    }
}

/// A model in its own colours.
fn undyed(model: &Model) -> FigureLook {
    let mut look = FigureLook::new(model);
    look.dye = 0.0;
    look
}

#[derive(Clone, Copy, PartialEq)]
struct Choice {
    clip: usize,
    ik: bool,
    in_place: bool,
}

pub struct Viewer {
    character: Arc<Character>,
    look: FigureLook,
    sources: Vec<Source>,
    /// Every clip, as its source and its place there.
    clips: Vec<(usize, usize)>,
    wanted: Choice,
    repeat: bool,
    baked: Option<(Choice, Clip)>,
    time: f32,
    /// The source and the result.
    figures: [Figure; 2],
    /// What keeps the source beside the result, wherever its file starts it.
    shift: Vec3,
}

pub fn open(setup: &Setup) -> Opened {
    let (character, mut sources) = (setup.character.clone(), Vec::new());
    for path in &setup.clips {
        sources.push(Source::new(path.display().to_string(), Model::load(path)?, None, &character.model)?);
    }
    if sources.is_empty() {
        let ours = Character::mannequin()?;
        sources.push(Source::new("the mannequin".into(), ours.model, Some(ours.grips), &character.model)?);
    }
    let clips = sources.iter().enumerate().flat_map(|(i, source)| (0..source.model.clips.len()).map(move |j| (i, j)));
    let clips: Vec<_> = clips.collect();
    let names: Vec<&str> = clips.iter().map(|&(source, clip)| sources[source].model.clips[clip].name()).collect();
    let own = setup.clips.is_empty().then_some("slash");
    let clip = setup.clip.as_deref().or(own).map_or(Ok(0), |first| {
        let numbered = first.parse().ok().filter(|&index| index < names.len());
        let found = names.iter().position(|&name| name == first).or(numbered);
        found.ok_or_else(|| format!("there is no clip `{first}`; there are {}", names.join(", ")))
    })?;
    Ok(Box::new(Viewer {
        look: undyed(&character.model),
        figures: [(); 2].map(|()| Figure::new(&character.model.skeleton, Transform::IDENTITY)),
        wanted: Choice { clip, ik: true, in_place: false },
        repeat: setup.clip.is_some(),
        baked: None,
        time: 0.0,
        shift: Vec3::ZERO,
        character,
        sources,
        clips,
    }))
}

impl Station for Viewer {
    fn camera(&self) -> Orbit {
        Orbit::new(self.focus().unwrap_or_default(), PI - 0.3, 0.15, 4.0)
    }

    fn focus(&self) -> Option<Vec3> {
        Some(self.figures[1].position(self.character.humanoid.joint(Role::Hips)).with_y(1.0) - APART)
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        let names = self.sources.iter().flat_map(|source| &source.model.clips).map(Clip::name).collect();
        vec![
            Knob::Choice("clip", &mut self.wanted.clip, names),
            Knob::Switch("repeat this clip", &mut self.repeat),
            Knob::Switch("keep contacts with IK", &mut self.wanted.ik),
            Knob::Switch("in place", &mut self.wanted.in_place),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.time += TICK;
        match &self.baked {
            Some((choice, _)) if choice.clip != self.wanted.clip => self.time = 0.0,
            // A clip of a single pose is held long enough to be seen.
            Some((_, clip)) if self.time > clip.duration().max(0.5) => {
                self.wanted.clip = (self.wanted.clip + usize::from(!self.repeat)) % self.clips.len();
                self.time = 0.0;
            }
            Some(_) => {}
            None => self.time = 0.0,
        }
        let (wanted, (source, index)) = (self.wanted, self.clips[self.wanted.clip]);
        let (Source { name, model, upright, .. }, target) = (&self.sources[source], &self.character.model);
        let fresh = self.baked.as_ref().is_none_or(|(choice, _)| *choice != wanted);
        if fresh {
            let settings = Settings::new().with_ik(wanted.ik).with_in_place(wanted.in_place);
            let clip =
                Retargeter::with_settings(model, target, &settings).and_then(|way| way.bake(&model.clips[index]));
            self.baked = Some((wanted, clip.map_err(|error| format!("{name}: {error}"))?));
            self.figures[0] = Figure::new(&upright.skeleton, Transform::IDENTITY);
        }
        let Some((_, result)) = &self.baked else { return Ok(()) };
        let [(from, from_hips), (onto, onto_hips)] =
            [(upright, &upright.clips[index]), (target, result)].map(|(model, clip)| {
                let mut pose = Pose::new(&model.skeleton);
                clip.sample(self.time, &mut pose);
                let hips = model.humanoid.as_ref().map(|humanoid| humanoid.joint(Role::Hips));
                let hips = hips.map_or(Vec3::ZERO, |hips| pose.model_affine(&model.skeleton, hips).translation.into());
                (pose, hips)
            });
        let cut = fresh || self.time == 0.0;
        if cut || wanted.in_place {
            self.shift = (onto_hips - from_hips).with_y(0.0);
        }
        let show = if cut { Figure::cut } else { Figure::show };
        show(&mut self.figures[0], Transform::from_translation(self.shift - APART), &from);
        show(&mut self.figures[1], Transform::from_translation(APART), &onto);
        Ok(())
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.floor();
        let Some((choice, clip)) = &self.baked else { return };
        let source = &self.sources[self.clips[choice.clip].0];
        let held = source.grips.map_or([false; 3], |_| held_in(clip.name()));
        if source.upright.meshes.is_empty() {
            canvas.stick_figure(&self.figures[0], TEAM_COLORS[1]);
        } else {
            let (root, model) = canvas.pose(&self.figures[0]);
            source.look.draw(canvas.scene, root.into(), &model, TEAM_COLORS[1]);
            if let Some(grips) = source.grips {
                // The upright form has one joint more, ahead of the others.
                let place = |grip: crate::gear::Grip| {
                    root.to_mat4() * model.matrix(JointId::new(grip.joint.index() + 1)) * grip.offset.to_mat4()
                };
                let hands = [grips.sword, grips.shield, grips.bow].map(place);
                source.look.draw_gear(canvas.scene, hands, held, TEAM_COLORS[1]);
            }
        }
        let (root, model) = canvas.pose(&self.figures[1]);
        self.look.draw_armed(canvas.scene, root.into(), &model, &self.character.grips, held, TEAM_COLORS[0]);
        let middle = self.focus().unwrap_or_default().with_y(2.0);
        canvas.label(middle - APART, "source");
        canvas.label(middle + APART, "result");
        canvas.note(format!("{}, from {}", clip.name(), source.name.rsplit(['/', '\\']).next().unwrap_or_default()));
        canvas.note(format!("{:.2} of {:.2} s", self.time.min(clip.duration()), clip.duration()));
    }
}
