//! Clips on the skeleton that they were made for, beside the same clips on the character. An attack gets a target.

mod source;
#[cfg(test)]
mod tests;
mod trial;

use super::*;
use crate::sim::{Character, FighterType, MAN_HEIGHT, Sources};
use crate::view::Outfit;
use sinew_fighter::{Asset, Attack, ClipInfo, Fight, Kind, KindBuilder, Loadout, Style, Use, starter};
use sinew_retarget::{Map, Retargeter, Settings};
use sinew_rig::{Clip, Model, files};
use source::Source;
use std::collections::BTreeMap;
use trial::Trial;

/// How far each figure stands from the middle, in metres for a man.
const APART: Vec3 = vec3(0.95, 0.0, 0.0);
/// With a target, the middle of the picture is this much further toward it.
const TOWARD_TARGET: Vec3 = vec3(1.5, 0.0, 0.0);
/// A clip of a single pose is held for this many seconds, so that it can be seen.
const SHORTEST: f32 = 0.5;
/// The largest bone map that is read, in bytes.
const LARGEST_MAP: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
struct Choice {
    clip: usize,
    ik: bool,
    in_place: bool,
    with_target: bool,
}

/// What the character does with the chosen clip.
enum Showing {
    /// It plays it as retargeted, holding these items.
    Clip(Box<Clip>, Outfit),
    /// It makes the attack. Of a long take, that is the part with this index, which starts at this time in seconds.
    Attack(Box<Trial>, usize, f32),
}

pub struct Viewer {
    character: Character,
    builder: KindBuilder,
    /// The one that the flags give, and one for each loadout that a clip has called for, by that loadout's name.
    kind: Kind,
    others: BTreeMap<String, Kind>,
    /// What attacks are made on.
    target: Kind,
    has_loadout: bool,
    is_starter: bool,
    look: FigureLook,
    sources: Vec<Source>,
    /// Every clip, as its source and its place there.
    clips: Vec<(usize, usize)>,
    wanted: Choice,
    repeat: bool,
    /// Where the target stands, as a fraction of the attack's reach.
    distance: f32,
    shown: Option<(Choice, Showing)>,
    time: f32,
    /// The source and the result.
    figures: [Figure; 2],
    /// What keeps the source beside the result, wherever its file starts it.
    shift: Vec3,
}

pub fn open(setup: &Setup) -> Opened {
    Ok(Box::new(Viewer::new(setup)?))
}

/// The loadout that clips of a style are made for.
fn usual_loadout(style: Style) -> Loadout {
    match style {
        Style::Unarmed => Loadout::unarmed(),
        Style::TwoHanded => Loadout::two_handed(),
        Style::Dual => Loadout::dual(),
        Style::Spear => Loadout::spear(),
        Style::Bow => Loadout::bow(),
        _ => Loadout::sword_and_shield(),
    }
}

/// What the starter clip of this name holds throughout.
fn starter_loadout(name: &str) -> Option<Loadout> {
    Some(match name {
        "jab" | "cross" | "kick" => Loadout::unarmed(),
        "ready_sword" | "ready_fencer" | "parry" => Loadout::sword(),
        "ready_two_handed" => Loadout::two_handed(),
        "ready_dual" | "left_slash" => Loadout::dual(),
        "ready_spear" | "spear_jab" | "spear_lunge" => Loadout::spear(),
        "ready_bow" | "shoot" => Loadout::bow(),
        "ready_both" | "ready_shouldered" | "guard" | "slash" | "backhand" | "thrust" | "heavy" | "stagger"
        | "dodge" | "get_up_back" | "get_up_front" | "run" | "sprint" => Loadout::sword_and_shield(),
        _ => return None,
    })
}

