//! Format version 3, as `docs/format.md` specifies it.

pub(crate) mod cipher;
pub(crate) mod coding;
pub(crate) mod filter;
pub(crate) mod frames;
pub(crate) mod header;
pub(crate) mod index;
pub(crate) mod page;
pub(crate) mod plan;
pub(crate) mod sections;
pub(crate) mod trailer;
