//! Building the tree of nodes.

use std::cell::Cell;

use glam::{DVec2, Quat, Vec3};
use sinew_rig::{Mask, Pose, Transform};

use super::space::Layout;
use super::{Builder, SECONDS, intern, unique, within};
use crate::def::{self, Name, Reference, Value};
use crate::graph::find;
use crate::handle::ParamKind;
use crate::tree::{ClipNode, LayerNode, MAX_LAPS, Node, NodeId, Sample, Source, Space};
use crate::{Error, ErrorKind};

const MAX_NODES: usize = 4096;
const MAX_NESTING: usize = 64;
const MAX_SAMPLES: usize = 64;
const NUMBERS: &[ParamKind] = &[ParamKind::Float, ParamKind::Int, ParamKind::Bool];

/// Within a layer's `over`, the flag to raise if its base is shown.
pub(super) type BaseUse<'a> = Option<&'a Cell<bool>>;

/// What both kinds of blend space have.
struct SpaceDef<'a> {
    axes: (&'a Name, Option<&'a Name>),
    clips: Vec<(&'a Name, DVec2)>,
    sync: &'a [Name],
    match_speed: bool,
    speed: &'a Value,
}

impl Builder<'_> {
    pub(super) fn node(&mut self, def: &def::Node, base: BaseUse<'_>) -> Result<NodeId, Error> {
        if self.nesting >= MAX_NESTING || self.graph.nodes.len() >= MAX_NODES {
            let message =
                format!("the graph has more than {MAX_NODES} nodes or {MAX_NESTING} levels, counting each use");
            return Err(Error::new(ErrorKind::Invalid, None, message));
        }
        self.nesting += 1;
        let built = match def {
            def::Node::Use(name) => self.named(name, base),
            def::Node::Linked(link) => self.linked(link, base),
            _ => self.fresh(def, base).map(|node| {
                self.graph.nodes.push(node);
                self.graph.nodes.len() - 1
            }),
        };
        self.nesting -= 1;
        built
    }

    fn fresh(&mut self, def: &def::Node, base: BaseUse<'_>) -> Result<Node, Error> {
        Ok(match def {
            def::Node::Rest | def::Node::Use(_) | def::Node::Linked(_) => Node::Rest,
            def::Node::Base => {
                let message = "`Base` and `Weapons` must stand in the `over` of a `Layer`, with no `Mirror` between";
                base.ok_or_else(|| Error::new(ErrorKind::Invalid, None, message.into()))?.set(true);
                Node::Base
            }
            def::Node::Input(name) => Node::Input(intern(&mut self.graph.inputs, name.as_str())),
            def::Node::Clip(clip) => {
                let track = self.track(&clip.clip, &clip.events)?;
                let duration = self.graph.tracks[track].duration as f32;
                Node::Clip(ClipNode {
                    player: self.player(),
                    track,
                    looping: !clip.once && duration > 0.0,
                    speed: self.source(&clip.speed, "clip", &clip.clip, "speed", -1000.0..=1000.0)?,
                    start: clip
                        .start
                        .map(|start| within("clip", &clip.clip, "start", start, 0.0..=duration))
                        .transpose()?,
                })
            }
            def::Node::Blend1d(space) => self.space(SpaceDef {
                axes: (&space.x, None),
                clips: space.clips.iter().map(|(clip, x)| (clip, DVec2::new((*x).into(), 0.0))).collect(),
                sync: &space.sync,
                match_speed: space.match_speed,
                speed: &space.speed,
            })?,
            def::Node::Blend2d(space) => self.space(SpaceDef {
                axes: (&space.x, Some(&space.y)),
                clips: space.clips.iter().map(|(clip, (x, y))| (clip, DVec2::new((*x).into(), (*y).into()))).collect(),
                sync: &space.sync,
                match_speed: space.match_speed,
                speed: &space.speed,
            })?,
            def::Node::Layer(layer) => {
                let (below, shows_base) = (self.node(&layer.base, base)?, Cell::new(false));
                let over = self.node(&layer.over, Some(&shows_base))?;
                let layer = self.layer([below, over], &layer.part, &layer.weight, layer.fade)?;
                Node::Layer(LayerNode { shows_base: shows_base.get(), ..layer })
            }
            def::Node::Additive(layer) => {
                let (below, first_track) = (self.node(&layer.base, base)?, self.graph.tracks.len());
                let over = self.node(&layer.add, None)?;
                let reference = Some(self.reference(&layer.reference, first_track)?);
                Node::Layer(LayerNode {
                    reference,
                    ..self.layer([below, over], &layer.part, &layer.weight, layer.fade)?
                })
            }
            def::Node::Mirror(mirror) => Node::Mirror(self.node(&mirror.base, None)?),
            def::Node::Modify(modify) => self.modify(modify, base)?,
            def::Node::Slot(slot) => Node::Slot {
                base: self.node(&slot.base, base)?,
                slot: intern(&mut self.graph.slots, slot.name.as_str()),
                mask: self.mask(&slot.part)?,
            },
            def::Node::Machine(machine) => Node::Machine(self.machine(machine, base)?),
            def::Node::Weapons(weapons) => {
                let machine = weapons.to_machine()?;
                if base.is_none() {
                    return Err(Error::invalid("weapons", &machine.name, "it must stand in the `over` of a `Layer`"));
                }
                Node::Machine(self.machine(&machine, base)?)
            }
        })
    }

    fn named(&mut self, name: &Name, base: BaseUse<'_>) -> Result<NodeId, Error> {
        let scope = self.here();
        let nodes = &scope.def.nodes;
        let index = find("node", name, nodes.iter().map(|node| &node.0.text))?;
        if let Some(start) = scope.following.iter().position(|&other| other == index) {
            return Err(cycle("node", name, scope.following[start..].iter().map(|&other| &nodes[other].0)));
        }
        scope.nodes_used[index] = true;
        scope.following.push(index);
        let node = self.node(&nodes[index].1, base)?;
        self.here().following.pop();
        Ok(node)
    }

    fn linked(&mut self, link: &def::Linked, base: BaseUse<'_>) -> Result<NodeId, Error> {
        let known = &self.assets.graphs;
        let def = known.get(link.graph.as_str());
        let def = *def.ok_or_else(|| Error::unknown("graph", &link.graph, known.keys().map(String::as_str)))?;
        let open = self.scopes.iter().filter_map(|scope| Some(&scope.link.as_ref()?.graph));
        if open.clone().any(|graph| *graph == link.graph) {
            return Err(cycle("graph", &link.graph, open.skip_while(|graph| **graph != link.graph)));
        }
        unique("clip slot", link.clips.iter().map(|slot| &slot.0))?;
        for (_, clip) in &link.clips {
            self.clip(clip)?;
        }
        let node = self.scope(def, Some(link), base).map_err(|error| error.within(&link.graph))?;
        match self.scopes.pop().and_then(|scope| scope.slots_used.iter().position(|used| !used)) {
            Some(index) => Err(Error::unknown("clip slot", &link.clips[index].0, [])),
            None => Ok(node),
        }
    }

    fn space(&mut self, def: SpaceDef<'_>) -> Result<Node, Error> {
        let (name, what) = (def.axes.0, "blend space on");
        within(what, name, "number of clips", def.clips.len() as f32, 2.0..=MAX_SAMPLES as f32)?;
        unique("sync marker", def.sync)?;
        let mut samples = Vec::new();
        for (index, &(clip, point)) in def.clips.iter().enumerate() {
            if !point.abs().cmplt(DVec2::splat(1e9)).all() {
                return Err(Error::invalid("clip", clip, "its place in the blend space is not finite"));
            }
            if let Some((other, _)) = def.clips[..index].iter().find(|other| other.1.distance(point) < 1e-6) {
                return Err(Error::invalid(
                    "clip",
                    clip,
                    format!("it has the same place in the blend space as `{other}`"),
                ));
            }
            let track = self.track(clip, &[])?;
            samples.push(Sample::new(track, self.graph.tracks[track].duration, self.markers(clip, track, def.sync)?));
        }
        if let Some(marker) = def.sync.first().filter(|_| samples.iter().all(|sample| sample.markers.is_empty())) {
            return Err(Error::invalid("sync marker", marker, "no clip of the blend space has an event of this name"));
        }
        let points = def.clips.iter().map(|clip| clip.1).collect();
        let layout = if def.axes.1.is_some() { Layout::plane(points) } else { Some(Layout::line(points)) };
        let axis = |name| self.graph.parameter(name, NUMBERS).map(Source::Parameter);
        let durations = samples.iter().map(|sample| sample.duration).filter(|&duration| duration > 0.0);
        Ok(Node::Space(Space {
            max_speed: durations.fold(f64::MAX, |most, duration| most.min(MAX_LAPS * duration)),
            axes: [axis(name)?, def.axes.1.map_or(Ok(Source::Number(0.0)), axis)?],
            layout: layout.ok_or_else(|| Error::invalid(what, name, "its clips lie on one line; use `Blend1d`"))?,
            speed: self.source(def.speed, what, name, "speed", -1000.0..=1000.0)?,
            player: self.player(),
            weights: self.weights(samples.len()),
            samples,
            beats: def.sync.len().max(1),
            match_speed: def.match_speed,
        }))
    }

    fn layer(
        &mut self,
        [base, over]: [NodeId; 2],
        part: &Option<def::Part>,
        weight: &Value,
        fade: f32,
    ) -> Result<LayerNode, Error> {
        let name = match (weight, part) {
            (Value::Parameter(name), _) | (_, Some(def::Part { from: name, .. })) => name.clone(),
            _ => "whole body".into(),
        };
        Ok(LayerNode {
            level: self.weights(1),
            base,
            over,
            mask: self.mask(part)?,
            weight: self.source(weight, "layer on", &name, "weight", 0.0..=1.0)?,
            fade: within("layer on", &name, "fade", fade, SECONDS)?,
            reference: None,
            shows_base: false,
        })
    }

    /// `first_track` is where the added node's tracks begin.
    fn reference(&mut self, reference: &Reference, first_track: usize) -> Result<Pose, Error> {
        let mut pose = Pose::new(self.assets.skeleton);
        let frame = match reference {
            Reference::Rest => None,
            Reference::FirstFrame => self.graph.tracks.get(first_track).map(|track| (track.clip, 0.0)),
            Reference::Frame(name, time) => {
                let clip = self.clip(name)?;
                Some((clip, within("reference", name, "time", *time, 0.0..=self.graph.clips[clip].clip.duration())?))
            }
        };
        if let Some((clip, time)) = frame {
            let _ = self.graph.clips[clip].clip.sample(time, &mut pose);
            // The layer is the next node to be added.
            self.later.references.push((self.graph.nodes.len(), clip, time));
        }
        Ok(pose)
    }

    fn modify(&mut self, def: &def::Modify, base: BaseUse<'_>) -> Result<Node, Error> {
        let (joint, rest) = (self.joint(&def.joint)?, self.assets.skeleton.rest_model());
        let parent = self.assets.skeleton.parent(joint).map_or(Transform::IDENTITY, |parent| rest.transform(parent));
        let change = Transform {
            translation: parent.inverse_transform_point(parent.translation + def.shift.unwrap_or(Vec3::ZERO)),
            rotation: def
                .turn
                .map_or(Quat::IDENTITY, |turn| rest.rotation(joint).conjugate() * turn * rest.rotation(joint)),
            scale: Vec3::splat(within("change to", &def.joint, "scale", def.scale.unwrap_or(1.0), 0.0..=1000.0)?),
        };
        if !(change.translation.length() < 1e9 && (change.rotation.length() - 1.0).abs() < 0.01) {
            return Err(Error::invalid(
                "change to",
                &def.joint,
                "`shift` must be finite, and `turn` a unit quaternion",
            ));
        }
        let change = Transform { rotation: change.rotation.normalize(), ..change };
        Ok(Node::Modify { base: self.node(&def.base, base)?, joint, change })
    }

    fn mask(&self, part: &Option<def::Part>) -> Result<Option<Mask>, Error> {
        let (Some(part), skeleton) = (part, self.assets.skeleton) else { return Ok(None) };
        let mask = Mask::below(skeleton, self.joint(&part.from)?, part.soft.into());
        let mut mask = mask.map_err(|error| Error::invalid("joint", &part.from, error))?;
        for name in &part.except {
            let top = self.joint(name)?;
            for joint in skeleton.joints().filter(|&joint| skeleton.is_within(joint, top)) {
                let _ = mask.set(joint, 0.0);
            }
        }
        Ok(Some(mask))
    }

    fn source(
        &self,
        value: &Value,
        what: &str,
        name: &Name,
        field: &str,
        range: std::ops::RangeInclusive<f32>,
    ) -> Result<Source, Error> {
        match value {
            Value::Number(number) => within(what, name, field, *number, range).map(Source::Number),
            Value::Parameter(name) => self.graph.parameter(name, NUMBERS).map(Source::Parameter),
        }
    }

    fn player(&mut self) -> usize {
        self.graph.players += 1;
        self.graph.players - 1
    }

    /// Reserves `count` weights in the state.
    pub(super) fn weights(&mut self, count: usize) -> usize {
        self.graph.weights += count;
        self.graph.weights - count
    }
}

fn cycle<'a>(what: &str, name: &Name, way: impl Iterator<Item = &'a Name>) -> Error {
    let way: Vec<&str> = way.map(Name::as_str).collect();
    Error::new(ErrorKind::Cycle, name.line, format!("{what} `{name}` contains itself: {} -> {name}", way.join(" -> ")))
}
