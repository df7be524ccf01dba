# Fields of time, motion blur, a switch, a line, subtitles and ducking.
version: 1
simulation: {limit: 40}
camera: {span: shown, center: shown}
caption_style: {size: 9%, position: top}
layers:
  - {mark: path, opacity: {by: age, domain: [0, 20], range: [1, 0.2]}, color: {by: step + 9 * time}}
  - {mark: line, through: [1, 10], arrow: end, dash: 0.2, width: 0.1, color: white}
animation:
  duration: 1
  shutter: 0.5
  captions: talk.srt
  tracks:
    reveal: [5, 100%]
    layers.line.arrow: {0: end, 0.5: both, ease: step}
sound:
  - {name: tune, notes: major, until: 0.5}
  - {notes: minor, duck: {under: tune, by: 6dB}}
outputs: [{format: mp4, size: 96, fps: 8, loudness: -20}]