impl Viewer {
    fn new(Setup { flags, .. }: &Setup) -> Result<Self, Error> {
        let character: Character = Character::load(&Sources { clips: Vec::new(), ..flags.sources.clone() })?;
        let packs: Vec<Model> = flags.sources.clips.iter().map(Model::load).collect::<Result<_, _>>()?;
        let assets: Vec<Asset> =
            packs.iter().zip(&flags.sources.clips).map(|(pack, file)| Asset::new(pack.clone(), file)).collect();
        let builder =
            assets.iter().cloned().fold(character.builder(&FighterType::named("soldier")?)?, KindBuilder::clips);
        let kind: Kind = character.drawable(builder.clone())?;

        let mut sources: Vec<Source> = Vec::new();
        for (mut pack, file) in packs.into_iter().zip(&flags.sources.clips) {
            if let Some(map) = &flags.sources.map {
                let is_character: bool = Some(file) == flags.sources.character.as_ref();
                let end = if is_character { sinew_retarget::End::Target } else { sinew_retarget::End::Source };
                pack.humanoid =
                    Some(Map::from_ron(&files::read_text(map, LARGEST_MAP)?.content)?.humanoid(end, &pack)?);
            }
            sources.push(Source::new(file.display().to_string(), pack, &kind)?);
        }
        let is_starter: bool = sources.is_empty();
        if is_starter {
            sources.push(Source::new("the starter clips".into(), starter::model().clone(), &kind)?);
        }
        let clips =
            sources.iter().enumerate().flat_map(|(i, source)| (0..source.model.clips.len()).map(move |j| (i, j)));
        let clips: Vec<(usize, usize)> = clips.collect();
        let names: Vec<&str> = clips.iter().map(|&(source, clip)| sources[source].model.clips[clip].name()).collect();
        let clip: usize = flags.clip.as_deref().or(is_starter.then_some("slash")).map_or(Ok(0), |first| {
            let numbered = first.parse().ok().filter(|&index| index < names.len());
            let in_kind = || kind.clips().iter().position(|info| !info.is_starter && info.name == first);
            let found = names.iter().position(|&name| name == first).or_else(in_kind).or(numbered);
            found.ok_or_else(|| format!("there is no clip `{first}`; there are {}", names.join(", ")))
        })?;
        let mut look: FigureLook = FigureLook::new(kind.model());
        look.dye = 0.0;
        Ok(Self {
            figures: [(); 2].map(|()| Figure::new(&kind.model().skeleton, Transform::IDENTITY)),
            wanted: Choice { clip, ik: true, in_place: false, with_target: true },
            repeat: flags.clip.is_some(),
            has_loadout: flags.sources.loadout.is_some(),
            others: BTreeMap::new(),
            target: character
                .drawable(character.builder(&FighterType::named("dummy")?)?.loadout(Loadout::unarmed()))?,
            distance: 0.8,
            shown: None,
            time: 0.0,
            shift: Vec3::ZERO,
            character,
            builder,
            kind,
            is_starter,
            look,
            sources,
            clips,
        })
    }

    fn size(&self) -> f32 {
        self.kind.height() / MAN_HEIGHT
    }

    fn source_clip(&self, clip: usize) -> (&Source, usize) {
        (&self.sources[self.clips[clip].0], self.clips[clip].1)
    }

    /// A clip's index among those of a kind. The user's come first there, in our order.
    fn index_in(&self, kind: &Kind, clip: usize) -> Option<usize> {
        let (source, index) = self.source_clip(clip);
        let name: &str = source.model.clips[index].name();
        if self.is_starter { kind.clips().iter().position(|info| info.name == name) } else { Some(clip) }
    }

    /// The kind with the loadout of the flags, or else with the one that a clip was made for, if that is known.
    fn armed_for(&mut self, clip: usize) -> Result<Option<Kind>, Error> {
        if self.has_loadout {
            return Ok(Some(self.kind.clone()));
        }
        let (source, index) = self.source_clip(clip);
        let holds = |info: &&ClipInfo| info.usage == Use::Attack || info.style != Style::Any;
        let loadout: Option<Loadout> = match self.is_starter {
            true => starter_loadout(source.model.clips[index].name()),
            false => self.kind.clips().get(clip).filter(holds).map(|info| usual_loadout(info.style)),
        };
        let Some(loadout) = loadout else { return Ok(None) };
        if self.kind.loadouts().any(|own| own.name == loadout.name) {
            return Ok(Some(self.kind.clone()));
        }
        if !self.others.contains_key(&loadout.name) {
            self.others
                .insert(loadout.name.clone(), self.character.drawable(self.builder.clone().loadout(loadout.clone()))?);
        }
        Ok(self.others.get(&loadout.name).cloned())
    }

