package period

// CutBy returns the labels of the periods that a range covers only in part: its first, its last, both or neither.
// A rolling window of several periods reaches back before the range, so there the first is whole.
func (c Calendar) CutBy(asked Span, rolling int) (labels []string) {
	if asked.Start != Always.Start && rolling <= 1 && c.At(asked.Start).Start != asked.Start {
		labels = append(labels, c.Label(asked.Start))
	}
	if asked.End != Always.End && c.At(asked.End).Start != asked.End {
		labels = append(labels, c.Label(asked.End))
	}
	return labels
}
