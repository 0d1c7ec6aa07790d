max_score: 30
score_aggregation: min
output_validator_args: [partial]
full_feedback: true
