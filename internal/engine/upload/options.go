package upload

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/timestamp"
	"github.com/uniques-dev/uniques/internal/input/unpack"
	"github.com/uniques-dev/uniques/internal/input/weblog"
	"github.com/uniques-dev/uniques/internal/period"
)

// Options checks how a file is to be read, whether flags or parameters say so. Errors name the flags.
func Options(u api.Upload) (input.Options, error) {
	options := input.Options{
		Encoding: u.Encoding, Sheet: u.Sheet, Header: u.Header, NoHeader: u.NoHeader, Raw: u.Raw, Strict: u.Strict == nil || *u.Strict,
		TimeLayout: u.TimeFormat, Entries: u.Entries, Records: u.Records, Null: u.Null,
	}
	var errs [9]error
	options.Format, errs[0] = input.ParseFormat(cmp.Or(u.Format, "auto"))
	options.Zone, errs[1] = period.LoadZone(u.TZ)
	options.TimeFields, errs[2] = SplitFields(u.Time)
	options.Delimiter, errs[3] = parseDelimiter(u.Delimiter)
	options.TrustProxy, errs[4] = parseRanges(u.TrustProxy)
	errs[5] = input.CheckEncoding(u.Encoding)
	if u.TimeFormat != "" {
		errs[6] = timestamp.CheckLayout(u.TimeFormat)
	}
	errs[7] = unpack.CheckPatterns(u.Entries)
	if u.LogFormat != "" {
		options.LogFormat, errs[8] = weblog.ParseFormat(u.LogFormat)
	}
	for i, name := range []string{"format", "tz", "time", "delimiter", "trust-proxy", "encoding", "time-format", "entry", "log-format"} {
		if errs[i] != nil {
			return options, fmt.Errorf("--%s: %w", name, errs[i])
		}
	}
	switch {
	case u.Header && u.NoHeader:
		return options, errors.New("give --header or --no-header, not both")
	case u.Delimiter != "" && !slices.Contains([]input.Format{input.Auto, input.CSV, input.TSV}, options.Format):
		return options, errors.New("--delimiter is for csv and tsv, not " + u.Format)
	case u.LogFormat != "" && (u.Raw || u.Delimiter != "" || !slices.Contains([]input.Format{input.Auto, input.Access, input.JSON}, options.Format)):
		return options, errors.New("--log-format says how the lines are read, so it takes no --raw, --delimiter or other --format")
	case u.Records != "" && (options.Format != input.Auto && options.Format != input.JSON || u.Delimiter != "" || u.Raw):
		return options, errors.New("--records is for JSON")
	case u.Raw && (options.Format != input.Auto && options.Format != input.Lines || u.Delimiter != "" || u.Header):
		return options, errors.New("--raw compares whole lines, so it takes no --format, --delimiter or --header")
	}
	return options, nil
}

// SplitFields reads "a,b".
func SplitFields(list string) ([]string, error) {
	if list == "" {
		return nil, nil
	}
	fields := strings.Split(list, ",")
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
		if fields[i] == "" || slices.Contains(fields[:i], fields[i]) {
			return nil, fmt.Errorf("%q has an empty or repeated field", list)
		}
	}
	return fields, nil
}

func parseDelimiter(text string) (string, error) {
	text = cmp.Or(map[string]string{`\t`: "\t", "tab": "\t", `\x01`: "\x01", `\001`: "\x01"}[text], text)
	if strings.ContainsAny(text, "\"\r\n") {
		return "", errors.New("a quote or a line ending cannot separate fields")
	}
	return text, nil
}

func parseRanges(texts []string) ([]netip.Prefix, error) {
	var ranges []netip.Prefix
	for _, text := range texts {
		prefix, err := netip.ParsePrefix(text)
		if address, addressErr := netip.ParseAddr(text); addressErr == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read %q: want an address, or a range such as 10.0.0.0/8", text)
		}
		ranges = append(ranges, prefix)
	}
	return ranges, nil
}
