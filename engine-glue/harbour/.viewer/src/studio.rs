//! A Bevy app with a renderer and no window, which is stepped by hand.

use std::f32::consts::FRAC_PI_2;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use bevy::app::PluginsState;
use bevy::asset::RecursiveDependencyLoadState;
use bevy::audio::{AudioLoader, AudioPlugin};
use bevy::camera::{RenderTarget, ScalingMode};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::gilrs::GilrsPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::settings::{WgpuFeatures, WgpuSettings};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::tasks::tick_global_task_pools_on_main_thread;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_rpak::RpakPlugin;
use bevy_rpak::vfs::Vfs;

/// How many times smaller a thing is from afar.
pub const FAR: f32 = 11.3;
const SIDE: u32 = 512;
/// Enough for a scene to spawn, or for the renderer to prepare it.
const FRAMES_TO_SETTLE: usize = 3;

pub struct Studio {
    pub app: App,
    pub server: AssetServer,
    camera: Entity,
    film: Handle<Image>,
    pictures: PathBuf,
}

impl Studio {
    /// Without `has_blocks`, the GPU is one that reads no compressed texture.
    pub fn new(assets: &Path, pictures: &Path, has_blocks: bool) -> Self {
        let mut app = headless_app(assets, has_blocks);
        let world = app.world_mut();
        let film = Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None);
        let film = world.resource_mut::<Assets<Image>>().add(film);
        // The light moves with the camera, and grazes what it sees, which shows a normal map best.
        let light = DirectionalLight {
            illuminance: 2000.0,
            ..default()
        };
        let slant = Transform::from_xyz(-0.6, 0.5, 1.0).looking_at(Vec3::ZERO, Vec3::Y);
        let camera = world.spawn((
            Camera3d::default(),
            RenderTarget::Image(film.clone().into()),
            // An occlusion map shows only in this light.
            AmbientLight {
                brightness: 300.0,
                ..default()
            },
            Msaa::Off,
            Tonemapping::None,
            DebandDither::Disabled,
            children![(light, slant)],
        ));
        Self {
            camera: camera.id(),
            server: world.resource::<AssetServer>().clone(),
            app,
            film,
            pictures: pictures.into(),
        }
    }

    /// Waits for an asset and all that it needs.
    pub fn loaded<A: Asset>(&mut self, handle: &Handle<A>) -> Result<&A> {
        while !self.server.is_loaded_with_dependencies(handle) {
            let state = self.server.recursive_dependency_load_state(handle);
            if let RecursiveDependencyLoadState::Failed(error) = state {
                return Err(error.to_string().into());
            }
            self.app.update();
        }
        let asset = self.app.world().resource::<Assets<A>>().get(handle);
        Ok(asset.ok_or("a loaded asset is gone")?)
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.app.world_mut().spawn(bundle).id();
        self.settle();
        entity
    }

    /// A square that shows `image` unlit, as a cut-out.
    pub fn spawn_card(&mut self, image: Handle<Image>) -> Entity {
        let world = self.app.world_mut();
        let mesh = world.add_asset::<Mesh>(Rectangle::default());
        let material = world.add_asset::<StandardMaterial>(StandardMaterial {
            base_color_texture: Some(image),
            alpha_mode: AlphaMode::Mask(0.5),
            unlit: true,
            ..default()
        });
        self.spawn((Mesh3d(mesh), MeshMaterial3d(material)))
    }

    /// The corners of all triangles that are spawned, in their order and at their places in the world.
    pub fn corners(&mut self) -> Result<Vec<Vec3>> {
        let mut spawned = self.app.world_mut().query::<(&Mesh3d, &GlobalTransform)>();
        let world = self.app.world();
        let mut spawned = Vec::from_iter(spawned.iter(world));
        spawned.sort_by_cached_key(|(mesh, _)| mesh.0.path().map(ToString::to_string));
        let meshes = world.resource::<Assets<Mesh>>();
        let mut corners = Vec::new();
        for (mesh, place) in spawned {
            let mesh = meshes.get(&mesh.0).ok_or("a mesh is gone")?;
            let positions = mesh.attribute(Mesh::ATTRIBUTE_POSITION);
            let positions = positions
                .and_then(|it| it.as_float3())
                .ok_or("a mesh has no positions")?;
            let order = match mesh.indices() {
                Some(indices) => Vec::from_iter(indices.iter()),
                None => Vec::from_iter(0..positions.len()),
            };
            corners.extend(
                order
                    .iter()
                    .map(|at| place.transform_point(positions[*at].into())),
            );
        }
        Ok(corners)
    }

    /// Saves a picture of what is spawned as `PATH.VIEW.png`.
    pub fn photograph(&mut self, path: &str, view: &str, distance: f32) -> Result {
        let corners = self.corners()?;
        if corners.is_empty() {
            return Err(format!("{path} has nothing to draw").into());
        }
        let aim = aim_at(&corners, distance);
        self.app.world_mut().entity_mut(self.camera).insert(aim);
        self.settle();

        let (sender, receiver) = mpsc::channel();
        let screenshot = Screenshot::image(self.film.clone());
        let send = move |shot: On<ScreenshotCaptured>| _ = sender.send(shot.image.clone());
        self.app.world_mut().spawn(screenshot).observe(send);
        let picture = loop {
            self.app.update();
            if let Ok(picture) = receiver.try_recv() {
                break picture;
            }
            if self.app.should_exit().is_some() {
                return Err("the renderer has stopped".into());
            }
        };
        let file = self.pictures.join(format!("{path}.{view}.png"));
        fs::create_dir_all(file.with_file_name(""))?;
        Ok(picture.try_into_dynamic()?.save(file)?)
    }

    fn settle(&mut self) {
        for _ in 0..FRAMES_TO_SETTLE {
            self.app.update();
        }
    }
}

