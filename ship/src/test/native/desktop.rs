//! The desktop of Windows or macOS.

use std::process::Command;

use image::{DynamicImage, RgbImage};
use rpak_archive::Message;
use rpak_pipeline::Error;
use xcap::Window;

use crate::test::processes::Sandbox;

/// The height of a window's title bar, at most. It is not blank when the game's picture is.
const TITLE_BAR: u32 = 64;
/// The width of its border and its rounded corners.
const BORDER: u32 = 24;

pub(in crate::test) struct Screen;

impl Screen {
    pub fn missing_tool() -> Option<Message> {
        None
    }

    pub fn open(_: &Sandbox) -> Result<Self, Error> {
        Ok(Self)
    }

    pub fn show(&self, _: &mut Command) {}

    pub fn wake(&self) {}

    /// The picture in the largest window of these `programs`, without its frame.
    pub fn picture(&self, programs: &[u32]) -> Option<RgbImage> {
        let windows = Window::all().ok()?.into_iter();
        let own = windows.filter(|it| it.pid().is_ok_and(|it| programs.contains(&it)));
        let largest = own.max_by_key(|it| it.width().unwrap_or(0) * it.height().unwrap_or(0))?;
        let whole = DynamicImage::from(largest.capture_image().ok()?);
        let width = whole.width().checked_sub(2 * BORDER)?;
        let height = whole.height().checked_sub(TITLE_BAR + BORDER)?;
        Some(whole.crop_imm(BORDER, TITLE_BAR, width, height).into_rgb8())
    }
}
