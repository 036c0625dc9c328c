//! Checks settings against the passes that there are.

use rpak_archive::Message;

use super::Passes;
use crate::{SettingError, Settings};

impl Settings {
    /// Finds the first value that a conversion with `passes` would refuse.
    pub fn check(&self, passes: &Passes) -> Result<(), SettingError> {
        let fault = |key, pass, message| Err(SettingError { key, pass, message });
        if !(self.scale.is_finite() && self.scale > 0.0) {
            let message = Message::new(format!("the scale is {}", self.scale), "set it above zero");
            return fault("scale", None, message);
        }
        let mut above = 1.0;
        for &ratio in &self.lods {
            if !(ratio > 0.0 && ratio < above) {
                let message = Message::new(
                    format!("the LOD ratio {ratio} is not between 0 and {above}"),
                    "list falling shares of the triangles, such as [0.5, 0.25]",
                );
                return fault("lods", None, message);
            }
            above = ratio;
        }
        for name in self.passes.keys() {
            if let Err(unknown) = passes.position(name) {
                return fault("passes", Some(name.clone()), unknown.message());
            }
        }
        Ok(())
    }
}