    /// The attack with this index among those that the wanted clip makes, if there is one.
    fn attack(&mut self, part: usize) -> Result<Option<Showing>, Error> {
        let Some(kind) = self.armed_for(self.wanted.clip)?.filter(|_| self.wanted.with_target) else { return Ok(None) };
        let index: Option<usize> = self.index_in(&kind, self.wanted.clip);
        let Some(attack): Option<&Attack> = kind.attacks(0).iter().filter(|own| Some(own.clip) == index).nth(part)
        else {
            return Ok(None);
        };
        // A part of a long take is named after the time at which it starts.
        let start = attack
            .name
            .strip_prefix(&kind.clips()[attack.clip].name)
            .and_then(|rest| rest.split(' ').nth(2)?.parse().ok());
        let root = Transform::new(APART * self.size(), Quat::from_rotation_y(PI / 2.0));
        Ok(Some(Showing::Attack(
            Trial::new([&kind, &self.target], attack, root, self.distance, self.character.back_end())?.into(),
            part,
            start.unwrap_or(0.0),
        )))
    }

    /// Starts the wanted clip.
    fn start(&mut self) -> Result<(), Error> {
        let result: Showing = match self.attack(0)? {
            Some(attack) => attack,
            None => {
                let armed: Option<Kind> = self.armed_for(self.wanted.clip)?;
                let (source, index) = self.source_clip(self.wanted.clip);
                let settings: Settings = Settings::new().with_ik(self.wanted.ik).with_in_place(self.wanted.in_place);
                let clip = Retargeter::with_settings(&source.model, self.kind.model(), &settings)
                    .and_then(|retargeter| retargeter.bake(&source.model.clips[index]));
                let clip: Clip = clip.map_err(|error| format!("{}: {error}", source.name))?;
                self.look = FigureLook::new(armed.as_ref().unwrap_or(&self.kind).model());
                self.look.dye = 0.0;
                Showing::Clip(clip.into(), armed.as_ref().map(outfit).transpose()?.unwrap_or_default())
            }
        };
        self.figures[0] = Figure::new(&self.source_clip(self.wanted.clip).0.upright.skeleton, Transform::IDENTITY);
        (self.shown, self.time) = (Some((self.wanted, result)), 0.0);
        Ok(())
    }

    /// Moves the time on, and returns whether that has started something.
    fn advance(&mut self) -> Result<bool, Error> {
        match &mut self.shown {
            Some((choice, _)) if *choice != self.wanted => {}
            Some((_, Showing::Clip(clip, _))) if self.time + TICK <= clip.duration().max(SHORTEST) => {
                self.time += TICK;
                return Ok(false);
            }
            Some((_, Showing::Attack(trial, _, start))) if !trial.is_over() => {
                trial.tick();
                self.time = *start + trial.clock;
                return Ok(false);
            }
            Some((_, result)) => {
                if let Showing::Attack(_, part, _) = *result
                    && let Some(next @ Showing::Attack(_, _, start)) = self.attack(part + 1)?
                {
                    (self.shown, self.time) = (Some((self.wanted, next)), start);
                    return Ok(true);
                }
                self.wanted.clip = (self.wanted.clip + usize::from(!self.repeat)) % self.clips.len();
            }
            None => {}
        }
        self.start().map(|()| true)
    }
}

/// What a fighter of a kind holds.
fn outfit(kind: &Kind) -> Result<Outfit, Error> {
    let (mut fight, mut outfit) = (Fight::new(TICK)?, Outfit::default());
    let id = fight.spawn(kind, &mut rapier3d::prelude::PhysicsWorld::new(), Transform::IDENTITY, 0)?;
    outfit.note(&fight[id], &mut Vec::new());
    Ok(outfit)
}

/// A clip's pose at a time, and its hips in model space.
fn sample(model: &Model, clip: &Clip, time: f32) -> (Pose, Vec3) {
    let mut pose: Pose = Pose::new(&model.skeleton);
    let _ = clip.sample(time, &mut pose);
    let hips: Option<JointId> = model.humanoid.as_ref().map(|humanoid| humanoid.joint(Role::Hips));
    let hips: Vec3 = hips.map_or(Vec3::ZERO, |hips| pose.model_affine(&model.skeleton, hips).translation.into());
    (pose, hips)
}

