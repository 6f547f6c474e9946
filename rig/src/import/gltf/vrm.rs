//! The humanoid map of VRM 0.x, VRM 1.0 and VRMA.

use super::json::{Root, index, item};
use crate::import::error::Fault;
use crate::import::nodes::Nodes;
use crate::{Humanoid, Role};

/// Each role with its node.
pub fn roles(root: &Root) -> Result<Vec<(Role, usize)>, Fault> {
    let bones = |extension: &str| &root.extensions[extension]["humanoid"]["humanBones"];
    let mut named: Vec<(String, Option<usize>)> = Vec::new();
    if let Some(map) = bones("VRMC_vrm").as_object().or(bones("VRMC_vrm_animation").as_object()) {
        named.extend(map.iter().map(|(name, bone)| (name.clone(), index(&bone["node"]))));
    } else if let Some(list) = bones("VRM").as_array() {
        // VRM 0.x calls the thumb's joints proximal, intermediate and distal.
        let name =
            |old: &str| old.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal");
        named.extend(list.iter().map(|bone| (name(bone["bone"].as_str().unwrap_or_default()), index(&bone["node"]))));
    }
    let roles = named.into_iter().filter_map(|(name, node)| Role::from_name(&name).zip(node));
    let checked = |(role, node)| {
        item(&root.nodes, "node", node).map(|_| (role, node)).map_err(|f| f.within(format_args!("VRM bone {role}")))
    };
    roles.map(checked).collect()
}

pub fn humanoid(nodes: &Nodes, roles: &[(Role, usize)], warnings: &mut Vec<String>) -> Option<Humanoid> {
    roles.first()?;
    let joints = || roles.iter().filter_map(|&(role, node)| Some((role, nodes.joints[node]?)));
    let stated = Humanoid::new(&nodes.skeleton, joints());
    let stated = stated.inspect_err(|error| {
        warnings.push(format!("its VRM humanoid map is faulty ({error}), so roles were detected"))
    });
    stated.or_else(|_| Humanoid::detect_with(&nodes.skeleton, joints())).ok()
}
