//! Buffers, views and accessors.

use super::json::{Root, SparsePart, item};
use crate::import::error::{Fault, fault};
use crate::import::folder::Folder;
use crate::import::limits::Budget;
use crate::import::read_file;
use data_url::DataUrl;
use percent_encoding::percent_decode_str;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

/// Reads what URIs name, each file once.
pub struct Uris<'a> {
    folder: &'a Folder,
    files: RefCell<BTreeMap<PathBuf, Arc<[u8]>>>,
}

impl<'a> Uris<'a> {
    pub fn new(folder: &'a Folder) -> Self {
        Self { folder, files: RefCell::default() }
    }

    pub fn read(&self, uri: &str) -> Result<Arc<[u8]>, Fault> {
        if uri.starts_with("data:") {
            let damaged = |why: &dyn std::fmt::Display| fault!("its data URI is damaged: {why}");
            let url = DataUrl::process(uri).map_err(|error| damaged(&error))?;
            return url.decode_to_vec().map(|(bytes, _)| bytes.into()).map_err(|error| damaged(&error));
        }
        let read = || {
            let path = self
                .folder
                .find(&percent_decode_str(uri).decode_utf8_lossy())
                .or_else(|first| self.folder.find(uri).map_err(|_| first))?;
            let known = self.files.borrow().get(&path).cloned();
            let bytes = known.map_or_else(|| read_file(&path).map(Arc::from), Ok)?;
            self.files.borrow_mut().insert(path, bytes.clone());
            Ok(bytes)
        };
        read().map_err(|fault: Fault| fault.within(format_args!("`{uri}`")))
    }
}

pub struct Data<'a> {
    pub root: &'a Root,
    pub uris: Uris<'a>,
    /// The file and its buffers together.
    pub bytes: usize,
    binary: Option<&'a [u8]>,
    buffers: Vec<Option<Arc<[u8]>>>,
    /// The views that were compressed.
    decoded: BTreeMap<usize, Vec<u8>>,
    budget: RefCell<Budget>,
    spare: RefCell<Budget>,
}

impl<'a> Data<'a> {
    pub fn new(root: &'a Root, binary: Option<&'a [u8]>, file_bytes: usize, folder: &'a Folder) -> Result<Self, Fault> {
        let uris = Uris::new(folder);
        let mut buffers = Vec::new();
        for (i, buffer) in root.buffers.iter().enumerate() {
            let unused = ["EXT", "KHR"]
                .iter()
                .any(|by| buffer.extensions[format!("{by}_meshopt_compression")]["fallback"] == true);
            let bytes = buffer.uri.as_ref().filter(|_| !unused).map(|uri| uris.read(uri)).transpose();
            buffers.push(bytes.map_err(|fault| fault.within(format_args!("buffer {i}")))?);
        }
        let bytes = file_bytes + uris.files.borrow().values().map(|file| file.len()).sum::<usize>();
        let [budget, spare] = [(); 2].map(|()| RefCell::new(Budget::new("numbers", 1 << 22, 64, bytes)));
        let mut data = Self { root, uris, bytes, binary, buffers, decoded: BTreeMap::new(), budget, spare };
        for (i, view) in root.buffer_views.iter().enumerate() {
            if let Some(settings) = &view.extensions.meshopt {
                let bytes = super::meshopt::decode(&data, settings);
                data.decoded.insert(i, bytes.map_err(|fault| fault.within(format_args!("buffer view {i}")))?);
            }
        }
        Ok(data)
    }

    /// Draws on the file's budget before `numbers` are stored.
    pub fn spend(&self, numbers: usize) -> Result<(), Fault> {
        self.budget.borrow_mut().spend(numbers)
    }

    /// As [`Data::spend`], for what a model can do without. That has a budget of its own, so that it starves nothing else.
    pub fn spend_spare(&self, numbers: usize) -> Result<(), Fault> {
        self.spare.borrow_mut().spend(numbers)
    }

    /// As [`Data::floats`], from the budget of [`Data::spend_spare`].
    pub fn spare_floats<const N: usize>(&self, accessor: usize) -> Result<Vec<[f32; N]>, Fault> {
        self.budget.swap(&self.spare);
        let values = self.floats(accessor);
        self.budget.swap(&self.spare);
        values
    }

    pub fn buffer(&self, buffer: usize) -> Result<&[u8], Fault> {
        let bytes = item(&self.buffers, "buffer", buffer)?.as_deref().or(self.binary.filter(|_| buffer == 0));
        bytes.ok_or_else(|| fault!("buffer {buffer} has no data"))
    }

    pub fn range(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8], Fault> {
        let bytes = self.buffer(buffer)?;
        let beyond = || fault!("{length} bytes from {offset} are beyond the {} of buffer {buffer}", bytes.len());
        bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(beyond)
    }

