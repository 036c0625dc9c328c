//! Writes a folder or an archive whole, and replaces only what rpak wrote.

pub(crate) mod archive;
pub(crate) mod commit;
pub(crate) mod copy;
pub(crate) mod earlier;
pub(crate) mod gzip;
pub(crate) mod place;
pub(crate) mod zipped;
