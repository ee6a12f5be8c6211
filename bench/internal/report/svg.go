package report

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
	"time"
)

// charted names the rows of the chart. It includes the kinds on which an index helps least.
var charted = []string{
	"uuid", "order-number", "rare-phrase", "minute", "deep-lines", "regexp-literal", "common-count", "regexp-hard",
	"tree-search", "tree-edit",
}

// The layout, in pixels. The axis is logarithmic, so times are dots: a bar's length would mean nothing.
const (
	chartWidth           = 940
	margin               = 16
	axisLeft, axisRight  = 262, 572
	rowHeight            = 26
	chartTop, axisHeight = 58, 44
	axisLeast, decades   = 100 * time.Microsecond, 6
	ink, faint, rule     = "#1f2328", "#59636e", "#d8dee4"
)

// series are the chart's three kinds of dot, and where the column of each one's times ends.
var series = [3]struct {
	name, colour string
	column       int
}{{"Indexed", "#0969da", 664}, {"No index", "#1a7f37", 746}, {"Fastest peer", "#bc4c00", 864}}

type canvas struct{ strings.Builder }

func (c *canvas) text(x, y int, anchor, colour, weight, s string) {
	fmt.Fprintf(c, `<text x="%d" y="%d" text-anchor="%s" fill="%s" font-weight="%s">%s</text>`+"\n",
		x, y+4, anchor, colour, weight, html.EscapeString(s))
}

func (c *canvas) line(x1, y1, x2, y2 int, colour string) {
	fmt.Fprintf(c, `<line x1="%d" y1="%d" x2="%d" y2="%d" stroke="%s"/>`+"\n", x1, y1, x2, y2, colour)
}

func (c *canvas) dot(x, y int, colour string) {
	fmt.Fprintf(c, `<circle cx="%d" cy="%d" r="5" fill="%s" fill-opacity="0.85"/>`+"\n", x, y, colour)
}

func position(d time.Duration) int {
	share := math.Log10(float64(d)/float64(axisLeast)) / decades
	return axisLeft + int(math.Round(min(max(share, 0), 1)*(axisRight-axisLeft)))
}

// SVG draws the median times of the main rows.
func (r *Report) SVG() string {
	var c canvas
	y := chartTop
	for _, corpus := range r.Corpora {
		rows := slices.DeleteFunc(slices.Clone(corpus.Rows), func(row Row) bool {
			return corpus.Growth || row.Cold || len(row.Ours) == 0 || !slices.Contains(charted, row.Name)
		})
		if len(rows) == 0 {
			continue
		}
		slices.SortStableFunc(rows, func(a, b Row) int { return slices.Index(charted, a.Name) - slices.Index(charted, b.Name) })
		c.text(margin, y, "start", ink, "bold", corpus.heading())
		c.grid(y+rowHeight/2, y+rowHeight/2+rowHeight*len(rows))
		for _, row := range rows {
			y += rowHeight
			c.row(y, row)
		}
		y += rowHeight + 6
	}
	c.frame(y-10, r.Machine)
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]d %[2]d" width="%[1]d" height="%[2]d" role="img" `+
		`font-family="Helvetica, Arial, sans-serif" font-size="12">`+"\n<title>Median times of Rapidread and its fastest peer</title>\n"+
		`<rect width="%[1]d" height="%[2]d" rx="6" fill="#fff"/>`+"\n%[3]s</svg>\n", chartWidth, y+axisHeight-10, c.String())
}

func tick(decade int) int { return position(axisLeast * time.Duration(math.Pow10(decade))) }

func (c *canvas) grid(top, bottom int) {
	for decade := range decades + 1 {
		c.line(tick(decade), top, tick(decade), bottom, rule)
	}
}

func (c *canvas) frame(axisY int, machine string) {
	const legendY = 26
	c.text(margin, legendY, "start", ink, "bold", "Median time to an answer (log scale; left is faster)")
	for _, s := range series {
		c.text(s.column, legendY, "end", s.colour, "bold", s.name)
	}
	c.text(chartWidth-margin, legendY, "end", ink, "bold", "Lead")
	for decade, label := range []string{"0.1 ms", "1 ms", "10 ms", "100 ms", "1 s", "10 s", "100 s"} {
		c.text(tick(decade), axisY, "middle", faint, "normal", label)
	}
	c.text(margin, axisY+24, "start", faint, "normal", machine)
}

func (c *canvas) row(y int, row Row) {
	indexed, _ := row.Find(Indexed)
	unindexed, _ := row.Find(Unindexed)
	peer, _ := row.Fastest()
	c.text(margin+8, y, "start", ink, "normal", row.Title)
	if indexed.Runs > 0 && peer.Runs > 0 {
		c.line(position(indexed.Median), y, position(peer.Median), y, faint)
	}
	labels := [3]string{Time(indexed.Median), Time(unindexed.Median), peer.Name + " " + Time(peer.Median)}
	for i, m := range slices.Backward([]Measurement{indexed, unindexed, peer}) {
		if m.Runs > 0 {
			c.dot(position(m.Median), y, series[i].colour)
			c.text(series[i].column, y, "end", series[i].colour, "normal", labels[i])
		}
	}
	c.text(chartWidth-margin, y, "end", ink, "bold", times(indexed.VsFastest))
}
