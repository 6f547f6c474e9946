//! Pieces of a HUD that any screen can use.

use super::Color;
use egui::{Align2, Color32, FontId, Pos2, Rect, RichText, Ui, vec2};

const SHADE: Color32 = Color32::from_black_alpha(150);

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

/// A grid on a dark panel, at a corner or in the middle of the screen. `name` tells one panel from another.
pub fn panel(ui: &Ui, name: &str, anchor: Align2, rows: impl FnOnce(&mut Ui)) {
    let area = egui::Area::new(egui::Id::unique(name)).anchor(anchor, anchor.to_sign() * -12.0).interactable(false);
    area.show(ui.ctx(), |ui| {
        let frame = egui::Frame::new().fill(SHADE).corner_radius(5).inner_margin(9);
        frame.show(ui, |ui| egui::Grid::new(name).spacing([14.0, 0.0]).show(ui, rows));
    });
}

/// A table of keys and what they do, in the bottom left corner.
pub fn controls(ui: &Ui, rows: &[(&str, &str)]) {
    panel(ui, "controls", Align2::LEFT_BOTTOM, |ui| {
        for (keys, meaning) in rows {
            ui.label(RichText::new(*keys).color(Color32::from_rgb(255, 214, 120)));
            ui.label(RichText::new(*meaning).color(Color32::WHITE));
            ui.end_row();
        }
    });
}
