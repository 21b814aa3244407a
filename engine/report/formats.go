package report

import (
	"io"
	"slices"

	"mcpe2e/engine/result"
)

// Format is a kind of file that a run is rendered into.
type Format struct {
	// Name is that of its flag and of its download. Description completes "write ... to this file".
	Name, Description string
	Render            func(io.Writer, *result.Run) error
	// Extension and ContentType are set for the formats that the web app offers for download.
	Extension, ContentType string
}

// Formats lists every format. The flags, the web app's downloads and its API all follow this table.
var Formats = []Format{
	{"html", "a self-contained HTML report", HTML, "html", "text/html; charset=utf-8"},
	{"json", "the JSON report", JSON, "json", "application/json"},
	{"junit", "a JUnit XML report", JUnit, "xml", "application/xml"},
	{"markdown", "a Markdown summary", Markdown, "md", "text/markdown; charset=utf-8"},
	{"csv", "the time series of every load", SeriesCSV, "csv", "text/csv; charset=utf-8"},
	{"badge", "the verdict as an SVG badge", Badge, "", ""},
	{"badge-json", "the verdict as a shields.io endpoint", BadgeJSON, "", ""},
}

// Downloads lists the Formats that the web app offers.
var Downloads = slices.DeleteFunc(slices.Clone(Formats), func(format Format) bool { return format.ContentType == "" })
