max_score: {{small}}
