//! The manual's Rust blocks that need no Bevy, word for word. `manual.rs` checks that none is missing.

#![allow(
    dead_code,
    unused_variables,
    reason = "the check is that this compiles"
)]

#[rustfmt::skip]
fn build_script() -> Result<(), rpak_cli::Error> {
    let mut options = rpak_cli::BuildOptions::default();
    options.output = Some("target/game.rpak".into());
    for warning in rpak_cli::build(".".as_ref(), &options)?.warnings {
        println!("cargo::warning={warning}");
    }
    Ok(())
}

#[rustfmt::skip]
fn loading_ahead(vfs: &rpak_vfs::Vfs) -> Result<(), rpak_vfs::Error> {
    let level = vfs.prefetch(["levels/2", "music/storm.ogg"])?;
    let (done, total) = level.progress();
    let is_ready = matches!(level.outcome(), Some(Ok(())));
    Ok(())
}

#[rustfmt::skip]
fn scripts_and_audio() -> Result<(), rpak_vfs::Error> {
    let vfs = rpak_vfs::Vfs::builder().project("harbour").process_args().build()?;

    let script = vfs.text("scripts/bell.lua")?;
    let changed = vfs.version("scripts/bell.lua")? != script.version;

    let effect = vfs.media("sounds/bell.wav")?;
    let music = vfs.media_stream("music/tide.ogg")?;
    Ok(())
}
