//! Screenshots and filmstrips, with no window.

use super::{Controls, Screen};
use crate::TICK;
use crate::render::{Gpu, Renderer};
use crate::view::Scene;
use image::RgbaImage;
use std::path::Path;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const COLUMNS: u32 = 6;

/// The pictures to take of a run.
#[derive(Debug)]
pub struct Shoot<'a> {
    pub ticks: u64,
    /// Of the last tick, with the HUD.
    pub screenshot: Option<&'a Path>,
    /// Of `frames` moments, evenly spaced from tick `from` to the last.
    pub filmstrip: Option<&'a Path>,
    pub frames: u32,
    pub from: u64,
    /// Of the screenshot, and of each frame of the filmstrip.
    pub size: Option<[u32; 2]>,
}

/// Runs `screen` and saves its pictures.
pub fn run(screen: &mut dyn Screen, shoot: &Shoot<'_>) -> Result<(), String> {
    let mut camera = Camera::new()?;
    let [width, height] = shoot.size.unwrap_or([400, 300]);
    let frames = if shoot.filmstrip.is_some() { shoot.frames } else { 0 };
    let mut sheet = RgbaImage::new(width * frames.min(COLUMNS), height * frames.div_ceil(COLUMNS));
    let tick_of = |frame: u32| {
        shoot.ticks - (shoot.ticks - shoot.from) * u64::from(frames - 1 - frame) / u64::from(frames.max(2) - 1)
    };
    let mut waiting = (0..frames).peekable();
    for tick in 0..=shoot.ticks {
        if tick > 0 {
            screen.tick();
        }
        screen.frame(TICK, &Controls::default());
        while let Some(frame) = waiting.next_if(|&frame| tick_of(frame) == tick) {
            let picture = camera.take(screen, [width, height], Some(format!("{:.2} s", tick as f32 * TICK)))?;
            image::imageops::replace(
                &mut sheet,
                &picture,
                (frame % COLUMNS * width).into(),
                (frame / COLUMNS * height).into(),
            );
        }
    }
    if let Some(path) = shoot.filmstrip {
        save(&sheet, path)?;
    }
    shoot.screenshot.map_or(Ok(()), |path| save(&camera.take(screen, shoot.size.unwrap_or([1280, 720]), None)?, path))
}

struct Camera {
    gpu: Gpu,
    renderer: Renderer,
    context: egui::Context,
}

impl Camera {
    fn new() -> Result<Self, String> {
        let gpu = Gpu::new(&Gpu::instance(), None)?;
        let context = egui::Context::default();
        context.all_styles_mut(|style| style.animation_time = 0.0);
        Ok(Self { renderer: Renderer::new(&gpu, FORMAT), gpu, context })
    }

    /// A picture with a caption, or else with the screen's HUD.
    fn take(&mut self, screen: &mut dyn Screen, size: [u32; 2], caption: Option<String>) -> Result<RgbaImage, String> {
        let target =
            self.gpu.texture(size, FORMAT, 1, wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC);
        let mut scene = Scene::default();
        screen.draw(&mut scene, 1.0);
        self.renderer.draw(&scene, &target);
        let area = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(size[0] as f32, size[1] as f32));
        let mut pass = || {
            self.context.run_ui(egui::RawInput { screen_rect: Some(area), ..Default::default() }, |ui| match &caption {
                Some(caption) => {
                    ui.painter().rect_stroke(area, 0.0, (1.0, egui::Color32::BLACK), egui::StrokeKind::Inside);
                    ui.label(
                        egui::RichText::new(caption).color(egui::Color32::WHITE).background_color(egui::Color32::BLACK),
                    );
                }
                None => screen.hud(ui, &scene),
            })
        };
        // egui measures a grid in one pass and its panel in the next, and only then places them.
        let mut output = pass();
        (0..3).for_each(|_| output.append(pass()));
        self.renderer.draw_hud(&self.context, output, &target);
        self.gpu.read(&target)
    }
}

/// Writes a PNG beside `path` and renames it, so that a failure leaves no half-written file.
fn save(picture: &RgbaImage, path: &Path) -> Result<(), String> {
    let partial = path.with_added_extension(format!("{}.part", std::process::id()));
    let opaque = image::DynamicImage::from(picture.clone()).into_rgb8();
    let written = opaque.save_with_format(&partial, image::ImageFormat::Png).map_err(|error| error.to_string());
    written.and_then(|()| std::fs::rename(&partial, path).map_err(|error| error.to_string())).map_err(|error| {
        let _ = std::fs::remove_file(&partial);
        format!("{}: cannot be written: {error}", path.display())
    })
}
