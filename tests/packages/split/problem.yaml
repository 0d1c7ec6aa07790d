name: Split
validation: custom
validator_flags: positive
