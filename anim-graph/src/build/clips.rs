//! Clips: finding them, their events and markers, their root motion and curves.

use sinew_rig::{Interpolation, JointId, Role};

use super::{Builder, intern, within};
use crate::Error;
use crate::def::{self, Name};
use crate::graph::CurveInfo;
use crate::root::RootJoint;
use crate::tree::{ClipData, Edge, LayerNode, Mark, Node, Track};

impl Builder<'_> {
    /// The clip that `name` stands for here, after each link on the way in has had its say.
    pub(super) fn clip(&mut self, name: &Name) -> Result<usize, Error> {
        let mut name = name.clone();
        for scope in self.scopes.iter_mut().rev() {
            let slots = scope.link.as_ref().map_or(&[][..], |link| &link.clips);
            if let Some(index) = slots.iter().position(|slot| slot.0 == name) {
                scope.slots_used[index] = true;
                name.text.clone_from(&slots[index].1.text);
            }
        }
        if let Some(index) = self.graph.clips.iter().position(|known| known.name == name.text) {
            return Ok(index);
        }
        let known = &self.assets.clips;
        let clip =
            known.get(&name.text).ok_or_else(|| Error::unknown("clip", &name, known.keys().map(String::as_str)))?;
        let (has, needs) = (clip.joint_count(), self.assets.skeleton.len());
        if has != needs {
            return Err(Error::invalid("clip", &name, format!("it is for {has} joints, and the skeleton has {needs}")));
        }
        self.graph.clips.push(ClipData { name: name.text, clip: clip.clone(), root: None, curves: Vec::new() });
        Ok(self.graph.clips.len() - 1)
    }

    /// A use of a clip, with its own events and `extra` ones.
    pub(super) fn track(&mut self, name: &Name, extra: &[def::Mark]) -> Result<usize, Error> {
        let index = self.clip(name)?;
        let clip = self.graph.clips[index].clip.clone();
        let mut events: Vec<(&str, f32, Option<f32>)> =
            clip.events().iter().map(|e| (&*e.name, e.time, e.end)).collect();
        for mark in extra {
            let (def::Mark::Point(name, start) | def::Mark::Window(name, start, _)) = mark;
            let start = within("event", name, "time", *start, 0.0..=clip.duration())?;
            let end = match mark {
                def::Mark::Window(_, _, end) => Some(within("window", name, "end", *end, start..=clip.duration())?),
                def::Mark::Point(..) => None,
            };
            events.push((name.as_str(), start, end));
        }
        events.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mark = |&(name, start, end): &(&str, f32, Option<f32>)| Mark {
            name: intern(&mut self.graph.names, name),
            start: start.into(),
            end: end.map(f64::from),
        };
        let marks: Vec<Mark> = events.iter().map(mark).collect();
        let mut edges = Vec::new();
        for (index, mark) in marks.iter().enumerate() {
            edges.push(Edge { time: mark.start, mark: index, is_end: false });
            edges.extend(mark.end.map(|time| Edge { time, mark: index, is_end: true }));
        }
        // The sort is stable, and marks are in order of their starts: one window closes before the next opens.
        edges.sort_by(|a, b| a.time.total_cmp(&b.time));
        self.graph.tracks.push(Track { clip: index, duration: clip.duration().into(), marks, edges });
        Ok(self.graph.tracks.len() - 1)
    }

    /// The times at which a blend space's sample passes the markers; see [`Sample`](crate::tree::Sample).
    pub(super) fn markers(&self, clip: &Name, track: usize, sync: &[Name]) -> Result<Vec<f64>, Error> {
        let track = &self.graph.tracks[track];
        let beat =
            |mark: &Mark| Some((sync.iter().position(|name| name.text == self.graph.names[mark.name])?, mark.start));
        let mut found: Vec<(usize, f64)> =
            if sync.is_empty() { vec![(0, 0.0)] } else { track.marks.iter().filter_map(beat).collect() };
        if found.is_empty() || track.duration < 1e-3 {
            return Ok(Vec::new());
        }
        // A marker at the very end of a loop repeats one at its start.
        if found.len() > 1 && found[0].1 == 0.0 && found[found.len() - 1] == (found[0].0, track.duration) {
            found.pop();
        }
        let (count, round) = (found.len(), sync.len().max(1));
        let first = found.iter().position(|marker| marker.0 == 0).unwrap_or(0);
        let marker =
            |index: usize| (found[index % count].0, found[index % count].1 + (index / count) as f64 * track.duration);
        let markers: Vec<(usize, f64)> = (first..=first + count).map(marker).collect();
        let in_turn = markers.iter().enumerate().all(|(index, marker)| marker.0 == index % round);
        if !in_turn || markers.windows(2).any(|pair| pair[1].1 - pair[0].1 < 1e-4) {
            let names: Vec<&str> = sync.iter().map(Name::as_str).collect();
            let why =
                format!("its sync markers must come round in the order [{}], each at its own time", names.join(", "));
            return Err(Error::invalid("clip", clip, why));
        }
        Ok(markers.into_iter().map(|marker| marker.1).collect())
    }

    /// Works out root motion and curves, once all clips are known.
    pub(super) fn measure_clips(&mut self) -> Result<(), Error> {
        if let Some((def, joint)) = self.root {
            let (skeleton, hips) =
                (self.assets.skeleton, self.assets.humanoid.map(|humanoid| humanoid.joint(Role::Hips)));
            let joint = joint.or(hips.map(|hips| self.travelling_joint(hips))).unwrap_or(JointId::new(0));
            let root = RootJoint::new(skeleton, joint, def, def.steady.unwrap_or(Some(joint) == hips));
            let name = def.joint.clone().unwrap_or_else(|| skeleton.name(joint).into());
            let root = root.ok_or_else(|| Error::invalid("root joint", &name, "its parent is scaled to nothing"))?;
            self.graph.clips.iter_mut().for_each(|data| data.root = root.measure(&data.clip));
            for &(node, clip, time) in &self.later.references {
                if let (Node::Layer(LayerNode { reference: Some(pose), .. }), Some(track)) =
                    (&mut self.graph.nodes[node], &self.graph.clips[clip].root)
                {
                    let _ = pose.set(joint, root.strip(pose.get(joint), track.at(time)));
                }
            }
            for montage in &mut self.graph.montages {
                montage.moves_root = self.graph.nodes.iter().any(|node| match node {
                    Node::Slot { slot, mask, .. } => {
                        *slot == montage.slot && mask.as_ref().is_none_or(|m| m.get(joint) > 0.0)
                    }
                    _ => false,
                });
            }
            self.graph.root = Some(root);
        }
        let graph = &mut self.graph;
        for curve in graph.clips.iter().flat_map(|data| data.clip.curves()) {
            // A curve of one key fits either way.
            let stepped = curve.track().interpolation() == Interpolation::Step && curve.track().times().len() > 1;
            match graph.curves.iter_mut().find(|known| known.name == curve.name()) {
                Some(known) => known.stepped |= stepped,
                None => graph.curves.push(CurveInfo { name: curve.name().into(), stepped }),
            }
        }
        for data in &mut graph.clips {
            data.curves =
                graph.curves.iter().map(|c| data.clip.curves().iter().position(|own| own.name() == c.name)).collect();
        }
        Ok(())
    }

    /// The topmost ancestor of the hips that a clip moves, or else the hips.
    fn travelling_joint(&self, hips: JointId) -> JointId {
        let moves = |&joint: &JointId| {
            self.graph.clips.iter().map(|data| &data.clip).any(|clip| {
                let first = clip.sample_joint(joint, 0.0);
                clip.frame_times().iter().any(|&time| !clip.sample_joint(joint, time).abs_diff_eq(first, 1e-3))
            })
        };
        self.assets.skeleton.ancestors(hips).filter(moves).last().unwrap_or(hips)
    }
}
