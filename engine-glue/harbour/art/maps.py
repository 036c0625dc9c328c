"""The bay as a Tiled map with an outside tileset, and the village as an LDtk project."""

import json
import math
from pathlib import Path

TILESET = """<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="ground" tilewidth="16" tileheight="16" tilecount="4" columns="4">
 <image source="ground.png" width="64" height="16"/>
</tileset>
"""
MAP = """<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="20" height="12" tilewidth="16" tileheight="16">
 <tileset firstgid="1" source="../tiles/ground.tsx"/>
 <layer id="1" name="Ground" width="20" height="12">
  <data encoding="csv">
{rows}
  </data>
 </layer>
</map>
"""
VILLAGE = [" TH ", "H HT", " H H", "T H "]
# All the keys that LDtk requires, around a layer with no tiles yet.
LDTK = """{
"jsonVersion": "1.5.3", "iid": "village", "dummyWorldIid": "world", "appBuildId": 0, "nextUid": 4,
"backupLimit": 0, "backupOnSave": false, "bgColor": "#4D994D", "customCommands": [], "flags": [],
"defaultEntityHeight": 16, "defaultEntityWidth": 16, "defaultGridSize": 16, "defaultPivotX": 0,
"defaultPivotY": 0, "defaultLevelBgColor": "#4D994D", "exportLevelBg": false, "exportTiled": false,
"externalLevels": false, "identifierStyle": "Capitalize", "imageExportMode": "None", "minifyJson": false,
"levelNamePattern": "Level_%idx", "simplifiedExport": false, "toc": [], "worldLayout": "Free", "worlds": [],
"defs": {
  "entities": [], "enums": [], "externalEnums": [], "levelFields": [],
  "layers": [{
    "__type": "Tiles", "type": "Tiles", "identifier": "Buildings", "uid": 2, "tilesetDefUid": 1,
    "gridSize": 16, "autoRuleGroups": [], "canSelectWhenInactive": true, "displayOpacity": 1,
    "excludedTags": [], "guideGridHei": 0, "guideGridWid": 0, "hideFieldsWhenInactive": false,
    "hideInList": false, "inactiveOpacity": 1, "intGridValues": [], "intGridValuesGroups": [],
    "parallaxFactorX": 0, "parallaxFactorY": 0, "parallaxScaling": true, "pxOffsetX": 0, "pxOffsetY": 0,
    "renderInWorldView": true, "requiredTags": [], "tilePivotX": 0, "tilePivotY": 0, "uiColor": null,
    "uiFilterTags": [], "useAsyncRender": false
  }],
  "tilesets": [{
    "identifier": "Buildings", "uid": 1, "relPath": "../tiles/buildings.png", "__cWid": 2, "__cHei": 1,
    "pxWid": 32, "pxHei": 16, "tileGridSize": 16, "padding": 0, "spacing": 0, "customData": [],
    "enumTags": [], "savedSelections": [], "tags": []
  }]
},
"levels": [{
  "identifier": "Village", "iid": "level", "uid": 3, "pxWid": 64, "pxHei": 64, "worldX": 0, "worldY": 0,
  "worldDepth": 0, "__bgColor": "#4D994D", "__smartColor": "#FFFFFF", "__neighbours": [], "bgColor": null,
  "bgPivotX": 0.5, "bgPivotY": 0.5, "fieldInstances": [], "useAutoIdentifier": false,
  "layerInstances": [{
    "__identifier": "Buildings", "__type": "Tiles", "iid": "layer", "layerDefUid": 2, "levelId": 3,
    "__cWid": 4, "__cHei": 4, "__gridSize": 16, "__opacity": 1, "__pxTotalOffsetX": 0,
    "__pxTotalOffsetY": 0, "__tilesetDefUid": 1, "__tilesetRelPath": "../tiles/buildings.png",
    "autoLayerTiles": [], "entityInstances": [], "intGridCsv": [], "optionalRules": [], "pxOffsetX": 0,
    "pxOffsetY": 0, "seed": 0, "visible": true, "gridTiles": []
  }]
}]
}"""


def ground_tile(x: int, y: int) -> int:
    """From deep water (1) to grass (4), by the distance from the village."""
    distance = math.hypot(x - 18, y - 9.5)
    return 1 + sum(distance < edge for edge in (8.5, 6.2, 4.9))


def village() -> str:
    project = json.loads(LDTK)
    tiles = project["levels"][0]["layerInstances"][0]["gridTiles"]
    for y, row in enumerate(VILLAGE):
        for x, letter in enumerate(row):
            if letter != " ":
                tile = "HT".index(letter)
                place = {"px": [x * 16, y * 16], "src": [tile * 16, 0], "d": [y * 4 + x]}
                tiles.append(place | {"t": tile, "f": 0, "a": 1})
    return json.dumps(project) + "\n"


def write(assets: Path) -> None:
    rows = ",\n".join(",".join(str(ground_tile(x, y)) for x in range(20)) for y in range(12))
    (assets / "tiles/ground.tsx").write_text(TILESET)
    (assets / "maps/bay.tmx").write_text(MAP.format(rows=rows))
    (assets / "maps/village.ldtk").write_text(village())
