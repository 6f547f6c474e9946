//! Building state machines.

use std::cmp::{Ordering, Reverse};

use super::nodes::BaseUse;
use super::{Builder, SECONDS, intern, unique, within};
use crate::Error;
use crate::def::{self, Condition};
use crate::graph::find;
use crate::handle::ParamKind::{self, Bool, Float, Int, Trigger};
use crate::tree::{Machine, MachineState, Node, NodeId, Test, Transition};

impl Builder<'_> {
    pub(super) fn machine(&mut self, def: &def::Machine, base: BaseUse<'_>) -> Result<Machine, Error> {
        within("machine", &def.name, "number of states", def.states.len() as f32, 1.0..=1024.0)?;
        unique("state", def.states.iter().map(|state| &state.0))?;
        let mut states = Vec::new();
        for (name, node) in &def.states {
            let node = self.node(node, base)?;
            states.push(MachineState {
                name: intern(&mut self.graph.names, name.as_str()),
                id: intern(&mut self.graph.states, &format!("{}/{name}", def.name)),
                node,
                resumes: self.is_endless(node),
                is_final: true,
                transitions: Vec::new(),
            });
        }
        let mut ordered: Vec<&def::Transition> = def.transitions.iter().collect();
        ordered.sort_by_key(|transition| (Reverse(transition.priority), transition.from.is_some()));
        let state = |name| find("state", name, def.states.iter().map(|state| &state.0.text));
        for way in ordered {
            let from = way.from.as_ref().map(state).transpose()?;
            let transition = self.transition(way, state(&way.to)?)?;
            for (index, state) in states.iter_mut().enumerate() {
                if from.map_or(index != transition.to || transition.on_trigger, |from| from == index) {
                    state.is_final &= from.is_none();
                    state.transitions.push(transition.clone());
                }
            }
        }
        self.graph.machines += 1;
        let (index, weights) = (self.graph.machines - 1, self.weights(states.len()));
        Ok(Machine { name: def.name.text.clone(), index, weights, states })
    }

    fn transition(&self, def: &def::Transition, to: usize) -> Result<Transition, Error> {
        let checked = |field, value| within("transition to", &def.to, field, value, SECONDS);
        let (mut tests, mut label) = (Vec::new(), Vec::new());
        for condition in &def.when {
            let (name, kinds, value, order, holds, sign): (_, &[ParamKind], f64, _, _, _) = match condition {
                Condition::Is(name) => (name, &[Bool, Trigger], 1.0, Ordering::Equal, true, "="),
                Condition::Not(name) => (name, &[Bool], 0.0, Ordering::Equal, true, "="),
                Condition::Above(name, value) => (name, &[Float, Int], (*value).into(), Ordering::Greater, true, ">"),
                Condition::Below(name, value) => (name, &[Float, Int], (*value).into(), Ordering::Less, true, "<"),
                Condition::Equals(name, value) => (name, &[Int, Bool], (*value).into(), Ordering::Equal, true, "="),
                Condition::Differs(name, value) => (name, &[Int, Bool], (*value).into(), Ordering::Equal, false, "!="),
            };
            if !value.is_finite() {
                return Err(Error::invalid("condition on", name, "its value is not finite"));
            }
            let (least, most) = match order {
                Ordering::Less => (f64::MIN, value.next_down()),
                Ordering::Equal => (value, value),
                Ordering::Greater => (value.next_up(), f64::MAX),
            };
            tests.push(Test { parameter: self.graph.parameter(name, kinds)?, least, most, holds });
            label.push(format!("{name} {sign} {}", value as f32));
        }
        label.extend(def.exit.map(|exit| format!("exit {exit}")));
        label.extend((def.after > 0.0).then(|| format!("after {} s", def.after)));
        Ok(Transition {
            to,
            on_trigger: tests.iter().any(|test| self.graph.parameters[test.parameter].kind == Trigger),
            tests,
            exit: def.exit.map(|exit| checked("exit", exit).map(f64::from)).transpose()?,
            after: checked("after", def.after)?.into(),
            fade: checked("fade", def.fade)?,
            inertial: def.inertial,
            label: label.join(", "),
        })
    }

    /// Whether a node has no beginning to go back to.
    fn is_endless(&self, node: NodeId) -> bool {
        match &self.graph.nodes[node] {
            Node::Clip(clip) => clip.looping || self.graph.tracks[clip.track].duration == 0.0,
            Node::Machine(_) => false,
            node => node.children().into_iter().all(|child| self.is_endless(child)),
        }
    }
}
