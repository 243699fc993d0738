//go:build !amd64

package inflate

var run = runPortably
