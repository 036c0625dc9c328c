"""Bring the open scene into the state in which Blender's glTF exporter loses least."""

from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from rpak_files import RefusalError, warn


def leave_edit_mode() -> None:
    """Finish the edit, pose or paint session that the file was saved in."""
    active = bpy.context.view_layer.objects.active
    if active and active.mode != "OBJECT":
        active.hide_viewport = False
        bpy.ops.object.mode_set(mode="OBJECT")


def import_alembic(file: Path) -> None:
    """Load the file into an empty scene, with its moving transforms as keys."""
    if not bpy.app.build_options.alembic:
        raise RefusalError("this Blender was built without Alembic", "install the one from blender.org")
    bpy.data.batch_remove(list(bpy.data.objects))
    scene = bpy.context.scene
    scene.frame_start = scene.frame_end = 1
    if "FINISHED" not in bpy.ops.wm.alembic_import(filepath=str(file), as_background_job=False):
        raise RefusalError("it is damaged or not an Alembic file", "export it again")
    if not scene.objects:
        raise RefusalError("it is damaged or holds no objects", "export it again")

    moving = {item: list[Any]() for item in scene.objects if item.constraints}
    cached = [item for item in scene.objects if item.type == "MESH" and item.modifiers]
    frames = range(scene.frame_start, scene.frame_end + 1)
    first: dict[Any, array[float]] = {}
    for frame in frames:
        scene.frame_set(frame)
        for item, poses in moving.items():
            poses.append(item.matrix_local.copy())
        for item in cached:
            points = positions(evaluated(item).data.vertices)
            if first.setdefault(item, points) != points:
                warn(f'"{item.name}" loses its vertex animation', "use bones or shapes")
    for item, poses in moving.items():
        item.constraints.clear()
        item.rotation_mode = "QUATERNION"
        for frame, pose in enumerate(poses, frames[0]):
            item.location, rotation, item.scale = pose.decompose()
            rotation.make_compatible(item.rotation_quaternion)
            item.rotation_quaternion = rotation
            for path in ("location", "rotation_quaternion", "scale"):
                item.keyframe_insert(path, frame=frame)
    scene.frame_set(frames[0])


def prepare() -> None:
    """Show what a render shows, apply modifiers, and give every action an owner."""
    if bpy.data.libraries:
        bpy.ops.object.make_local(type="ALL")
    for block in (*bpy.data.objects, *bpy.data.collections):
        block.hide_viewport = False
    exclude(bpy.context.view_layer.layer_collection)
    for item in bpy.data.objects:
        for modifier in item.modifiers:
            modifier.show_viewport = modifier.show_render
            if modifier.type == "ARMATURE" and modifier.object and not item.hide_render:
                modifier.object.hide_render = False
        if item.type == "LIGHT" and item.data.type == "AREA" and not item.hide_render:
            warn(f'the area light "{item.name}" is left out, as glTF has none')
    apply_modifiers()
    adopt_actions()


def exclude(layer: Any) -> None:
    """Leave out the collections that are unticked, as a render does."""
    for child in layer.children:
        if child.exclude and not child.collection.users_dupli_group:
            child.collection.hide_render = True
        exclude(child)


def evaluated(item: Any) -> Any:
    """Return the object as its modifiers leave it."""
    return item.evaluated_get(bpy.context.evaluated_depsgraph_get())


def positions(points: Any) -> "array[float]":
    """Return the coordinates of vertices, or of a shape key's points."""
    values = array("f", bytes(12 * len(points)))
    points.foreach_get("co", values)
    return values


def apply_modifiers() -> None:
    """Apply all but armatures. The exporter's own option would drop shape keys."""
    modifiers = [m for item in bpy.data.objects for m in item.modifiers]
    armatures = [m for m in modifiers if m.type == "ARMATURE" and m.show_viewport]
    for modifier in armatures:
        modifier.show_viewport = False
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        maker = instance.parent
        if maker and maker.instance_type == "NONE" and not maker.original.hide_render:
            if maker.type == "MESH" or maker.modifiers:
                warn(f'"{maker.name}" loses its generated instances', "realize them")
    # One object's modifier can read another object, so none is changed until all are read.
    meshes = {}
    for item in bpy.data.objects:
        active = any(modifier.show_viewport for modifier in item.modifiers)
        if active and not item.hide_render:
            if item.type == "MESH":
                meshes[item] = modified(item)
            else:
                warn(f'"{item.name}" loses its modifiers', "convert it to a mesh")
    for item, result in meshes.items():
        if result:
            replace_mesh(item, *result)
    for modifier in armatures:
        modifier.show_viewport = True


