name: Closest
type: scoring
validation: custom score
