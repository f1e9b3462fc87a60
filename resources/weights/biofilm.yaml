# The recipe of biofilm.safetensors. Crops grow as the network learns to use more context.
seed: 0
stages:
  - {steps: 100, crop: [32, 32, 32], batch: 4, rate: [0.0001, 0.002]}
  - {steps: 5900, crop: [32, 32, 32], batch: 4, rate: [0.002, 0.0017]}
  - {steps: 6500, crop: [40, 40, 40], batch: 4, rate: [0.0017, 0.0013]}
  - {steps: 2500, crop: [40, 40, 40], batch: 4, rate: [0.0013, 0.001]}
  - {steps: 5600, crop: [48, 56, 56], batch: 3, rate: [0.001, 0]}
judge_scenes: 700
judge_steps: 20000
