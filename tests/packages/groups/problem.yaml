problem_format_version: 2025-09
name: Groups
uuid: 00000000-0000-4000-8000-000000000002
type: scoring
constants:
  small: 20
limits:
  time_resolution: 0.5
