package qr

import (
	"encoding/base64"
	"fmt"
)

// drawSVG draws a picture that scales to any size. It holds its logo, and so refers to no other file.
func drawSVG(s symbol, design Design) []byte {
	const start = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[1]d" viewBox="0 0 %[2]d %[2]d" ` +
		`shape-rendering="crispEdges"><rect width="%[2]d" height="%[2]d" fill="%[3]s"/><path fill="%[4]s" d="`
	margin := design.Margin
	svg := fmt.Appendf(nil, start, design.Size, s.side()+2*margin, design.Background, design.Color)
	for y := range s.side() {
		for from, to := range s.darkRuns(y) {
			svg = fmt.Appendf(svg, "M%d %dh%[3]dv1h-%[3]dz", from+margin, y+margin, to-from)
		}
	}
	svg = append(svg, `"/>`...)
	if design.logo != nil {
		// Programs for print know xlink:href, and not all of them know href.
		const logo = `<image x="%d.5" y="%d.5" width="%d" height="%d" xmlns:xlink="http://www.w3.org/1999/xlink" ` +
			`xlink:href="data:image/png;base64,`
		svg = fmt.Appendf(svg, logo, s.hole.Min.X+margin, s.hole.Min.Y+margin, s.hole.Dx()-1, s.hole.Dy()-1)
		svg = base64.StdEncoding.AppendEncode(svg, design.logo.PNG)
		svg = append(svg, `"/>`...)
	}
	return append(svg, `</svg>`...)
}
