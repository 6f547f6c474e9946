//! A file of clips, on the skeleton that they were made for.

use crate::Error;
use crate::view::FigureLook;
use sinew_fighter::Kind;
use sinew_retarget::{Retargeter, standard_form};
use sinew_rig::{Model, Role};

/// A source is scaled by its legs, unless its height over the character's would then be outside this range.
const HEIGHTS: std::ops::RangeInclusive<f32> = 0.8..=1.1;

pub struct Source {
    pub name: String,
    pub model: Model,
    /// The same near the character's size, standing on the ground and facing +Z.
    pub upright: Model,
    /// Whether its legs are as long as the character's, so that both cover the same ground.
    pub keeps_pace: bool,
    pub look: FigureLook,
}

impl Source {
    pub fn new(name: String, model: Model, onto: &Kind) -> Result<Self, Error> {
        let scaled = || -> Result<(Model, bool), sinew_retarget::Error> {
            let retargeter: Retargeter = Retargeter::new(&model, onto.model())?;
            let upright: Model = standard_form(&model, retargeter.scale())?;
            let fit: f32 = onto.height() / height(&upright);
            Ok(if HEIGHTS.contains(&fit.recip()) {
                (upright, true)
            } else {
                (standard_form(&model, retargeter.scale() * fit)?, false)
            })
        };
        let (upright, keeps_pace) = scaled().map_err(|error| format!("{name}: {error}"))?;
        let mut look: FigureLook = FigureLook::new(&upright);
        look.dye = 0.0;
        Ok(Self { name, model, upright, keeps_pace, look })
    }
}

/// From the ground to the top of the head, with all that moves with it, in metres.
fn height(model: &Model) -> f32 {
    let (rest, head) = (model.skeleton.rest_model(), model.humanoid.as_ref().map(|roles| roles.joint(Role::Head)));
    let Some(head) = head else { return 0.0 };
    let on_head =
        model.meshes.iter().filter(|mesh| mesh.skin().iter().any(|own| model.skeleton.is_within(own.joint, head)));
    on_head.flat_map(|mesh| mesh.posed_positions(rest)).map(|point| point.y).fold(rest.position(head).y, f32::max)
}
