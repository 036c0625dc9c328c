//! Finds out what `sound_quality` would save on a game's Ogg files, which otherwise ship as they are.

use memchr::memmem;
use rpak_archive::Pack;
use rpak_pipeline::Error;
use rpak_pipeline::internal::Setup;

use super::Saving;
use crate::job::Job;

const QUALITY: u8 = 2;

/// The Ogg Vorbis files of a pack that no rule has decided on.
#[derive(Default)]
pub(crate) struct Oggs {
    bytes: u64,
    /// What they would be smaller by at [`QUALITY`].
    spare_bytes: u64,
}

impl Oggs {
    pub fn of(setup: &Setup, pack: &Pack) -> Result<Self, Error> {
        let mut oggs = Self::default();
        for entry in pack.entries() {
            let entry = entry?;
            let path = entry.path();
            if !path.has_extension(&["ogg"]) {
                continue;
            }
            let rules = setup.config.cooking(&setup.profile, [path, path]);
            let is_exact = rules.get("exact").and_then(|it| it.as_bool()) == Some(true);
            if is_exact || rules.contains_key("sound_quality") {
                continue;
            }
            if let Some(smaller) = size_at_quality(&entry.read()?) {
                oggs.bytes += entry.size();
                oggs.spare_bytes += entry.size().saturating_sub(smaller);
            }
        }
        Ok(oggs)
    }
}

pub(super) fn saving(job: &Job, asset_bytes: f64) -> Option<Saving> {
    let profile = job.options.build.profile.as_deref()?;
    (job.oggs.bytes as f64 > asset_bytes / 2.0).then(|| Saving {
        bytes: job.oggs.spare_bytes as f64,
        finding: "Ogg files are most of the assets".into(),
        fix: format!(
            "give project.toml a `[[rpak.rule]]` with `match = \"**/*.ogg\"`, `profile = {profile:?}` and `sound_quality = {QUALITY}`"
        ),
    })
}

/// An estimate from the length of the sound. It is `None` for a file that is not Vorbis.
fn size_at_quality(ogg: &[u8]) -> Option<u64> {
    /// The code books at the start of each file.
    const HEADER_BYTES: u64 = 4000;
    // The first packet names the codec and the channels, and the last page counts the frames.
    let header = ogg.get(28..)?.strip_prefix(b"\x01vorbis")?;
    let last_page = &ogg[memmem::rfind(ogg, b"OggS\0")?..];
    let frames = u64::from_le_bytes(*last_page.get(6..)?.first_chunk()?);
    // The encoder's nominal rates at this quality and 44.1 kHz.
    let bits_a_second = match *header.get(4)? {
        1 => 70_000,
        channels => 48_000 * u64::from(channels),
    };
    Some(HEADER_BYTES + frames.checked_mul(bits_a_second)? / 44_100 / 8)
}
