//! The broad phase: a loose grid in layers of doubling cell size, kept in one hash table.
//!
//! Each box goes into one cell of the finest layer whose cells are as wide as it is, so adding one takes constant
//! time and there is nothing to build before a query.

use glam::{IVec3, Vec3A};

/// Width of the finest cells, in metres. A sword's sweep would span dozens of smaller ones.
const FINEST: f32 = 4.0;
const LAYERS: usize = 26;
/// Buckets for each entry, at least. Most cells that a query looks at are empty, and should be seen to be at once.
const SPARSENESS: usize = 8;
const NONE: u32 = u32::MAX;

/// A box along the world's axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    /// Leaves a millimetre, and more far out, for the tolerance and for rounding.
    #[inline]
    pub fn ball(center: Vec3A, radius: f32) -> Self {
        let room = center.abs() * 1e-6 + (radius + 1e-3);
        Self { min: center - room, max: center + room }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn width(&self) -> f32 {
        (self.max - self.min).max_element()
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    bounds: Bounds,
    /// The hash of its cell and layer.
    key: u64,
    next_in_bucket: u32,
    next_in_layer: u32,
}

#[derive(Clone, Copy, Debug)]
struct Layer {
    first: u32,
    count: u32,
    /// The size of a box around any of its entries.
    extent: Vec3A,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Grid {
    entries: Vec<Entry>,
    /// The first entry of each bucket. The length is zero or a power of two.
    buckets: Vec<u32>,
    layers: Vec<Layer>,
}

impl Grid {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.layers.clear();
        self.buckets.fill(NONE);
    }

    /// Boxes are numbered in the order in which they are added.
    pub fn add(&mut self, bounds: Bounds) {
        let width = bounds.width();
        let layer = (0..LAYERS).find(|&layer| width <= cell_width(layer)).unwrap_or(LAYERS);
        if self.layers.len() <= layer {
            self.layers.resize(layer + 1, Layer { first: NONE, count: 0, extent: Vec3A::ZERO });
        }
        let index = self.entries.len();
        let next_in_layer = std::mem::replace(&mut self.layers[layer].first, index as u32);
        self.layers[layer].count += 1;
        self.layers[layer].extent = self.layers[layer].extent.max(bounds.max - bounds.min);
        self.entries.push(Entry {
            bounds,
            key: key(cell_of(bounds.min, layer), layer),
            next_in_bucket: NONE,
            next_in_layer,
        });
        if SPARSENESS * self.entries.len() <= self.buckets.len() {
            self.link(index);
        } else {
            self.buckets.clear();
            self.buckets.resize((SPARSENESS * self.entries.len()).next_power_of_two(), NONE);
            (0..=index).for_each(|index| self.link(index));
        }
    }

    fn link(&mut self, index: usize) {
        let bucket = self.bucket(self.entries[index].key);
        self.entries[index].next_in_bucket = std::mem::replace(&mut self.buckets[bucket], index as u32);
    }

    #[inline]
    fn bucket(&self, key: u64) -> usize {
        (key >> 32) as usize & (self.buckets.len() - 1)
    }

    /// Gives the number of each box that overlaps `bounds`, once.
    pub fn query(&self, bounds: &Bounds, visit: &mut dyn FnMut(usize)) {
        for (number, layer) in self.layers.iter().enumerate().filter(|(_, layer)| layer.count > 0) {
            let (low, high) = (cell_of(bounds.min - layer.extent, number), cell_of(bounds.max, number));
            let cells = (high.as_vec3() - low.as_vec3() + 1.0).element_product();
            if number == LAYERS || cells >= layer.count as f32 {
                let mut index = layer.first as usize;
                while let Some(entry) = self.entries.get(index) {
                    if entry.bounds.overlaps(bounds) {
                        visit(index);
                    }
                    index = entry.next_in_layer as usize;
                }
                continue;
            }
            for x in i64::from(low.x)..i64::from(high.x) + 1 {
                for z in i64::from(low.z)..i64::from(high.z) + 1 {
                    for y in i64::from(low.y)..i64::from(high.y) + 1 {
                        let key = key(IVec3::new(x as i32, y as i32, z as i32), number);
                        let mut index = self.buckets[self.bucket(key)] as usize;
                        while let Some(entry) = self.entries.get(index) {
                            if (entry.key == key) & entry.bounds.overlaps(bounds) {
                                visit(index);
                            }
                            index = entry.next_in_bucket as usize;
                        }
                    }
                }
            }
        }
    }
}

/// No two cells of a layer within a million of each other have the same key.
#[inline]
fn key(cell: IVec3, layer: usize) -> u64 {
    let packed = i64::from(cell.y) + (i64::from(cell.z) << 20) + (i64::from(cell.x) << 40);
    let mixed = (packed as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(layer as u64);
    (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

fn cell_width(layer: usize) -> f32 {
    FINEST * (1u32 << layer) as f32
}

#[inline]
fn cell_of(point: Vec3A, layer: usize) -> IVec3 {
    // Flooring is slow without SSE4. Truncating only makes the one cell at the shifted zero twice as wide.
    (point / cell_width(layer) + 4096.0).as_ivec3()
}
