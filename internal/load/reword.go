package load

// Reword passes the report's hints and the messages of its problems through reword.
func (r *Report) Reword(reword func(string) string) {
	for i, hint := range r.Hints {
		r.Hints[i] = reword(hint)
	}
	for i, problem := range r.Problems {
		r.Problems[i].Message = reword(problem.Message)
	}
}
