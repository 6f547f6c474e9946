//! Chooses which clip plays each part. The user's clips come first, and starter clips fill what they lack.

use super::gear::Hands;
use crate::clips::Entry;
use crate::math::wrap;
use crate::{ClipInfo, Limb, Loadout, Style, Use, Window};
use sinew_rig::math;

/// Costs are in rough units of how wrong a choice looks. A starter clip costs this much more than a user's.
const STARTER: f32 = 4.0;
/// A gait that is played backwards costs this much more.
const REVERSED: f32 = 0.6;
/// Dodges within this many degrees of each other are one, and the starter's is added if none is within the next of back.
const SAME_DODGE: f32 = 25.0;
const BACKWARD: f32 = 60.0;

/// The entries with one use, and their indices.
pub fn with_use(entries: &[Entry], usage: Use) -> impl Iterator<Item = (usize, &ClipInfo)> + Clone {
    entries.iter().map(|entry| &entry.info).enumerate().filter(move |(_, info)| info.usage == usage)
}

/// The cheapest entry of a use; of equals, the one with the shortest name, which is usually the plainest.
pub fn best(entries: &[Entry], usage: Use, cost: impl Fn(usize, &ClipInfo) -> Option<f32>) -> Option<usize> {
    let total = |(index, info): (usize, &ClipInfo)| {
        Some((cost(index, info)? + if info.is_starter { STARTER } else { 1e-3 * info.name.len() as f32 }, index))
    };
    with_use(entries, usage).filter_map(total).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
}

/// How well a clip of `style` suits a loadout: 0 if it was made for it, and `None` if it cannot serve.
pub fn mismatch(style: Style, loadout: &Loadout) -> Option<f32> {
    match (style, loadout.style()) {
        (Style::Shield, _) => loadout.has_shield().then_some(0.0),
        (own, wanted) if own == wanted => Some(if loadout.has_shield() { 0.1 } else { 0.0 }),
        (Style::Any, _) => Some(0.5),
        (Style::OneHanded, Style::TwoHanded | Style::Dual) | (Style::TwoHanded, Style::Spear | Style::OneHanded) => {
            Some(1.0)
        }
        _ => None,
    }
}

/// The clip that a loadout stands in.
pub fn idle(entries: &[Entry], loadout: &Loadout) -> Option<usize> {
    let needs_own: bool = matches!(loadout.style(), Style::TwoHanded | Style::Spear | Style::Bow);
    best(entries, Use::Idle, |_, info| match mismatch(info.style, loadout) {
        Some(cost) if cost == 0.0 || !needs_own => Some(cost),
        None if info.style == Style::Unarmed && !needs_own && !info.is_starter => Some(0.7),
        _ => Some(2.0 * STARTER),
    })
}

/// The clip that the legs stand in, under the upper body of any loadout.
pub fn base_idle(entries: &[Entry], first: &Loadout) -> Option<usize> {
    let own: usize = idle(entries, first)?;
    let plainest = || best(entries, Use::Idle, |_, info| Some(f32::from(info.style != Style::Any)));
    if entries[own].info.is_starter { plainest() } else { Some(own) }
}

/// The gait that is nearest to a heading in radians and a speed in m/s, and whether to play it backwards.
pub fn gait(entries: &[Entry], loadout: &Loadout, heading: f32, speed: f32) -> Option<(usize, bool)> {
    let cost = |info: &ClipInfo, reversed: bool| {
        let turn: f32 =
            wrap(info.direction_deg.to_radians() + if reversed { std::f32::consts::PI } else { 0.0 } - heading);
        turn * turn + if reversed { REVERSED } else { 0.0 }
    };
    let index: usize = best(entries, Use::Gait, |_, info| {
        let faster: f32 = math::ln(speed / info.speed);
        Some(
            cost(info, false).min(cost(info, true))
                + 3.0 * faster * faster
                + 0.5 * mismatch(info.style, loadout).unwrap_or(2.0),
        )
    })?;
    Some((index, cost(&entries[index].info, true) < cost(&entries[index].info, false)))
}

/// Those of an attack's windows for which the loadout has the right thing in hand.
pub fn usable_windows(info: &ClipInfo, hands: &Hands) -> Vec<Window> {
    let fits = |limb: Limb| match info.style {
        _ if limb.is_foot() => true,
        Style::Shield => hands.shield(limb.side()).is_some(),
        Style::Unarmed => hands.gear[limb.side() as usize].is_none(),
        Style::Any => hands.striker(limb).is_weapon || hands.gear.iter().all(Option::is_none),
        _ => hands.striker(limb).is_weapon,
    };
    info.windows.iter().copied().filter(|window| fits(window.limb)).collect()
}

/// A loadout's attacks: the user's that suit it best, and starter clips if they lack a light or a heavy one.
pub fn attacks(entries: &[Entry], loadout: &Loadout, hands: &Hands) -> Vec<usize> {
    let usable = with_use(entries, Use::Attack).filter(|(_, info)| !usable_windows(info, hands).is_empty());
    let fitting: Vec<(usize, &ClipInfo, f32)> =
        usable.filter_map(|(index, info)| Some((index, info, mismatch(info.style, loadout)?))).collect();
    let is_main = |info: &ClipInfo| !info.is_starter && info.style != Style::Shield;
    let has_own: bool = fitting.iter().any(|&(_, info, cost)| is_main(info) && cost < 1.0);
    let users = fitting.iter().filter(|(_, info, cost)| !info.is_starter && (*cost < 1.0 || !has_own));
    let lacks = |heavy: bool| !users.clone().any(|(_, info, _)| is_main(info) && (info.is_heavy == heavy || !heavy));
    let starters = fitting.iter().filter(|(_, info, _)| info.is_starter && lacks(info.is_heavy));
    users.clone().chain(starters).map(|&(index, ..)| index).collect()
}

/// One dodge for each direction that the clips cover.
pub fn dodges(entries: &[Entry]) -> Vec<usize> {
    let apart = |a: f32, b: f32| wrap((a - b).to_radians()).abs().to_degrees();
    let travel =
        |index: usize| entries[index].take.as_ref().map_or(0.0, |take| take.roots[take.last()].translation.length());
    let mut all: Vec<(usize, &ClipInfo)> = with_use(entries, Use::Dodge).collect();
    all.sort_by(|a, b| a.1.is_starter.cmp(&b.1.is_starter).then(travel(b.0).total_cmp(&travel(a.0))));
    let mut chosen: Vec<usize> = Vec::new();
    for (index, info) in all {
        let least: f32 = if info.is_starter { BACKWARD } else { SAME_DODGE };
        if chosen.iter().all(|&other| apart(entries[other].info.direction_deg, info.direction_deg) > least) {
            chosen.push(index);
        }
    }
    chosen
}
