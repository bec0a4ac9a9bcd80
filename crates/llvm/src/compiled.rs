//! A function that has gone through the whole pipeline.

use crate::abi::{Entry, Layout, Site};
use crate::emit::{self, Module};
use crate::image::Image;
use crate::plan::Plan;
use crate::{Error, Geometry, Library, Pauses, Slot};
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use wavelift_ir::{Function, Value};

/// The values that a wave needs in order to go on from some block, with their places in the frame.
pub type Resumption = [(Value, Slot)];

/// Host code for one function and one geometry.
pub struct Compiled {
    image: Image,
    sites: Vec<Site>,
    frame_bytes: usize,
    flushes_denormals: bool,
    resumptions: FxHashMap<u32, Box<Resumption>>,
}

impl Compiled {
    /// Compiles a function that has been through [`wavelift_ir::passes::optimise`].
    pub fn new(
        function: &Function,
        geometry: &Geometry,
        pauses: Pauses,
        layout: &Layout,
    ) -> Result<Self, Error> {
        let library = Library::get()?;
        let plan = Plan::new(function, geometry, pauses);
        let Module { text, sites, flushes_denormals } = emit::module(&plan, layout);
        let object = library.compile(&text);
        if let Some(folder) = std::env::var_os("WAVELIFT_KEEP_COMPILED") {
            keep(folder.as_ref(), &plan, &text, object.as_deref().unwrap_or_default())
                .map_err(|error| Error::Keep(error.to_string()))?;
        }
        let image = Image::load(&object?, emit::ENTRY)?;
        let slots = |head| plan.liveness.at_start(head).iter().map(|&v| (v, plan.frame.slot(v)));
        let resumptions = plan.resumable().map(|(number, head)| (number, slots(head).collect()));
        let (resumptions, frame_bytes) = (resumptions.collect(), plan.frame.bytes());
        Ok(Self { image, sites, frame_bytes, flushes_denormals, resumptions })
    }

    /// The code. A wave may enter it only at a block that has a [`Self::resumption`].
    #[inline]
    pub fn entry(&self) -> Entry {
        self.image.entry()
    }

    /// The sites, by number.
    pub fn sites(&self) -> &[Site] {
        &self.sites
    }

    /// The size of a wave's frame, which must be aligned to 32 bytes.
    pub fn frame_bytes(&self) -> usize {
        self.frame_bytes
    }

    /// Whether the host must flush denormal operands and results while the code runs. Otherwise it
    /// must keep them.
    #[inline]
    pub fn flushes_denormals(&self) -> bool {
        self.flushes_denormals
    }

    /// What the frame must hold for a wave to enter at the block with this index, if it can.
    pub fn resumption(&self, block: u32) -> Option<&Resumption> {
        self.resumptions.get(&block).map(|values| &**values)
    }
}

/// Writes each stage of a function to a folder, for those who work on the compiler.
fn keep(folder: &Path, plan: &Plan, text: &str, object: &[u8]) -> std::io::Result<()> {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let file = folder.join(COUNT.fetch_add(1, Relaxed).to_string());
    std::fs::write(file.with_extension("plan"), plan.to_string())?;
    std::fs::write(file.with_extension("ll"), text)?;
    std::fs::write(file.with_extension("o"), object)
}
