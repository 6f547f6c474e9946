//! A graph and a state as text.

use std::fmt::{self, Write};

use crate::run::slot::Shown;
use crate::tree::{Node, NodeId};
use crate::{Graph, GraphState};

impl Graph {
    /// What is playing, as an indented tree of states, clips and montages with their weights and times.
    pub fn describe(&self, state: &GraphState) -> String {
        if !self.owns(state) {
            return "the state belongs to another graph\n".into();
        }
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = self.describe_node(&mut text, state, self.output, 0);
        text
    }

    /// The graph in Graphviz's DOT: poses flow along solid arrows, and transitions are dashed.
    pub fn to_dot(&self) -> String {
        let mut dot = String::from("digraph {\n  rankdir=LR;\n  node [shape=box];\n");
        let _ = self.write_dot(&mut dot);
        dot + "}\n"
    }

    fn clip_name(&self, track: usize) -> &str {
        &self.clips[self.tracks[track].clip].name
    }

    fn label(&self, node: &Node) -> String {
        match node {
            Node::Rest => "rest pose".into(),
            Node::Base => "base".into(),
            Node::Input(input) => format!("input {}", self.inputs[*input]),
            Node::Clip(clip) => format!("clip {}", self.clip_name(clip.track)),
            Node::Space(_) => "blend space".into(),
            Node::Layer(layer) => if layer.reference.is_some() { "additive" } else { "layer" }.into(),
            Node::Mirror(_) => "mirror".into(),
            Node::Modify { joint, .. } => format!("modify {}", self.skeleton.name(*joint)),
            Node::Slot { slot, .. } => format!("slot {}", self.slots[*slot]),
            Node::Machine(machine) => format!("machine {}", machine.name),
        }
    }

    fn describe_node(&self, text: &mut String, state: &GraphState, id: NodeId, indent: usize) -> fmt::Result {
        let (node, inner) = (&self.nodes[id], indent + 2);
        write!(text, "{:indent$}{}", "", self.label(node))?;
        match node {
            Node::Clip(clip) => {
                writeln!(text, " at {:.2} s", clip.time(&state.players[clip.player], &self.tracks[clip.track], 0.0))
            }
            Node::Space(space) => {
                let synced = self.synced(state, space);
                writeln!(text, " at rate {:.2}", synced.player.rate)?;
                for (sample, [_, weight]) in space.samples.iter().zip(synced.weights).filter(|pair| pair.1[1] > 0.0) {
                    let (name, time) = (self.clip_name(sample.track), synced.time(sample, synced.player.at, 0.0));
                    writeln!(text, "{:inner$}{weight:.2} clip {name} at {time:.2} s", "")?;
                }
                Ok(())
            }
            Node::Layer(layer) => {
                let weight = state.weights[layer.level][1];
                writeln!(text, " {weight:.2}")?;
                self.describe_node(text, state, layer.base, inner)?;
                if weight > 0.0 { self.describe_node(text, state, layer.over, inner) } else { Ok(()) }
            }
            Node::Slot { base, slot, .. } => {
                writeln!(text)?;
                for Shown { montage, section, time, weight } in state.slots[*slot].shown(self, 0.0) {
                    let montage = &self.montages[montage.index()];
                    let (name, position) = (&self.names[montage.name], montage.position(section, time));
                    let section = &montage.sections[section].name;
                    writeln!(text, "{:inner$}{weight:.2} montage {name}/{section} at {position:.2} s", "")?;
                }
                self.describe_node(text, state, *base, inner)
            }
            Node::Machine(machine) => {
                writeln!(text)?;
                for (index, held) in machine.states.iter().enumerate() {
                    let weight = self.state_weight(state, machine, index, 0.0);
                    let is_current = index == state.machines[machine.index].current;
                    if weight > 0.0 || is_current {
                        let note = if is_current { "" } else { " (leaving)" };
                        writeln!(text, "{:inner$}{weight:.2} state {}{note}", "", self.names[held.name])?;
                        self.describe_node(text, state, held.node, inner + 2)?;
                    }
                }
                Ok(())
            }
            _ => {
                writeln!(text)?;
                node.children().into_iter().try_for_each(|child| self.describe_node(text, state, child, inner))
            }
        }
    }

    fn write_dot(&self, dot: &mut String) -> fmt::Result {
        let quoted =
            |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"));
        for (id, node) in self.nodes.iter().enumerate() {
            let details: Vec<&str> = match node {
                Node::Space(space) => space.samples.iter().map(|sample| self.clip_name(sample.track)).collect(),
                Node::Slot { slot, .. } => {
                    self.montages.iter().filter(|montage| montage.slot == *slot).map(|m| &*self.names[m.name]).collect()
                }
                _ => Vec::new(),
            };
            writeln!(
                dot,
                "  n{id} [label={}];",
                quoted(format!("{}\n{}", self.label(node), details.join("\n")).trim_end())
            )?;
            let Node::Machine(machine) = node else {
                node.children().into_iter().try_for_each(|child| writeln!(dot, "  n{child} -> n{id};"))?;
                continue;
            };
            for (index, state) in machine.states.iter().enumerate() {
                writeln!(dot, "  n{id}s{index} [shape=ellipse, label={}];", quoted(&self.names[state.name]))?;
                writeln!(dot, "  n{} -> n{id}s{index} -> n{id};", state.node)?;
                for way in &state.transitions {
                    writeln!(dot, "  n{id}s{index} -> n{id}s{} [style=dashed, label={}];", way.to, quoted(&way.label))?;
                }
            }
        }
        Ok(())
    }
}
