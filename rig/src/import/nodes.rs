//! Makes a skeleton of the nodes of a scene that matter to it.

use super::error::{Fault, fault};
use super::limits;
use crate::{JointId, Skeleton, Transform};
use glam::Mat4;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Node {
    pub name: String,
    pub parent: Option<usize>,
    pub local: Transform,
    /// A joint by the file's own account.
    pub joint: bool,
    pub animated: bool,
    pub rigid_mesh: bool,
    pub skinned_mesh: bool,
    /// It stands for a socket, and becomes one unless it has to be a joint.
    pub socket: bool,
}

pub struct Nodes {
    pub skeleton: Skeleton,
    /// The joint that each node became.
    pub joints: Vec<Option<JointId>>,
    /// For each node, the nearest joint at or above it, and the node in that joint's space.
    pub anchors: Vec<Option<(JointId, Mat4)>>,
}

/// Keeps joints, animated nodes, the empty nodes below them and all above them. A rigid mesh needs a joint at or above it.
pub fn build(nodes: &[Node]) -> Result<Nodes, Fault> {
    let order = depth_first(nodes)?;
    let no_joints = !nodes.iter().any(|node| node.joint);
    let (mut keep, mut carried) = (vec![false; nodes.len()], vec![false; nodes.len()]);
    for &i in &order {
        let (node, held) = (&nodes[i], nodes[i].parent.is_some_and(|parent| carried[parent]));
        let unheld_mesh = node.rigid_mesh && !held;
        let marker = held && !node.rigid_mesh && !node.skinned_mesh && !node.socket;
        keep[i] = no_joints || node.joint || node.animated || unheld_mesh || marker;
        carried[i] = keep[i] || held;
    }
    for &i in order.iter().rev() {
        if let Some(parent) = nodes[i].parent {
            keep[parent] |= keep[i];
        }
    }
    limits::check("joints", keep.iter().filter(|&&keep| keep).count(), Skeleton::MAX_JOINTS)?;

    let joint_names: BTreeSet<&str> = nodes.iter().filter(|node| node.joint).map(|node| &*node.name).collect();
    let (mut builder, mut sockets) = (Skeleton::builder(), BTreeSet::new());
    let (mut joints, mut anchors) = (vec![None; nodes.len()], vec![None; nodes.len()]);
    for i in order {
        let node = &nodes[i];
        let above: Option<(JointId, Mat4)> = node.parent.and_then(|parent| anchors[parent]);
        if keep[i] {
            let clash = node.name.is_empty() || (!node.joint && joint_names.contains(&*node.name));
            let name = if clash { format!("{}#{i}", node.name) } else { node.name.clone() };
            joints[i] = Some(builder.joint(name, above.map(|above| above.0), node.local));
        } else if let Some(parent) = node.parent.and_then(|parent| joints[parent])
            && node.socket
            && sockets.insert(&node.name)
        {
            builder.socket(&node.name, parent, node.local);
        }
        let through = above.map(|(joint, matrix)| (joint, matrix * node.local.to_mat4()));
        anchors[i] = joints[i].map(|joint| (joint, Mat4::IDENTITY)).or(through);
    }
    Ok(Nodes { skeleton: builder.build()?, joints, anchors })
}

fn depth_first(nodes: &[Node]) -> Result<Vec<usize>, Fault> {
    if nodes.is_empty() {
        return Err(fault!("it has no nodes"));
    }
    let (mut children, mut stack) = (vec![vec![]; nodes.len()], vec![]);
    for (i, node) in nodes.iter().enumerate().rev() {
        match node.parent {
            Some(parent) => children[parent].push(i),
            None => stack.push((i, 1)),
        }
    }
    let (mut order, mut seen) = (Vec::new(), vec![false; nodes.len()]);
    while let Some((i, depth)) = stack.pop() {
        limits::check("levels of nodes", depth, limits::DEPTH)?;
        order.push(i);
        seen[i] = true;
        stack.extend(children[i].iter().map(|&child| (child, depth + 1)));
    }
    match seen.iter().position(|&seen| !seen) {
        Some(i) => Err(fault!("node {i} `{}`: its ancestors form a loop", nodes[i].name)),
        None => Ok(order),
    }
}
