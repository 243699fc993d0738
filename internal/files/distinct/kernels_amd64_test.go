package distinct

import "testing"

func TestWithoutAVX2(t *testing.T) {
	defer func(had bool) { hasAVX2 = had }(hasAVX2)
	hasAVX2 = false
	t.Run("packing", TestRunsPackAsSingleIDsDo)
	t.Run("texts", TestTextsWithOneHashAreComparedByTheirBytes)
	t.Run("tables", TestSetAgreesWithMaps)
}
