//! Pieces of a HUD that any screen can use.

use super::Color;
use egui::{Align2, Color32, FontId, Pos2, Rect, RichText, Ui, vec2};

const SHADE: Color32 = Color32::from_black_alpha(150);

/// Every HUD is laid out to fit at least this many points.
const ROOM: [f32; 2] = [960.0, 540.0];

/// The factor that makes a HUD fit a picture of this size. It has steps, since egui draws its fonts anew for each.
pub fn zoom([width, height]: [f32; 2]) -> f32 {
    (((width / ROOM[0]).min(height / ROOM[1]) * 16.0).floor() / 16.0).clamp(0.25, 1.0)
}

/// Lays a HUD out for one picture of `size` pixels, with `zoom` of them to a point.
pub fn still(context: &egui::Context, size: [u32; 2], zoom: f32, mut hud: impl FnMut(&mut Ui)) -> egui::FullOutput {
    let area = Rect::from_min_size(Pos2::ZERO, vec2(size[0] as f32, size[1] as f32) / zoom);
    let mut input = egui::RawInput { screen_rect: Some(area), ..Default::default() };
    input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(zoom);
    // egui measures a grid in one pass and its panel in the next, and only then places them.
    let mut output = context.run_ui(input.clone(), &mut hud);
    (0..3).for_each(|_| output.append(context.run_ui(input.clone(), &mut hud)));
    output
}

pub fn color([r, g, b, _]: Color) -> Color32 {
    egui::Rgba::from_rgb(r, g, b).into()
}

/// White text with a shadow.
pub fn text(ui: &Ui, at: Pos2, anchor: Align2, size: f32, words: &str) {
    for (shift, color) in [(1.0 + size / 40.0, SHADE), (0.0, Color32::WHITE)] {
        ui.painter().text(at + vec2(shift, shift), anchor, words, FontId::proportional(size), color);
    }
}

/// A bar with fills painted one over another, each to a share of its width, from the left or from the right.
pub fn bar(ui: &Ui, area: Rect, from_right: bool, fills: &[(f32, Color32)]) {
    ui.painter().rect_filled(area.expand(2.0), 3.0, SHADE);
    let side = if from_right { Align2::RIGHT_TOP } else { Align2::LEFT_TOP };
    for &(share, color) in fills {
        let size = vec2(area.width() * share.clamp(0.0, 1.0), area.height());
        ui.painter().rect_filled(side.align_size_within_rect(size, area), 2.0, color);
    }
}

/// A grid on a dark panel, at an edge or in the middle of `within`. `name` tells one panel from another.
pub fn panel(ui: &Ui, name: &str, within: Rect, anchor: Align2, rows: impl FnOnce(&mut Ui)) {
    let at = anchor.pos_in_rect(&within.shrink(12.0));
    let area = egui::Area::new(egui::Id::unique(name)).pivot(anchor).fixed_pos(at).interactable(false);
    area.show(ui.ctx(), |ui| {
        let frame = egui::Frame::new().fill(SHADE).corner_radius(5).inner_margin(9);
        frame.show(ui, |ui| egui::Grid::new(name).spacing([14.0, 0.0]).show(ui, rows));
    });
}

/// The keys that bear other letters than on a US keyboard, by the US letter. The window keeps them in egui's memory.
#[derive(Clone, Debug, Default)]
pub struct KeyLabels(std::collections::BTreeMap<char, char>);

impl KeyLabels {
    pub fn set(&mut self, place: char, label: char) {
        let label = label.to_ascii_uppercase();
        self.0.insert(place, label);
        // Layouts mostly swap letters, so this is the best guess until the other key is known.
        self.0.entry(label).or_insert(place);
    }

    /// The text with each letter that stands alone as this keyboard has it.
    pub fn relabel(&self, text: &str) -> String {
        let word = |word: &str| {
            let bare = word.trim_end_matches([' ', ',']);
            let label = bare.parse::<char>().ok().and_then(|letter| self.0.get(&letter));
            label.map_or(word.into(), |label| format!("{label}{}", &word[bare.len()..]))
        };
        text.split_inclusive(' ').map(word).collect()
    }

    pub fn store(&self, context: &egui::Context) {
        context.data_mut(|data| _ = data.insert_temp(egui::Id::NULL, self.clone()));
    }

    pub fn of(ui: &Ui) -> Self {
        ui.data(|data| data.get_temp(egui::Id::NULL)).unwrap_or_default()
    }
}

/// A table of keys, named as on a US keyboard, and what they do, in a corner of `within`.
pub fn controls(ui: &Ui, name: &str, within: Rect, corner: Align2, rows: &[(&str, &str)]) {
    let labels = KeyLabels::of(ui);
    panel(ui, name, within, corner, |ui| {
        for (keys, meaning) in rows {
            ui.label(RichText::new(labels.relabel(keys)).color(Color32::from_rgb(255, 214, 120)));
            ui.label(RichText::new(*meaning).color(Color32::WHITE));
            ui.end_row();
        }
    });
}
