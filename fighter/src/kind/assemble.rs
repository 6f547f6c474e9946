//! The steps from a builder to a kind.

use super::body::{Body, Mount};
use super::builder::KindBuilder;
use super::gear::Hands;
use super::graph::{self, MontagePlan, Plan};
use super::library::{GaitSample, Library, lacking};
use super::moves::{Attack, MoveMaker, Moves, Role};
use super::{Arms, Data, Draw, GetUp, Kind, Reaction, Reactions, casting};
use crate::clips::{Entry, Reader};
use crate::stats::MAN_MASS;
use crate::{Asset, ClipInfo, Correction, Error, Form, Loadout, Style, Use};
use sinew_anim_graph::{Graph, GraphDef, MontageId};
use sinew_combat::FighterDef;
use sinew_retarget::{End, Map};
use sinew_rig::{Clip, Model, Pose, math};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// The most loadouts of a kind.
const MOST_LOADOUTS: usize = 16;
/// A montage takes over in this many seconds, and an attack in at most this fraction of its wind-up.
const BLEND_IN: f32 = 0.16;
const BLEND_SHARE: f32 = 0.6;
/// The reaction to a blow and a dodge take over in this many seconds.
const QUICK_BLEND_IN: f32 = 0.08;
/// The event of a draw clip at which the hands take hold.
const TAKE_EVENT: &str = "take";

pub fn assemble(mut builder: KindBuilder) -> Result<Kind, Error> {
    check(&mut builder)?;
    let character: Option<&Path> = builder.character.file.as_deref();
    let model: Model =
        with_roles(&builder.character.model, builder.map.as_ref()).map_err(|error| error.in_file(character))?;
    let mut body: Body = Body::new(&model, builder.height, builder.mass).map_err(|error| error.in_file(character))?;
    let only_loadout: bool = builder.loadouts.len() == 1;
    let hands = builder.loadouts.iter().map(|loadout| Hands::new(&body, loadout, only_loadout));
    let mut hands: Vec<Hands> = hands.collect::<Result<_, _>>()?;

    let mut library = Library { body: &body, entries: read_clips(&builder, &body, &model)?, clips: BTreeMap::new() };
    let moves: Vec<Moves> = make_moves(&builder, &mut library, &hands)?;
    let speeds: [f32; 3] = library.speeds(&builder.loadouts[0], builder.stats.speeds);
    let cast: Cast = Cast::new(&builder, &mut library, &moves, speeds)?;
    if builder.graph.is_some() {
        (0..library.entries.len()).try_for_each(|entry| library.prepare(entry).map(drop))?;
    }
    state_other_reaches(&builder, &mut library)?;
    let Library { entries, clips, .. } = library;
    for (hands, draw) in hands.iter_mut().zip(&cast.draws) {
        draw.iter().for_each(|&entry| find_homes(&body, hands, &clips[&entries[entry].info.name]));
    }

    let spine: &str = body.skeleton().name(body.waist);
    let graph_def: GraphDef = builder.graph.clone().unwrap_or_else(|| cast.plan.to_def(spine));
    let in_graph = |error: Error| error.in_file(builder.files.graph.as_deref());
    let (graph, handles) = graph::build(&body, &graph_def, clips.clone()).map_err(in_graph)?;
    let linker = Linker { body: &body, graph: &graph, entries: &entries, clips: &clips };
    let parts = builder.loadouts.iter().zip(hands).zip(moves).zip(cast.draws.iter().zip(&cast.guards));
    let arms =
        parts.map(|(((loadout, hands), moves), (&draw, &guard))| linker.arms(loadout, hands, moves, draw, guard));
    let arms: Vec<Arms> = arms.collect::<Result<_, _>>().map_err(in_graph)?;
    let reactions: Reactions = linker.reactions(&cast);

    let held = arms.iter().flat_map(|arms| arms.hands.gear.iter().flatten()).filter_map(|gear| gear.mesh.clone());
    body.model.meshes.extend(held);
    body.model.warnings = [&builder.character].into_iter().chain(&builder.packs).flat_map(warnings).collect();
    body.model.warnings.extend_from_slice(&builder.files.warnings);
    body.model.warnings.dedup();
    Ok(Kind(Arc::new(Data {
        rules: rules(&builder, &body, &arms[0]),
        speeds: speeds.map(|speed| speed / body.pace),
        clips: entries.into_iter().map(|entry| entry.info).collect(),
        stats: builder.stats,
        gaits: cast.plan.gaits.iter().map(|GaitSample { velocity, entry, .. }| (*velocity, *entry)).collect(),
        idle: cast.idle,
        #[cfg(feature = "ron")]
        recipe: super::file::Recipe::new(&builder),
        graph_def,
        graph,
        handles,
        arms,
        reactions,
        body,
    })))
}

