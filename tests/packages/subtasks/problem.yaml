name: Subtasks
type: scoring
