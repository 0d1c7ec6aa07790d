name: Halve
validator_flags: float_tolerance 1e-4
limits:
  memory: 256