/// Looks at the broadest side of these points.
fn aim_at(points: &[Vec3], distance: f32) -> (Transform, Projection) {
    let least = points.iter().copied().fold(Vec3::INFINITY, Vec3::min);
    let most = points.iter().copied().fold(Vec3::NEG_INFINITY, Vec3::max);
    let (centre, size) = (least.midpoint(most), most - least);
    let facing = match size.min_position() {
        0 => Quat::from_rotation_y(FRAC_PI_2),
        1 => Quat::from_rotation_x(-FRAC_PI_2),
        _ => Quat::IDENTITY,
    };
    // Pixels that ran along a pattern's lines could miss them all.
    let rotation = facing * Quat::from_rotation_z(0.12);
    let reach = size.max_element();
    let projection = OrthographicProjection {
        far: 4.0 * reach,
        scaling_mode: ScalingMode::FixedVertical {
            viewport_height: 1.15 * reach * distance,
        },
        ..OrthographicProjection::default_3d()
    };
    let place = Transform::from_translation(centre + rotation * Vec3::Z * 2.0 * reach);
    (
        place.with_rotation(rotation),
        Projection::Orthographic(projection),
    )
}

fn headless_app(assets: &Path, has_blocks: bool) -> App {
    let mut app = App::new();
    let mut asset_plugin = AssetPlugin::default();
    if assets.is_dir() {
        asset_plugin.file_path = assets.display().to_string();
    } else {
        app.add_plugins(RpakPlugin::new(Vfs::builder().pack(assets).pack_only()));
    }
    let blocks = WgpuFeatures::TEXTURE_COMPRESSION_ASTC
        | WgpuFeatures::TEXTURE_COMPRESSION_BC
        | WgpuFeatures::TEXTURE_COMPRESSION_ETC2;
    let gpu = WgpuSettings {
        disabled_features: (!has_blocks).then_some(blocks),
        ..default()
    };
    let engine = DefaultPlugins
        .set(asset_plugin)
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin {
            render_creation: gpu.into(),
            synchronous_pipeline_compilation: true,
            ..default()
        })
        .disable::<AudioPlugin>()
        .disable::<GilrsPlugin>()
        .disable::<PipelinedRenderingPlugin>()
        .disable::<WinitPlugin>();
    app.add_plugins(engine)
        .init_asset::<AudioSource>()
        .init_asset_loader::<AudioLoader>()
        .insert_resource(ClearColor(Color::srgb_u8(0, 0, 96)));
    while app.plugins_state() == PluginsState::Adding {
        tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
    app
}