    pub fn view(&self, index: usize) -> Result<&[u8], Fault> {
        let view = item(&self.root.buffer_views, "buffer view", index)?;
        let plain = || self.range(view.buffer, view.byte_offset, view.byte_length);
        let bytes = self.decoded.get(&index).map_or_else(plain, |bytes| Ok(bytes));
        bytes.map_err(|fault| fault.within(format_args!("buffer view {index}")))
    }

    pub fn width(&self, accessor: usize) -> Result<usize, Fault> {
        match &*item(&self.root.accessors, "accessor", accessor)?.kind {
            "SCALAR" => Ok(1),
            "VEC2" => Ok(2),
            "VEC3" => Ok(3),
            "VEC4" => Ok(4),
            "MAT4" => Ok(16),
            other => Err(fault!("accessor {accessor}: type `{other}` does not belong here")),
        }
    }

    pub fn floats<const N: usize>(&self, accessor: usize) -> Result<Vec<[f32; N]>, Fault> {
        self.read(accessor, |number| number as f32)
    }

    pub fn integers<const N: usize>(&self, accessor: usize) -> Result<Vec<[u32; N]>, Fault> {
        self.read(accessor, |number| number as u32)
    }

    fn read<T: Copy, const N: usize>(&self, index: usize, cast: impl Fn(f64) -> T) -> Result<Vec<[T; N]>, Fault> {
        let accessor = item(&self.root.accessors, "accessor", index)?;
        let width = self.width(index)?;
        let read = || {
            if width != N {
                return Err(fault!("it is {}, where {N} components are needed", accessor.kind));
            }
            let part = |buffer_view, byte_offset| SparsePart {
                buffer_view,
                byte_offset,
                component_type: accessor.component_type,
            };
            let dense = accessor.buffer_view.map(|view| part(view, accessor.byte_offset));
            let dense =
                dense.map(|dense| self.elements::<N>(&dense, accessor.count, accessor.normalized)).transpose()?;
            self.spend(accessor.count.saturating_mul(N))?;
            let mut values: Vec<[T; N]> = match dense {
                Some(elements) => elements.map(|element| element.map(&cast)).collect(),
                None => vec![[cast(0.0); N]; accessor.count],
            };
            if let Some(sparse) = &accessor.sparse {
                let places = self.elements::<1>(&sparse.indices, sparse.count, false)?;
                let changes = part(sparse.values.buffer_view, sparse.values.byte_offset);
                self.spend(sparse.count)?;
                for ([place], element) in places.zip(self.elements::<N>(&changes, sparse.count, accessor.normalized)?) {
                    let beyond = || fault!("sparse index {place} is beyond its {} elements", accessor.count);
                    *values.get_mut(place as usize).ok_or_else(beyond)? = element.map(&cast);
                }
            }
            Ok(values)
        };
        read().map_err(|fault| fault.within(format_args!("accessor {index}")))
    }

    fn elements<const N: usize>(
        &self,
        part: &SparsePart,
        count: usize,
        normalized: bool,
    ) -> Result<impl Iterator<Item = [f64; N]> + use<'_, N>, Fault> {
        type Decode = fn(&[u8]) -> f64;
        let (size, full, number): (usize, f64, Decode) = match part.component_type {
            5120 => (1, 127.0, |b| f64::from(b[0] as i8)),
            5121 => (1, 255.0, |b| f64::from(b[0])),
            5122 => (2, 32767.0, |b| f64::from(i16::from_le_bytes([b[0], b[1]]))),
            5123 => (2, 65535.0, |b| f64::from(u16::from_le_bytes([b[0], b[1]]))),
            5125 => (4, 1.0, |b| f64::from(u32::from_le_bytes([b[0], b[1], b[2], b[3]]))),
            5126 => (4, 1.0, |b| f64::from(f32::from_le_bytes([b[0], b[1], b[2], b[3]]))),
            other => return Err(fault!("there is no component type {other}")),
        };
        let view = self.view(part.buffer_view)?;
        let stride = self.root.buffer_views[part.buffer_view].byte_stride.max(size * N);
        let needed = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size * N));
        let beyond =
            || fault!("its {count} elements are beyond the {} bytes of buffer view {}", view.len(), part.buffer_view);
        let bytes = view.get(part.byte_offset..).and_then(|rest| rest.get(..needed)).ok_or_else(beyond)?;
        let scaled = move |raw: f64| if normalized && full > 1.0 { (raw / full).max(-1.0) } else { raw };
        Ok(bytes.chunks(stride).map(move |element| std::array::from_fn(|i| scaled(number(&element[i * size..])))))
    }
}
