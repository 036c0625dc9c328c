//! What the built-in profiles take out of scenes, by the start of each component's type path. These are the Renzora engine's rules.

/// A server drops these too.
pub(super) const CLIENT_DROPS: [&str; 11] = [
    "renzora_camera::",
    "renzora_editor_framework::",
    "renzora_gizmo::",
    "renzora_grid::",
    "renzora_hierarchy::",
    "renzora_inspector::",
    "renzora_debugger::",
    "renzora_console::",
    "renzora_viewport::",
    "renzora_keybindings::",
    "renzora_settings::",
];
pub(super) const SERVER_KEEPS: [&str; 10] = [
    "bevy_ecs::",
    "bevy_transform::",
    "renzora::",
    // This plugin's own, which nest scenes.
    "bevy_rpak::",
    "renzora_scripting::",
    "renzora_physics::",
    "renzora_blueprint::",
    "renzora_terrain::",
    "renzora_network::",
    "renzora_engine::",
];
pub(super) const SERVER_DROPS: [&str; 3] = [
    "renzora::MeshInstanceData",
    "renzora::MeshColor",
    "renzora::MeshPrimitive",
];
/// Of the only files that a server ships.
pub(super) const SERVER_EXTENSIONS: [&str; 7] =
    ["ron", "bsn", "lua", "rhai", "blueprint", "toml", "json"];
