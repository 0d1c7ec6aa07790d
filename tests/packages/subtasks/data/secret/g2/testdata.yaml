accept_score: 60
grader_flags: avg always_accept
