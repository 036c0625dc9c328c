//! The example game's programs and the demo project, in headless Bevy apps.

mod artists;
mod cooked;
mod demo;
mod load_assets;
mod manual;
mod project;
