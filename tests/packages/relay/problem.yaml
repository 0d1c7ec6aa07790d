problem_format_version: 2023-07-draft
name: Relay
uuid: 00000000-0000-4000-8000-000000000001
type: [pass-fail, multi-pass]
limits:
  time_limit: 1
