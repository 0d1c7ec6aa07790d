accept_score: 0
grader_flags: first_error
