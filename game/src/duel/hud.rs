//! The duel's HUD: bars, the score, the result and the keys.

use super::Duel;
use super::controls::is_aiming;
use crate::view::{hud, paint};
use egui::{Align2, Color32, Rect, Ui, pos2, vec2};
use sinew_combat::MatchResult;
use sinew_fighter::{Intent, Kind, Style};

const FIGHTING: [(&str, &str); 8] = [
    ("W A S D", "move"),
    ("Shift", "run; sprint when not locked on"),
    ("Left click, J", "attack; again for a combo"),
    ("E, K", "heavy attack; shoot at the legs"),
    ("Right click, L", "guard; just in time to parry"),
    ("Space", "dodge"),
    ("F", "feint"),
    ("Q", "lock on or off"),
];
const WATCHING: [(&str, &str); 3] =
    [("Mouse, arrows", "look; wheel to zoom"), ("R", "restart"), ("Esc", "free the mouse, then quit")];
const STAMINA: Color32 = Color32::from_rgb(120, 210, 110);
/// Seconds from the last blow to the words that name the winner.
const RESULT_DELAY: f32 = 0.6;

/// `fading` is each fighter's fraction of health as it was a moment ago.
pub fn show(ui: &Ui, duel: &Duel, player: Option<&Intent>, fading: [f32; 2]) {
    let (screen, game) = (ui.max_rect(), &duel.game);
    (0..2).for_each(|index| bars(ui, duel, index, fading[index]));
    let result: Option<MatchResult> = game.fight.combat().result();
    let wins = |index: usize| {
        let before: u32 = game.tally.totals.fighters.get(index).map_or(0, |score| score.wins);
        before + u32::from(result == Some(MatchResult::Winner(index as u32)))
    };
    hud::text(ui, pos2(screen.center().x, 34.0), Align2::CENTER_TOP, 28.0, &format!("{} : {}", wins(0), wins(1)));
    if let Some(result) = result.filter(|_| duel.over_for > RESULT_DELAY) {
        let words: String = match result {
            MatchResult::Winner(team) => format!("{} wins", game.members[team as usize].name),
            _ => "Draw".into(),
        };
        hud::text(ui, screen.lerp_inside([0.5, 0.25]), Align2::CENTER_CENTER, 56.0, &words);
    }
    if player.is_some_and(is_aiming) {
        hud::text(ui, screen.center(), Align2::CENTER_CENTER, 28.0, "+");
    }
    let loadouts: Vec<(String, String)> = loadout_keys(game.fighter(0).kind());
    let own = FIGHTING.into_iter().chain(loadouts.iter().map(|(keys, names)| (keys.as_str(), names.as_str())));
    let rows: Vec<(&str, &str)> = own.filter(|_| player.is_some()).chain(WATCHING).collect();
    hud::controls(ui, "controls", screen, Align2::LEFT_BOTTOM, &rows);
}

/// The rows of help for a kind that can change its loadout.
fn loadout_keys(kind: &Kind) -> Vec<(String, String)> {
    let names: Vec<&str> = kind.loadouts().take(4).map(|loadout| loadout.name.as_str()).collect();
    let numbered = ("1 2 3 4"[..2 * names.len() - 1].to_owned(), names.join(", "));
    let has_fists: bool = kind.loadouts().any(|loadout| loadout.style() == Style::Unarmed);
    let empty = has_fists.then(|| ("X".into(), "put arms away".into()));
    [numbered].into_iter().chain(empty).filter(|_| names.len() > 1).collect()
}

/// One fighter's name, health, stamina and combo, in an upper corner.
fn bars(ui: &Ui, duel: &Duel, index: usize, fading: f32) {
    let (screen, member, rules) = (ui.max_rect(), &duel.game.members[index], duel.game.fighter(index).rules());
    let (width, right) = ((screen.width() * 0.34).min(460.0), index == 1);
    let (x, anchor) = if right { (screen.right() - 24.0, Align2::RIGHT_TOP) } else { (24.0, Align2::LEFT_TOP) };
    let row =
        |y: f32, fraction: f32, height: f32| -> Rect { anchor.anchor_size(pos2(x, y), vec2(width * fraction, height)) };
    let health = [(fading, Color32::WHITE), (rules.health() / rules.def().health, hud::color(paint(member.color)))];
    hud::bar(ui, row(44.0, 1.0, 16.0), right, &health);
    hud::bar(ui, row(67.0, 0.6, 6.0), right, &[(rules.stamina() / rules.def().stamina, STAMINA)]);
    let you: &str = if index < duel.setup.players { " (you)" } else { "" };
    hud::text(ui, pos2(x, 16.0), anchor, 20.0, &format!("{}{you}", member.name));
    if rules.combo() > 1 {
        hud::text(ui, pos2(x, 82.0), anchor, 22.0, &format!("Combo {}", rules.combo()));
    }
}