fn check(builder: &mut KindBuilder) -> Result<(), Error> {
    builder.stats.check()?;
    if builder.loadouts.is_empty() {
        builder.loadouts.push(Loadout::sword_and_shield());
    }
    Error::check("the number of loadouts", builder.loadouts.len() as f32, 1.0..=MOST_LOADOUTS as f32)?;
    match builder.move_sets.iter().find(|(name, _)| builder.loadouts.iter().all(|loadout| loadout.name != *name)) {
        Some((name, _)) => Err(Error::new(format!("there is a move set for `{name}`, and no such loadout"))),
        None => Ok(()),
    }
}

/// The model with the roles that a map states.
fn with_roles(model: &Model, map: Option<&Map>) -> Result<Model, Error> {
    let mut model: Model = model.clone();
    if let Some(map) = map {
        model.humanoid = Some(map.humanoid(End::Target, &model)?);
    }
    Ok(model)
}

fn warnings(asset: &Asset) -> impl Iterator<Item = String> + '_ {
    asset.model.warnings.iter().map(|warning| Error::new(warning).in_file(asset.file.as_deref()).to_string())
}

/// The user's clips in their order, and then the starter clips that the loadouts could use. `character` has its roles.
fn read_clips(builder: &KindBuilder, body: &Body, character: &Model) -> Result<Vec<Entry>, Error> {
    let mut melee =
        builder.loadouts.iter().map(Loadout::style).filter(|style| !matches!(style, Style::Bow | Style::Thrown));
    let held: Style = melee.next().unwrap_or(Style::OneHanded);
    let keep_unused: bool = builder.graph.is_some() || !builder.move_sets.is_empty();
    let mut reader = Reader { body, held, keep_unused, entries: Vec::new() };
    let growth: f32 = builder.files.height.map_or(1.0, |height| body.height / height);
    let correction = |name: &str| {
        let own: &Correction = builder.corrections.iter().find(|own| own.name == name)?;
        Some(Correction { speed: own.speed.map(|speed| speed * growth), ..own.clone() })
    };
    for pack in &builder.packs {
        let names = |model: &Model| {
            model.skeleton.joints().map(|joint| model.skeleton.name(joint).to_owned()).collect::<Vec<_>>()
        };
        let mut pack: Asset = pack.clone();
        let same_rig: bool = names(&pack.model) == names(character);
        if same_rig {
            pack.model.humanoid.clone_from(&character.humanoid);
        }
        reader.read(&pack, builder.map.as_ref().filter(|_| !same_rig), correction)?;
    }
    if let Some(missing) =
        builder.corrections.iter().find(|own| reader.entries.iter().all(|entry| entry.info.name != own.name))
    {
        return Err(Error::new(format!("no pack has a clip `{}`", missing.name)));
    }
    #[cfg(feature = "starter")]
    crate::starter::read(&mut reader, &builder.loadouts)?;
    Ok(reader.entries)
}

fn make_moves(builder: &KindBuilder, library: &mut Library<'_>, hands: &[Hands]) -> Result<Vec<Moves>, Error> {
    let make = |(loadout, hands): (&Loadout, &Hands)| {
        let mut maker = MoveMaker { library, loadout, hands, limits: &builder.stats.aim };
        let file =
            builder.files.move_sets.iter().find(|(name, _)| *name == loadout.name).map(|(_, file)| file.as_path());
        match builder.move_sets.iter().find(|(name, _)| *name == loadout.name) {
            Some((_, set)) => maker.check(set).map_err(|error| error.in_file(file)),
            None => maker.generate(),
        }
    };
    builder.loadouts.iter().zip(hands).map(make).collect()
}

/// Gives each of the user's attacks that no loadout plays the reach that it would have with the usual one of its style.
fn state_other_reaches(builder: &KindBuilder, library: &mut Library<'_>) -> Result<(), Error> {
    for entry in 0..library.entries.len() {
        let info: &ClipInfo = &library.entries[entry].info;
        if info.usage != Use::Attack || info.reach > 0.0 || info.is_starter {
            continue;
        }
        let loadout: Loadout = match info.style {
            Style::Unarmed => Loadout::unarmed(),
            Style::TwoHanded => Loadout::two_handed(),
            Style::Dual => Loadout::dual(),
            Style::Spear => Loadout::spear(),
            _ => Loadout::sword_and_shield(),
        };
        let hands: Hands = Hands::new(library.body, &loadout, true)?;
        let first = library.attack_parts(entry, info.windows.clone()).into_iter().next();
        let reach = first.map(|part| Attack::new(library.body, &hands, &builder.stats.aim, entry, &part).reach);
        library.entries[entry].info.reach = reach.unwrap_or(0.0);
    }
    Ok(())
}