def modified(item: Any) -> "tuple[Any, list[array[float]]] | None":
    """Return the object's mesh after its modifiers, and the vertices of each shape key."""
    keys = item.data.shape_keys.key_blocks if item.data.shape_keys else []
    item.show_only_shape_key = True
    shapes = []
    for index in reversed(range(len(keys))):
        item.active_shape_key_index = index
        item.update_tag()
        shapes.append(positions(evaluated(item).data.vertices))
    mesh = bpy.data.meshes.new_from_object(
        evaluated(item),
        preserve_all_data_layers=True,
        depsgraph=bpy.context.evaluated_depsgraph_get(),
    )
    item.show_only_shape_key = False
    if any(len(shape) != 3 * len(mesh.vertices) for shape in shapes):
        warn(
            f'"{item.name}" loses its modifiers, which give each shape key another number of vertices',
            "apply them",
        )
        return None
    return mesh, shapes[::-1]


def replace_mesh(item: Any, mesh: Any, shapes: "list[array[float]]") -> None:
    """Give the object its modified mesh, with the shape keys and their animation."""
    old = item.data
    item.data = mesh
    name = old.name
    if not old.users:
        old.name += " unmodified"
        mesh.name = name
    for modifier in list(item.modifiers):
        if modifier.type != "ARMATURE":
            item.modifiers.remove(modifier)
    if not shapes:
        return
    item.shape_key_clear()
    for index, shape in enumerate(shapes):
        source = old.shape_keys.key_blocks[index]
        key = item.shape_key_add(name=source.name, from_mix=False)
        key.data.foreach_set("co", shape)
        for field in ("slider_min", "slider_max", "value", "mute"):
            setattr(key, field, getattr(source, field))
    motion = old.shape_keys.animation_data
    if motion:
        copy = mesh.shape_keys.animation_data_create()
        copy.action = motion.action
        if getattr(motion, "action_slot", None):
            copy.action_slot = motion.action_slot
        for driver in motion.drivers:
            copy.drivers.from_existing(src_driver=driver)
        for track in motion.nla_tracks:
            for strip in track.strips:
                if strip.action:
                    stash(mesh.shape_keys, strip.action).name = track.name


def stash(owner: Any, action: Any) -> Any:
    """Put the action on a track of its own, where the exporter finds it."""
    track = owner.animation_data_create().nla_tracks.new()
    track.strips.new(action.name, int(action.frame_range[0]), action)
    track.mute = True
    return track


def curves(action: Any) -> Iterator[Any]:
    """Yield the curves of an action, which has layers from Blender 4.4 on."""
    yield from getattr(action, "fcurves", [])
    for layer in getattr(action, "layers", []):
        for strip in layer.strips:
            for bag in strip.channelbags:
                yield from bag.fcurves


def resolves(owner: Any, path: str) -> bool:
    """Tell whether the owner has the property."""
    try:
        owner.path_resolve(path)
    except ValueError:
        return False
    return True


def adopt_actions() -> None:
    """Stash each action that the exporter would miss on whatever it fits best."""
    shown = [item for item in bpy.context.scene.objects if not item.hide_render]
    owners = [item for item in shown if item.type == "ARMATURE"]
    owners += [i.data.shape_keys for i in shown if getattr(i.data, "shape_keys", None)]
    placed = set()
    for block in (*bpy.data.objects, *bpy.data.shape_keys):
        if motion := block.animation_data:
            placed.add(motion.action)
            # The exporter skips a track with several strips.
            tracks = (t for t in motion.nla_tracks if len(t.strips) == 1)
            placed.update(track.strips[0].action for track in tracks)
    for action in bpy.data.actions:
        if action in placed or not action.users:
            continue
        paths = {curve.data_path for curve in curves(action)}
        named = [p for p in paths if p.startswith(("pose.bones", "key_blocks"))]
        fits = [sum(resolves(owner, path) for path in named) for owner in owners]
        if any(fits):
            stash(owners[fits.index(max(fits))], action)
        elif paths:
            warn(f'the action "{action.name}" is left out, as it moves no object')
