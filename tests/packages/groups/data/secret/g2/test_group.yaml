max_score: 50
score_aggregation: sum
require_pass: secret/g1
