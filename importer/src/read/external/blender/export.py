"""Run inside Blender: turn the .blend or .abc named last on the command line into a GLB."""

import sys
from pathlib import Path

import bpy

WORK = Path(__file__).parent
sys.path.insert(0, str(WORK))

import rpak_files  # noqa: E402
import rpak_glb  # noqa: E402
import rpak_scene  # noqa: E402

OPTIONS = {
    "export_format": "GLTF_SEPARATE",
    "use_active_scene": True,
    "use_renderable": True,
    "use_mesh_edges": False,
    "export_apply": False,
    "export_cameras": True,
    "export_lights": True,
    "export_extras": True,
    "export_frame_range": False,
    # Stray actions are given to their armatures beforehand, however many there are.
    "export_anim_single_armature": False,
}


def convert(model: Path) -> bytes:
    """Return the model as a GLB that names its original image files."""
    if bpy.app.version < (3, 0):
        raise rpak_files.RefusalError("it is too old", "install Blender 3 or later")
    alembic = model.suffix.lower() == ".abc"
    originals: dict[bytes, str] = {}
    if alembic:
        rpak_scene.import_alembic(model)
    else:
        bpy.ops.wm.open_mainfile(filepath=str(model), load_ui=False, use_scripts=False)
        rpak_scene.leave_edit_mode()
        originals = rpak_files.confine(model.parent)
        if bpy.app.autoexec_fail:
            rpak_files.warn("its scripts and Python drivers are not run", "bake what they do")
    rpak_scene.prepare()

    # Each release has its own set of options.
    known = bpy.ops.export_scene.gltf.get_rna_type().properties.keys()
    options = {name: value for name, value in OPTIONS.items() if name in known}
    exported = WORK / "exported" / "model.gltf"
    exported.parent.mkdir()
    bpy.ops.export_scene.gltf(filepath=str(exported), **options)

    glb = rpak_glb.Glb(exported)
    glb.place_images(originals)
    if alembic:
        glb.merge_clips(model.stem)
    glb.start_clips_at_zero()
    units = bpy.context.scene.unit_settings
    if units.system != "NONE":
        glb.scale(units.scale_length)
    return glb.to_bytes()


try:
    (WORK / "result").write_bytes(convert(Path(sys.argv[-1])))
except Exception as error:
    text = str(error)
    if isinstance(error, rpak_files.RefusalError):
        text, fix = error.args
        (WORK / "fix").write_bytes(fix.encode())
    lines = text.strip().splitlines() or [repr(error)]
    if "Traceback" in text:
        lines = [line for line in lines if "Error" in line][-1:] or lines
    cause = " ".join(lines).removeprefix("Error: ")
    message = f"{bpy.app.version_string} cannot convert it: {cause}"
    (WORK / "fault").write_bytes(message.encode(errors="replace"))