/// The entries that play each part, apart from the moves.
struct Cast {
    plan: Plan,
    idle: usize,
    /// For each loadout.
    draws: Vec<Option<usize>>,
    guards: Vec<Option<usize>>,
    hits: Vec<usize>,
    stagger: Option<usize>,
    deaths: Vec<usize>,
    /// From the front and from the back.
    get_ups: [Option<usize>; 2],
}

impl Cast {
    fn new(builder: &KindBuilder, library: &mut Library<'_>, moves: &[Moves], speeds: [f32; 3]) -> Result<Self, Error> {
        let (entries, loadouts): (&[Entry], &[Loadout]) = (&library.entries, &builder.loadouts);
        let idle: usize = casting::base_idle(entries, &loadouts[0]).ok_or_else(|| lacking("an idle"))?;
        // A plain idle has no stance to hold over a walk, and a walk that was made for the loadout has its own.
        let walk: Option<Style> =
            casting::gait(entries, &loadouts[0], 0.0, speeds[0]).map(|(gait, _)| entries[gait].info.style);
        let is_redundant =
            |own: usize| own == idle && [Some(Style::Any), walk].contains(&Some(entries[own].info.style));
        let stances: Vec<Option<usize>> =
            loadouts.iter().map(|own| casting::idle(entries, own).filter(|&own| !is_redundant(own))).collect();
        let guard = |loadout: &Loadout| {
            let cost = |entry: usize, info: &ClipInfo| {
                Some(casting::mismatch(info.style, loadout)? + f32::from(!library.is_still(entry)))
            };
            casting::best(entries, Use::Block, cost)
        };
        let guards: Vec<Option<usize>> = loadouts.iter().map(guard).collect();
        let users =
            |usage: Use| casting::with_use(entries, usage).filter(|(_, info)| !info.is_starter).map(|(entry, _)| entry);
        let (hits, deaths): (Vec<usize>, Vec<usize>) = (users(Use::Hit).collect(), users(Use::Death).collect());
        let stagger: Option<usize> = casting::best(entries, Use::Hit, |_, info| Some(-info.duration));
        let get_ups = [Use::GetUpFront, Use::GetUpBack].map(|usage| casting::best(entries, usage, |_, _| Some(0.0)));
        let draw = |loadout: &Loadout| {
            let name: &str = draw_clip(loadout).filter(|_| loadouts.len() > 1)?;
            entries.iter().position(|entry| entry.info.is_starter && entry.info.name.starts_with(name))
        };
        let draws: Vec<Option<usize>> = loadouts.iter().map(draw).collect();

        let mut montages: BTreeMap<String, MontagePlan> = move_montages(moves);
        let whole = |entry: &usize| (*entry, false, QUICK_BLEND_IN);
        let others = (hits.iter().chain(&stagger).chain(&deaths).map(whole))
            .chain(get_ups.iter().flatten().map(|&entry| (entry, false, 0.0)))
            .chain(draws.iter().flatten().map(|&entry| (entry, true, BLEND_IN)));
        for (entry, upper_body, blend_in) in others {
            montages.insert(library.cast(entry)?, MontagePlan { upper_body, blend_in });
        }
        let mut names = |entries: Vec<Option<usize>>| -> Result<Vec<Option<String>>, Error> {
            entries.into_iter().map(|entry| entry.map(|entry| library.cast(entry)).transpose()).collect()
        };
        let (stances, guard_names) = (names(stances)?, names(guards.clone())?);
        let plan = Plan {
            idle: library.cast(idle)?,
            gaits: library.gaits(&loadouts[0], speeds)?,
            stances,
            guards: guard_names,
            montages,
        };
        Ok(Self { plan, idle, draws, guards, hits, stagger, deaths, get_ups })
    }
}

fn move_montages(moves: &[Moves]) -> BTreeMap<String, MontagePlan> {
    let plan = |moves: &Moves, role: &Role| match role {
        Role::Attack(index) => (BLEND_SHARE * moves.attacks[*index].windows[0].from).min(BLEND_IN),
        Role::Dodge(_) => QUICK_BLEND_IN,
        Role::Release | Role::Plain => BLEND_IN,
    };
    let all = moves.iter().flat_map(|moves| moves.clips.iter().map(move |clip| (moves, clip)));
    let montage = |(moves, clip): (&Moves, &super::moves::MoveClip)| {
        (
            clip.name.clone(),
            MontagePlan { upper_body: matches!(clip.role, Role::Release), blend_in: plan(moves, &clip.role) },
        )
    };
    all.map(montage).collect()
}

