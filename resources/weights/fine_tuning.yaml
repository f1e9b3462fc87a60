# A short, gentle course that starts from a trained model.
seed: 1
stages:
  - {steps: 50, crop: [48, 56, 56], batch: 3, rate: [0, 0.0004]}
  - {steps: 1700, crop: [48, 56, 56], batch: 3, rate: [0.0004, 0]}
judge_scenes: 200
judge_steps: 4000