impl Station for Viewer {
    fn camera(&self) -> Orbit {
        Orbit::new(self.focus().unwrap_or_default(), PI - 0.2, 0.15, 5.6).scaled(self.size())
    }

    fn focus(&self) -> Option<Vec3> {
        let hips: Vec3 = self.figures[1].position(self.kind.humanoid().joint(Role::Hips));
        Some(match self.shown {
            Some((_, Showing::Attack(..))) => (TOWARD_TARGET + Vec3::Y * 1.15) * self.size(),
            _ => hips.with_y(self.size()) - APART * self.size(),
        })
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        let names = self.sources.iter().flat_map(|source| &source.model.clips).map(Clip::name).collect();
        vec![
            Knob::Choice("clip", &mut self.wanted.clip, names),
            Knob::Switch("repeat this clip", &mut self.repeat),
            Knob::Switch("attack a target", &mut self.wanted.with_target),
            Knob::Slider("at this much of reach", &mut self.distance, 0.3..=1.3),
            Knob::Switch("keep contacts with IK", &mut self.wanted.ik),
            Knob::Switch("in place", &mut self.wanted.in_place),
        ]
    }

    fn tick(&mut self) -> Result<(), Error> {
        let (is_cut, apart) = (self.advance()?, APART * self.size());
        let Some((choice, result)) = &self.shown else { return Ok(()) };
        let (source, index) = (&self.sources[self.clips[choice.clip].0], self.clips[choice.clip].1);
        let (pose, hips) = sample(&source.upright, &source.upright.clips[index], self.time);
        let show = if is_cut { Figure::cut } else { Figure::show };
        match result {
            Showing::Clip(clip, _) => {
                let (onto, onto_hips) = sample(self.kind.model(), clip, self.time);
                if is_cut || choice.in_place || !source.keeps_pace {
                    self.shift = (onto_hips - hips).with_y(0.0);
                }
                show(&mut self.figures[0], Transform::from_translation(self.shift - apart), &pose);
                show(&mut self.figures[1], Transform::from_translation(apart), &onto);
            }
            Showing::Attack(..) => {
                self.shift = if is_cut { -hips.with_y(0.0) } else { self.shift };
                let turn: Quat = Quat::from_rotation_y(PI / 2.0);
                show(&mut self.figures[0], Transform::new(turn * self.shift - apart, turn), &pose);
            }
        }
        Ok(())
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.floor();
        let Some((choice, result)) = &self.shown else { return };
        let (source, index) = self.source_clip(choice.clip);
        if source.upright.meshes.is_empty() {
            canvas.stick_figure(&self.figures[0], TEAM_COLORS[1]);
        } else {
            let (root, model) = canvas.pose(&self.figures[0]);
            source.look.draw(canvas.scene, root.into(), &model, TEAM_COLORS[1]);
        }
        let (clip, file) = (&source.model.clips[index], source.name.rsplit(['/', '\\']).next().unwrap_or_default());
        canvas.note(format!("{}, from {file}", clip.name()));
        canvas.note(format!("{:.2} of {:.2} s", self.time.min(clip.duration()), clip.duration()));
        if let Some(info) = self.kind.clips().get(choice.clip).filter(|_| !self.is_starter) {
            let reason: String = info.reason.as_ref().map(|reason| format!(", since {reason}")).unwrap_or_default();
            canvas.note(format!("use: {}{reason}", info.usage.name()));
        }
        let middle: Vec3 = match result {
            Showing::Clip(_, outfit) => {
                let (root, model) = canvas.pose(&self.figures[1]);
                self.look.draw(canvas.scene, root.into(), &model, TEAM_COLORS[0]);
                outfit.draw(canvas.scene, &self.kind, root.into(), &model, TEAM_COLORS[0]);
                self.focus().unwrap_or_default()
            }
            Showing::Attack(trial, ..) => {
                trial.draw(canvas);
                Vec3::ZERO
            }
        };
        canvas.label(middle.with_y(2.0 * self.size()) - APART * self.size(), "source");
        canvas.label(middle.with_y(2.0 * self.size()) + APART * self.size(), "result");
    }
}
