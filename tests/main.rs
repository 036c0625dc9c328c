//! End to end, through the `rpak` binary.

// What the tests are made with.
mod crates;
mod images;
mod media;
mod models;
mod posed;
mod programs;
mod projects;
mod run;
mod runtimes;
mod scratch;
mod zips;

// The tests.
mod asked_for;
mod bad_packs;
mod build;
mod built_in_profiles;
mod cargo;
mod check;
mod clip_rigs;
mod clips;
mod collisions;
mod diagnostics;
mod drawings;
mod embed;
mod export_desktop;
mod export_mobile;
mod export_web;
mod faults;
mod formats;
mod hosts;
mod init;
mod inspect;
mod json;
mod limits;
mod manual;
mod manual_keys;
mod manual_rust;
mod maps;
mod media_faults;
mod nesting;
mod pack;
mod player_faults;
mod profiles;
mod project_toml;
mod prune;
mod rebuild;
mod report;
mod resolve;
mod saved;
mod ship;
mod ship_android;
mod ship_apple;
mod ship_builds;
mod ship_contents;
mod ship_loose;
mod ship_outputs;
mod ship_platforms;
mod ship_tools;
mod ship_upload;
mod split;
mod steps;
mod streaming;
mod team;
mod team_settings;
#[cfg(target_os = "linux")]
mod test_native;
#[cfg(target_os = "linux")]
mod test_web;
mod texture_evidence;
mod texture_quality;
mod textures;
mod updates;
mod watch;
mod web_build;
#[cfg(target_os = "linux")]
mod web_code;
mod web_page;