/// The starter clip that draws a loadout, and that puts it away when played backwards.
fn draw_clip(loadout: &Loadout) -> Option<&'static str> {
    match loadout.style() {
        Style::Bow => Some("draw_bow"),
        _ if loadout.left.is_some() => Some("draw_both"),
        Style::Unarmed | Style::Thrown => None,
        _ => Some("draw_sword"),
    }
}

fn take_time(draw: &Clip) -> f32 {
    draw.events().iter().find(|event| event.name == TAKE_EVENT).map_or(0.0, |event| event.time)
}

/// Stows each item exactly where this body's hand has it as the clip takes it, so that it never jumps.
fn find_homes(body: &Body, hands: &mut Hands, draw: &Clip) {
    let mut pose: Pose = Pose::new(body.skeleton());
    let _ = draw.sample(take_time(draw), &mut pose);
    for gear in hands.gear.iter_mut().flatten() {
        let carrier = if matches!(gear.item.form, Form::Weapon { .. }) {
            sinew_rig::Role::Hips
        } else {
            sinew_rig::Role::UpperChest
        };
        let joint = body.humanoid.joint(carrier);
        gear.home =
            Some(Mount::placed(joint, pose.model_affine(body.skeleton(), joint), gear.mount.model(body, &pose)));
    }
}

/// Finds the montages in the built graph.
struct Linker<'a> {
    body: &'a Body,
    graph: &'a Graph,
    entries: &'a [Entry],
    clips: &'a BTreeMap<String, Clip>,
}

impl Linker<'_> {
    fn reaction(&self, entry: usize) -> Option<Reaction> {
        let montage: MontageId = self.graph.montage(&self.entries[entry].info.name).ok()?;
        Some(Reaction { montage, entry, duration: self.graph.duration(montage) })
    }

    fn arms(
        &self,
        loadout: &Loadout,
        hands: Hands,
        moves: Moves,
        draw: Option<usize>,
        guard_clip: Option<usize>,
    ) -> Result<Arms, Error> {
        let montages =
            moves.clips.iter().map(|own| graph::move_montage(self.graph, &own.name, self.clips[&own.name].duration()));
        let draw = draw.and_then(|entry| {
            Some(Draw { clip: self.reaction(entry)?, taken: take_time(&self.clips[&self.entries[entry].info.name]) })
        });
        Ok(Arms {
            loadout: loadout.clone(),
            montages: montages.collect::<Result<_, _>>()?,
            hands,
            moves,
            draw,
            guard_clip,
        })
    }

    fn reactions(&self, cast: &Cast) -> Reactions {
        let first_pose = |entry: usize| {
            let mut pose: Pose = Pose::new(self.body.skeleton());
            let _ = self.clips[&self.entries[entry].info.name].sample(0.0, &mut pose);
            pose
        };
        // With a clip for one side only, the blend into it rolls the body over. With none, the body blends into its idle.
        let get_up = |side: usize| {
            let clip: Option<Reaction> =
                cast.get_ups[side].or(cast.get_ups[1 - side]).and_then(|entry| self.reaction(entry));
            GetUp { clip, first: first_pose(clip.map_or(cast.idle, |clip| clip.entry)) }
        };
        Reactions {
            hits: cast.hits.iter().filter_map(|&entry| self.reaction(entry)).collect(),
            stagger: cast.stagger.and_then(|entry| self.reaction(entry)),
            deaths: cast.deaths.iter().filter_map(|&entry| self.reaction(entry)).collect(),
            get_ups: [get_up(0), get_up(1)],
        }
    }
}

/// The kind's numbers as the rules want them, scaled from a man's.
fn rules(builder: &KindBuilder, body: &Body, first: &Arms) -> FighterDef {
    let (stats, heavier) = (&builder.stats, body.mass / MAN_MASS);
    let mut def: FighterDef = FighterDef::new(first.moves.set.clone());
    def.health = stats.health * math::cbrt(heavier * heavier);
    def.stamina = stats.stamina;
    def.stamina_regain /= body.pace;
    def.poise = stats.poise * heavier * body.pace;
    def.poise_regain = stats.poise_regain * heavier;
    (def.mass, def.size, def.weapon_mass) = (body.mass, body.size, first.heft());
    def
}
