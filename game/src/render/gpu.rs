//! Finding a GPU, and the textures and buffers that everything else here needs.

use std::sync::{Arc, OnceLock};
use winit::window::Window;

const NO_ADAPTER: &str = "no GPU adapter was found. Install your graphics card's Vulkan, Metal, DirectX 12 or OpenGL ES driver; \
    without a card, install Mesa's software one (Debian and Ubuntu: `apt install mesa-vulkan-drivers`)";

#[derive(Clone, Debug)]
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// The best adapter, and a surface for the window if there is one. OpenGL ES is tried only where nothing else draws.
    /// `WGPU_BACKEND` and wgpu's other variables are honoured.
    pub fn open(window: Option<&Arc<Window>>) -> Result<(Self, Option<wgpu::Surface<'static>>), String> {
        let attempt = |backends: wgpu::Backends| {
            // OpenGL ES draws in a window only if it knows the display from the start.
            let descriptor = window.map_or_else(wgpu::InstanceDescriptor::new_without_display_handle, |window| {
                wgpu::InstanceDescriptor::new_with_display_handle(Box::new(window.clone()))
            });
            let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..descriptor }.with_env());
            // A missing driver fails this too, and its message is the one that says what to do.
            let surface = window.map(|window| instance.create_surface(window.clone())).transpose();
            let surface = surface.map_err(|error| format!("{NO_ADAPTER} ({error})"))?;
            Ok((Self::new(instance, surface.as_ref())?, surface))
        };
        attempt(wgpu::Backends::PRIMARY).or_else(|first: String| attempt(wgpu::Backends::GL).map_err(|_| first))
    }

    fn new(instance: wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self, String> {
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options =
            wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| NO_ADAPTER)?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| format!("{} cannot be used: {error}", adapter.get_info().name))?;
        // Left to itself, wgpu panics on either.
        let failure = Arc::new(OnceLock::new());
        let (lost, failed) = (failure.clone(), failure.clone());
        device.set_device_lost_callback(move |_, why| _ = lost.set(format!("the GPU was lost. {why}")));
        device.on_uncaptured_error(Arc::new(move |error| _ = failed.set(format!("the GPU failed: {error}"))));
        Ok(Self { instance, adapter, device, queue, failure })
    }

    /// The first thing that went wrong on the device, as one line.
    pub fn check(&self) -> Result<(), String> {
        // A loss is reported only when the device is polled.
        _ = self.device.poll(wgpu::PollType::Poll);
        self.failure.get().map_or(Ok(()), |why| Err(why.split_whitespace().collect::<Vec<_>>().join(" ")))
    }

    /// Refuses a picture that is larger than the device can draw.
    pub fn check_size(&self, [width, height]: [u32; 2]) -> Result<(), String> {
        match self.device.limits().max_texture_dimension_2d {
            limit if width.max(height) <= limit => Ok(()),
            limit => Err(format!("{width}x{height} is beyond the {limit} pixels a side that this GPU can draw")),
        }
    }

    pub fn texture(
        &self,
        size: [u32; 2],
        format: wgpu::TextureFormat,
        samples: u32,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    /// A buffer that holds `items`. It is never empty, since an empty one cannot be bound.
    pub fn buffer<T: bytemuck::Pod>(&self, items: &[T], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let contents = if items.is_empty() { &[0; 64] } else { bytemuck::cast_slice(items) };
        // Unlike a mapped buffer, this fails without a panic on a device that is lost.
        let (size, usage) = (contents.len() as u64, usage | wgpu::BufferUsages::COPY_DST);
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }

    pub fn bind(&self, layout: &wgpu::BindGroupLayout, resources: [wgpu::BindingResource<'_>; 2]) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Copies an RGBA texture back to memory, waiting for all that was submitted.
    pub fn read(&self, texture: &wgpu::Texture) -> Result<image::RgbaImage, String> {
        self.check()?;
        let (width, height) = (texture.width(), texture.height());
        let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let size = u64::from(stride * height);
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        let lost = |error: &dyn std::fmt::Display| format!("the picture could not be read from the GPU: {error}");
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| lost(&error))?;
        let rows = buffer.get_mapped_range(..).map_err(|error| lost(&error))?;
        let pixels = rows.chunks(stride as usize).flat_map(|row| &row[..width as usize * 4]).copied().collect();
        image::RgbaImage::from_raw(width, height, pixels).ok_or_else(|| lost(&"it is too short"))
    }
}
