# The looks that the studio offers. Each replaces a scene's background and the layers on its board.
# They are grouped by the feature that a simulation must offer. `other` is for one that offers none.
# `portraits` are offered as well to a walk whose data is a picture.
portraits:
  Engraving:
    canvas: {background: "#f6efdf"}
    layers:
      - mark: path
        smooth: 0.4
        curve: 1
        color: "#141826"
        width: {by: data, domain: [0.03, 0.92], range: [0.44, 0.015], at: along}
  Scratchboard:
    canvas: {background: "#0d0e14"}
    layers:
      - mark: path
        smooth: 0.4
        curve: 1
        color: "#f6efdf"
        width: {by: data, domain: [0.08, 0.97], range: [0.005, 0.3], at: along}
  Threads:
    canvas: {background: "#14141a"}
    layers: [{mark: path, smooth: 0.4, curve: 1, width: 0.36, color: picture}]
  Halftone:
    canvas: {background: "#f6efdf"}
    layers: [{mark: dots, color: "#141826", width: {by: data, domain: [0, 1], range: [1.15, 0.1]}}]
moves:
  Night:
    canvas: {background: "#0b0d17"}
    layers: [{mark: path, width: 0.28, color: {by: manhattan, wave: {}, palette: night, at: along}}]
  Gallery:
    canvas: {background: "#f4efe4"}
    layers:
      - {mark: path, width: 0.17, color: {by: euclidean, wave: {phase: 0.72}, palette: paper, at: along}}
  Ink:
    canvas: {background: "#f2ede0", grain: 0.22}
    layers:
      - mark: path
        smooth: 0.9
        curve: 1
        taper: 12
        color: "#15161f"
        width: {by: direction, wave: {length: 0.5}, range: [0.025, 0.3], at: along}
      - {mark: dots, at: end, width: 1.1, color: "#c8372a", blend: multiply}
  Ribbons:
    canvas: {background: "#14101f"}
    layers:
      - {mark: path, curve: 1, width: 0.3, casing: 0.11, color: {by: euclidean, palette: night, at: along}}
  Neon:
    canvas: {background: "#030208"}
    layers:
      - mark: path
        curve: 1
        width: 0.09
        color: {by: step, palette: 19e3ff-7a5cff-ff2e9a-ffb347, at: along}
        glow: {radius: 0.6, strength: 1}
  Woodcut:
    canvas: {background: "#eee4cc", grain: 0.3}
    layers:
      - {mark: dots, name: sun, at: start, width: 13, color: "#d9462a"}
      - {mark: fill, color: "#1b1713", blend: multiply}
  Rings:
    canvas: {background: "#f7dcd0"}
    layers:
      - {mark: path, smooth: 5, curve: 1, width: 0.3, color: {by: step, palette: 3b1159-b0206b-f0552d, steps: 5}}
  Silk:
    canvas: {background: "#07140f"}
    layers:
      - mark: path
        smooth: 1.2
        curve: 1
        width: {by: "noise(x / 16, y / 16)", domain: [0.1, 0.9], range: [0.1, 0.36], at: along}
        color: {by: "noise(x / 16, y / 16)", wave: {length: 0.9}, palette: 0f3b2e-2f8f6b-e9e2b0-e8a04a, at: along}
  Mosaic:
    canvas: {background: "#16131f"}
    layers: [{mark: cells, width: 0.86, color: {by: step, wave: {}, palette: ember}}]
factions:
  Plain:
    canvas: {background: "#f4efe4"}
    layers: [{mark: cells}]
  Paper:
    canvas: {background: "#eee4cc", grain: 0.3}
    layers: [{mark: cells, color: {by: faction, palette: paper}}]
  Night:
    canvas: {background: "#0b0d17"}
    layers: [{mark: cells, color: {by: faction, palette: night}}]
  Stitches:
    canvas: {background: "#17233f", grain: 0.25}
    layers:
      - {mark: links, width: 0.11, color: {by: faction, palette: f1e4c6-7fb8a4-f0704f}}
      - {mark: dots, width: 0.3, color: {by: faction, palette: f1e4c6-7fb8a4-f0704f}}
  Islands:
    canvas: {background: "#f4efe4"}
    layers:
      - {mark: cells, where: island <= 30, opacity: 0.3}
      - {mark: regions, where: island > 30, round: 0.5, outline: {color: "#1d1d24", width: 0.3}}
  Beads:
    canvas: {background: "#fbf9f3"}
    layers: [{mark: dots, width: 0.8}]
values:
  Plain:
    canvas: {background: "#f4efe4"}
    layers: [{mark: cells}]
  Night:
    canvas: {background: "#0b0d17"}
    layers: [{mark: cells, color: {by: value, palette: night}}]
  Ember:
    canvas: {background: "#16131f"}
    layers: [{mark: cells, color: {by: value, palette: magma_r}}]
  Bands:
    canvas: {background: "#eee4cc", grain: 0.3}
    layers: [{mark: cells, color: {by: value, wave: {}, palette: paper}}]
  Beads:
    canvas: {background: "#fbf9f3"}
    layers: [{mark: dots, width: 0.8}]
  Halftone:
    canvas: {background: "#f2ede0"}
    layers: [{mark: dots, color: "#15161f", width: {by: value, range: [1.1, 0.1]}}]
other:
  Plain:
    canvas: {background: "#f4efe4"}
    layers: [{mark: cells}]
  Night:
    canvas: {background: "#0b0d17"}
    layers: [{mark: cells, color: {palette: night}}]
  Beads:
    canvas: {background: "#fbf9f3"}
    layers: [{mark: dots, width: 0.8}]
