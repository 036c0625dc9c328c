"""The 3D level: a pier and a lighthouse, and a keeper with a file for each of his moves."""

from pathlib import Path
from typing import Any

import bpy

Triple = tuple[float, float, float]


def plain(name: str, colour: Triple) -> Any:
    material = bpy.data.materials.new(name)
    material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (*colour, 1)
    return material


def wood(textures: Path) -> Any:
    material = plain("wood", (1, 1, 1))
    nodes, links = material.node_tree.nodes, material.node_tree.links
    colour, bumps = nodes.new("ShaderNodeTexImage"), nodes.new("ShaderNodeTexImage")
    colour.image = bpy.data.images.load(str(textures / "planks.png"))
    bumps.image = bpy.data.images.load(str(textures / "planks_normal.png"))
    normal = nodes.new("ShaderNodeNormalMap")
    links.new(colour.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    links.new(bumps.outputs["Color"], normal.inputs["Color"])
    links.new(normal.outputs["Normal"], nodes["Principled BSDF"].inputs["Normal"])
    return material


def finish(name: str, material: Any) -> Any:
    made = bpy.context.object
    made.name = made.data.name = name
    made.data.materials.append(material)
    return made


def box(name: str, material: Any, centre: Triple, size: Triple) -> Any:
    bpy.ops.mesh.primitive_cube_add(size=1, location=centre, scale=size)
    for corner, uv in enumerate(bpy.context.object.data.uv_layers[0].data):
        uv.uv = [(0, 0), (1, 0), (1, 1), (0, 1)][corner % 4]
    return finish(name, material)


def cone(name: str, material: Any, centre: Triple, radii: tuple[float, float], depth: float) -> None:
    bpy.ops.mesh.primitive_cone_add(
        vertices=16, radius1=radii[0], radius2=radii[1], depth=depth, location=centre
    )
    finish(name, material)


def join(name: str, parts: list[Any]) -> Any:
    for part in parts:
        part.select_set(True)
    bpy.ops.object.join()
    bpy.context.object.name = bpy.context.object.data.name = name
    return bpy.context.object


def add_pier(planks: Any) -> None:
    parts = [box("Crate", planks, (0.9, 0.6, 0.4), (0.8, 0.8, 0.8))]
    for x in (-3, -1, 1, 3):
        parts.append(box("Deck", planks, (x, 0, -0.1), (2, 3, 0.2)))
        parts += [box("Post", planks, (x, y, -0.3), (0.22, 0.22, 1.4)) for y in (-1.6, 1.6)]
    join("Pier", parts)


def add_lighthouse() -> None:
    paints = [plain("white", (0.9, 0.9, 0.85)), plain("red", (0.7, 0.05, 0.05))]
    for band in range(4):
        radius = 0.9 - band * 0.1
        cone(f"Band{band}", paints[band % 2], (3, 0, band * 0.8 + 0.4), (radius, radius - 0.1), 0.8)
    cone("Lamp", plain("lamp", (1, 0.8, 0.2)), (3, 0, 3.4), (0.3, 0.3), 0.4)
    cone("Roof", paints[1], (3, 0, 3.85), (0.55, 0), 0.5)


def add_keeper() -> Any:
    coat, skin = plain("coat", (0.9, 0.6, 0.02)), plain("skin", (0.8, 0.45, 0.3))
    boots = plain("boots", (0.03, 0.05, 0.15))
    limbs = [
        ("Body", boots, (-0.13, 0, 0.35), (0.2, 0.2, 0.7)),
        ("Body", boots, (0.13, 0, 0.35), (0.2, 0.2, 0.7)),
        ("Body", skin, (0, 0, 1.57), (0.3, 0.3, 0.32)),
        ("Body", coat, (-0.35, 0, 1.05), (0.15, 0.15, 0.65)),
        ("Arm", coat, (0.35, 0, 1.05), (0.15, 0.15, 0.65)),
        ("Body", coat, (0, 0, 1.05), (0.5, 0.3, 0.7)),
    ]
    parts = []
    for bone, material, centre, size in limbs:
        parts.append(box("Limb", material, centre, size))
        parts[-1].vertex_groups.new(name=bone).add(range(8), 1, "REPLACE")
    figure = join("Keeper", parts)

    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    body, arm = rig.data.edit_bones[0], rig.data.edit_bones.new("Arm")
    body.name = "Body"
    arm.head, arm.tail, arm.parent = (0.35, 0, 1.32), (0.35, 0, 0.75), body
    bpy.ops.object.mode_set(mode="OBJECT")
    figure.parent = rig
    figure.modifiers.new("Skin", "ARMATURE").object = rig
    return rig


def export(assets: Path, name: str, **options: Any) -> None:
    fbx = assets / "models" / name
    fbx.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.export_scene.fbx(filepath=str(fbx), path_mode="RELATIVE", add_leaf_bones=False, **options)
    # FBX always records a texture's absolute path too. A filler of the same length keeps its offsets.
    here = str(assets).encode()
    fbx.write_bytes(fbx.read_bytes().replace(here, b"D:/art".ljust(len(here), b"_")))


def write_move(assets: Path, name: str, bone: str, turn: Triple) -> None:
    """As animation stores give it: the skeleton alone, with a namespace in its names."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    rig = add_keeper()
    for each in rig.data.bones:
        each.name = f"store:{each.name}"
    pose = rig.pose.bones[f"store:{bone}"]
    pose.rotation_mode = "XYZ"
    for frame, angles in ((0, (0, 0, 0)), (12, turn), (24, (0, 0, 0))):
        pose.rotation_euler = angles
        pose.keyframe_insert("rotation_euler", frame=frame)
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, 24
    bpy.context.scene.frame_set(0)
    export(assets, f"keeper/moves/{name}.fbx", object_types={"ARMATURE"})


def write(assets: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    add_pier(wood(assets / "textures"))
    add_lighthouse()
    export(assets, "pier.fbx")

    bpy.ops.wm.read_factory_settings(use_empty=True)
    add_keeper()
    export(assets, "keeper/keeper.fbx", bake_anim=False)
    write_move(assets, "wave", "Arm", (0, 0, -2.4))
    write_move(assets, "look", "Body", (0, 0.9, 0))
