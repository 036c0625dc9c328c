//! The importer, through its public interface, on small files written here.

mod authored;
mod bvh;
mod cache;
mod dae;
mod diagnostics;
mod external;
mod fbx;
mod fixups;
mod materials;
mod obj;
mod passes;
mod ply;
mod scratch;
mod sloppy;
mod stl;
mod textures;
mod usd;
mod usd_looks;
mod writer;
mod zae;
