//! Building montages and items.

use super::{Builder, SECONDS, intern, unique, within};
use crate::Error;
use crate::def::{self, Name};
use crate::graph::find;
use crate::tree::{Item, MAX_LAPS, Montage, Section};

impl Builder<'_> {
    pub(super) fn montages(&mut self, montages: &[def::Montage]) -> Result<(), Error> {
        unique("montage", montages.iter().map(|montage| &montage.name))?;
        for def in montages {
            let name = intern(&mut self.graph.names, def.name.as_str());
            if self.graph.montages.iter().all(|outer| outer.name != name) {
                let montage = self.montage(def, name)?;
                self.graph.montages.push(montage);
                let slot = self.placed(&def.slot);
                self.later.slots.push(slot);
            }
        }
        Ok(())
    }

    fn montage(&mut self, def: &def::Montage, name: usize) -> Result<Montage, Error> {
        let sections = self.sections(def)?;
        let mut warp = None;
        if let Some(window) = &def.warp {
            let marks = sections.iter().flat_map(|section| &self.graph.tracks[section.track].marks);
            let windows = marks.filter(|mark| mark.end.is_some_and(|end| end > mark.start));
            let names: Vec<usize> = windows.map(|mark| mark.name).collect();
            warp = Some(names[find("warp window", window, names.iter().map(|&name| &self.graph.names[name]))?]);
            let montage = self.placed(&def.name);
            self.later.warps.push(montage);
        } else if def.max_warp.is_some() {
            return Err(Error::invalid("montage", &def.name, "it has `max_warp` but no `warp` window"));
        }
        let looped =
            sections.iter().enumerate().filter(|(index, section)| section.next.is_some_and(|next| next <= *index));
        Ok(Montage {
            name,
            slot: 0,
            moves_root: false,
            duration: sections.iter().map(|section| section.to - section.from).sum(),
            max_speed: looped.map(|(_, section)| (section.to - section.from) * MAX_LAPS).fold(100.0, f64::min),
            sections,
            blend_in: within("montage", &def.name, "blend_in", def.blend_in, SECONDS)?,
            blend_out: within("montage", &def.name, "blend_out", def.blend_out, SECONDS)?,
            inertial: def.inertial,
            warp,
            max_warp: within("montage", &def.name, "max_warp", def.max_warp.unwrap_or(1e9), 0.0..=1e9)?,
        })
    }

    fn sections(&mut self, montage: &def::Montage) -> Result<Vec<Section>, Error> {
        let whole = [def::Section::new(montage.name.clone())];
        let defs = if montage.sections.is_empty() { &whole[..] } else { &montage.sections };
        unique("section", defs.iter().map(|section| &section.name))?;
        let mut main = None;
        let mut sections: Vec<Section> = Vec::new();
        for (index, def) in defs.iter().enumerate() {
            let refuse = |why| Err(Error::invalid("section", &def.name, why));
            let track = match (&def.clip, main) {
                (Some(clip), _) => self.track(clip, &def.events)?,
                (None, _) if !def.events.is_empty() => {
                    return refuse("it has no clip of its own, so its events belong to the montage");
                }
                (None, Some(track)) => track,
                (None, None) => {
                    *main.insert(self.track(montage.clip.as_ref().unwrap_or(&montage.name), &montage.events)?)
                }
            };
            let duration = self.graph.tracks[track].duration as f32;
            let from = within("section", &def.name, "from", def.from, 0.0..=duration)?;
            let to = within("section", &def.name, "to", def.to.unwrap_or(duration), from..=duration)?;
            let next = match &def.then {
                Some(_) if def.last => return refuse("it cannot have both `then` and `last`"),
                Some(name) => Some(find("section", name, defs.iter().map(|section| &section.name.text))?),
                None => Some(index + 1).filter(|&next| next < defs.len() && !def.last),
            };
            if next.is_some() && to - from < 1e-3 {
                return refuse("it is shorter than a millisecond");
            }
            let offset = sections.last().map_or(0.0, |before| before.offset + before.to - before.from);
            sections.push(Section {
                name: def.name.text.clone(),
                track,
                from: from.into(),
                to: to.into(),
                offset,
                next,
            });
        }
        if main.is_none() && (montage.clip.is_some() || !montage.events.is_empty()) {
            return Err(Error::invalid(
                "montage",
                &montage.name,
                "it has a clip or events, but every section has its own clip",
            ));
        }
        Ok(sections)
    }

    pub(super) fn items(&mut self, items: &[def::Item]) -> Result<(), Error> {
        unique("item", items.iter().map(|item| &item.name))?;
        let sockets = self.assets.skeleton.sockets();
        let socket = |name| find("socket", name, sockets.iter().map(|socket| &socket.name));
        for def in items {
            if self.graph.items.iter().any(|outer| outer.name == def.name.text) {
                continue;
            }
            within("item", &def.name, "number of items", self.graph.items.len() as f32 + 1.0, 1.0..=64.0)?;
            unique("item event", def.moves.iter().map(|step| &step.0))?;
            let mut moves = Vec::new();
            for (event, to) in &def.moves {
                moves.push((intern(&mut self.graph.names, event.as_str()), socket(to)?));
                let event = self.placed(event);
                self.later.events.push(event);
            }
            self.graph.items.push(Item { name: def.name.text.clone(), home: socket(&def.home)?, moves });
        }
        Ok(())
    }

    pub(super) fn check_later(&mut self) -> Result<(), Error> {
        let placed = |error: Error, link: &Option<Name>| link.iter().fold(error, Error::within);
        let graph = &mut self.graph;
        for (montage, (slot, link)) in graph.montages.iter_mut().zip(&self.later.slots) {
            montage.slot = find("slot", slot, &graph.slots).map_err(|error| placed(error, link))?;
        }
        let points = graph.tracks.iter().flat_map(|track| &track.marks).filter(|mark| mark.end.is_none());
        let points: std::collections::BTreeSet<&String> = points.map(|mark| &graph.names[mark.name]).collect();
        for (event, link) in &self.later.events {
            find("point event", event, points.iter().copied()).map_err(|error| placed(error, link))?;
        }
        match self.later.warps.first().filter(|_| self.root.is_none()) {
            Some((name, link)) => {
                Err(placed(Error::invalid("montage", name, "it warps, but there is no `root_motion`"), link))
            }
            None => Ok(()),
        }
    }
}
