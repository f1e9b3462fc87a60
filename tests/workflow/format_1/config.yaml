# The settings of the last run in this folder. To repeat it elsewhere:
#   cytoloom run --config config.yaml --out NEW
format: 1
kind: biofilm
inputs:
- wild type.ome.tif
- mutant.ome.tif
samples: null
out: .
voxel: null
channels: null
interval: null
psf: null
scene: null
frames: null
crop: null
start: raw
until: report
keep_going: false
keep_intermediates: true
cache: null
prepare:
  axes: null
  background: null
  dark: null
  flat: null
  deskew: null
  skew_angle: null
  skew_axis: null
  skew_direction: null
  rotate: false
  align_channels: true
  channel_shifts: null
deconvolve:
  method: richardson_lucy
  iterations: 4
  psf_voxel: null
  psf_is_scan: false
  microscope: null
  aperture: null
  refractive_index: null
  wavelength: null
  tile_voxels: null
  device: auto
segment:
  h: null
  smoothing_um: null
  method: unet
  image: prepared
  cell_width: null
  min_confidence: 0.3
  passes: null
  decoding: pieces
  weights: null
  device: auto
  tile_voxels: null
refine:
  method: mlcuts
  mode: sequential
  cell_width: null
  min_volume: null
  max_variation: 1.1
  trusted_confidence: 0.9
register:
  method: drift
  model: smooth
  aligned: false
track:
  method: rods
  close_gaps: true
  repair: true
  growth: null
reconstruct:
  method: rod
  hull_radius: null
  edges: null
  shape_prior: 1.0
  keep_apart: true
measure:
  method: biofilm
  neighbourhood: 3.0
  substrate_normal: null
  substrate_offset: null
  shape_filter: biweight
  shape_fidelity: 0.1
  reference: null
report:
  title: null
  megabytes: 24.0
cluster:
  partition: null
  account: null
  gpu: false
  gpu_partition: null
