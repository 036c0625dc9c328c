//! What goes beside the game, and which of the runtime's own files stay out.

pub(crate) mod libraries;
pub(crate) mod licences;
pub(crate) mod loose;
pub(crate) mod notices;
pub(crate) mod opened;
pub(crate) mod plugins;
pub(crate) mod unpacked;
