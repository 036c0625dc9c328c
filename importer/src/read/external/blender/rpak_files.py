"""Route every file that a .blend refers to through rpak, which finds, confines and records it."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import bpy

MODEL_PARTS = "actions armatures collections curves images materials meshes node_groups objects"


class RefusalError(Exception):
    """The model cannot be converted. The arguments are the cause and the fix."""


def ask(kind: str, content: Any) -> Any:
    """Send rpak one request, and return its reply."""
    request = json.dumps({kind: content}, ensure_ascii=False)
    os.write(1, f"\nrpak-request {request}\n".encode(errors="replace"))
    return json.loads(sys.stdin.buffer.readline())


def warn(cause: str, fix: str = "") -> None:
    """Tell the user of something that is lost."""
    ask("warn", [cause, fix or None])


def written(path: str, library: Any, folder: Path) -> str:
    """Return Blender's path as an absolute one, or one relative to the model's folder."""
    path = path.replace("\\", "/")
    if not path.startswith("//"):
        return path
    if library is None:
        return path[2:]
    whole = bpy.path.abspath(path, library=library)
    return str(os.path.relpath(whole, folder)).replace("\\", "/")


def confine(folder: Path) -> dict[bytes, str]:
    """Repoint all paths. Return the name of each image file by the bytes it ships as."""
    confine_libraries(folder)
    for block in (*bpy.data.fonts, *bpy.data.cache_files, *bpy.data.volumes):
        packed = getattr(block, "packed_file", None)
        if block.users and not packed and block.filepath not in ("", "<builtin>"):
            name = written(block.filepath, block.library, folder)
            block.filepath = ask("file", name)
    for item in bpy.data.objects:
        for modifier in item.modifiers:
            if modifier.type == "MESH_CACHE" and modifier.filepath:
                name = written(modifier.filepath, item.library, folder)
                modifier.filepath = ask("file", name)
    for tree in bpy.data.node_groups:
        for node in list(tree.nodes):
            if node.bl_idname.startswith("GeometryNodeImport"):
                warn(f'the node "{node.name}" may not read files', "apply its modifier")
                tree.nodes.remove(node)
    return confine_images(folder)


def confine_libraries(folder: Path) -> None:
    """Check each library that gives part of the model, and reload those found elsewhere."""
    bundled = Path(bpy.utils.system_resource("DATAFILES")).resolve()
    seen: set[str] = set()
    while True:
        blocks = (b for kind in MODEL_PARTS.split() for b in getattr(bpy.data, kind))
        names = {block.library.name for block in blocks if block.library} - seen
        if not names:
            return
        library = bpy.data.libraries[min(names)]
        seen.add(library.name)
        loaded = Path(bpy.path.abspath(library.filepath)).resolve()
        packed = library.packed_file or getattr(library, "is_archive", False)
        if packed or bundled / "assets" in loaded.parents:
            continue
        found = ask("file", written(library.filepath, None, folder))
        if Path(found).resolve() != loaded:
            library.filepath = "//" + os.path.relpath(found, folder)
            library.reload()


def confine_images(folder: Path) -> dict[bytes, str]:
    """Point each image at rpak's copy of it, and remove those that have none."""
    originals: dict[bytes, str] = {}
    kinds = {"MATERIAL", "NODETREE", "TEXTURE", "OBJECT"}
    users = bpy.data.user_map(subset=list(bpy.data.images), value_types=kinds)
    for image in list(bpy.data.images):
        if image.packed_file or image.source in ("GENERATED", "VIEWER"):
            continue
        name = written(image.filepath, image.library, folder)
        # An empty that shows an image is a modelling reference.
        used = any(u.users and getattr(u, "type", "") != "EMPTY" for u in users[image])
        if used and image.source != "FILE":
            warn(f'the texture "{name}" keeps only its first tile or frame')
            name = name.replace("<UDIM>", "1001").replace("<UVTILE>", "u1_v1")
            image.source = "FILE"
        reply = ask("image", name) if used and name else None
        if reply:
            image.filepath = reply["copy"]
            image.reload()
            if reply["ships"]:
                originals.setdefault(Path(reply["copy"]).read_bytes(), name)
            elif not image.size[0]:
                ask("damaged", name)
                reply = None
        if not reply:
            bpy.data.images.remove(image)
    return originals
