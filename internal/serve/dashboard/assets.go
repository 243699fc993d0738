package dashboard

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/uniques-dev/uniques/internal/render/chart"
)

var (
	//go:embed assets/style.css
	pageCSS string
	//go:embed assets/dashboard.css
	dashboardCSS string
	//go:embed assets/dashboard.js
	script string
	//go:embed assets/icon.svg
	icon string
)

// styles starts with those of the chart, which has the colours of paper, ink and rules.
func styles() string { return chart.CSS + pageCSS }

// assetVersion is in each asset's address, so a browser may keep the asset for good.
var assetVersion = sync.OnceValue(func() string {
	hash := sha256.Sum256([]byte(styles() + dashboardCSS + script + icon))
	return fmt.Sprintf("%x", hash[:6])
})

// ServeAsset writes an asset, and reports whether there is one of that name.
func ServeAsset(w http.ResponseWriter, version, name string) bool {
	var mediaType, content string
	switch name {
	case "dashboard.css":
		mediaType, content = "text/css", styles()+dashboardCSS
	case "dashboard.js":
		mediaType, content = "text/javascript", script
	case "icon.svg":
		mediaType, content = "image/svg+xml", icon
	default:
		return false
	}
	setHeaders(w, mediaType)
	// During an upgrade, a page may come from one version and its assets from another.
	if version == assetVersion() {
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	_, _ = io.WriteString(w, content) // it fails only if the caller has gone
	return true
}

func setHeaders(w http.ResponseWriter, mediaType string) {
	const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
}
