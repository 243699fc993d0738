package filecmd

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/queryflags"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/upload"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// ReadFlags say how to read files.
type ReadFlags struct {
	format, delimiter, encoding, sheet string
	header, noHeader, raw, Strict      bool
	time, timeFormat, TZ               string
	logFormat                          string
	records                            string
	entries                            []string
	trustProxy, null                   []string
}

func (f *ReadFlags) Register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.format, "format", "auto", "the input's `format`: "+strings.Join(input.FormatNames, ", "))
	flags.StringVar(&f.delimiter, "delimiter", "", "the `text` between fields, such as ';' or '\\t' (default: detected)")
	flags.StringVar(&f.encoding, "encoding", "", "the `name` of the text's encoding, such as gbk or big5 (default: UTF-8, or as marked)")
	flags.StringVar(&f.sheet, "sheet", "", "a workbook's sheet, by `name` or number (default: the first)")
	flags.StringVar(&f.records, "records", "", "the `path` of the array in a JSON document that holds the records (default: detected)")
	flags.StringArrayVar(&f.entries, "entry", nil, "read the files of a zip or tar that match this `glob`, such as '*.csv' (default: all)")
	flags.BoolVar(&f.header, "header", false, "the first row is a header")
	flags.BoolVar(&f.noHeader, "no-header", false, "the first row is data")
	flags.StringArrayVar(&f.null, "null", nil, "a `value` that means no id, such as NULL; repeatable")
	flags.BoolVar(&f.raw, "raw", false, "compare lines byte for byte, as LC_ALL=C sort -u does")
	flags.BoolVar(&f.Strict, "strict", false, "fail on the first unreadable record, and where a list misses ids by their spelling")
	flags.StringVar(&f.time, "time", "", "the time `field`, or a date and a time field with a comma (default: detected)")
	flags.StringVar(&f.timeFormat, "time-format", "", "the times' strftime `layout`, such as '%d/%m/%Y %H:%M'")
	flags.StringVar(&f.TZ, "tz", "UTC", "the `zone` of periods, and of times that carry none")
	flags.StringVar(&f.logFormat, "log-format", "", "a web log's nginx log_format or Apache LogFormat, as the `text` stands in its configuration")
	flags.StringSliceVar(&f.trustProxy, "trust-proxy", nil, "take a web log's ip from the forwarded chain, past proxies in this `CIDR`")
	cmd.MarkFlagsMutuallyExclusive("header", "no-header")
	usage.CompleteWith(cmd, "format", input.FormatNames...)
	usage.CompleteWith(cmd, "encoding", "utf-8", "utf-16le", "utf-16be", "gbk", "gb18030", "big5", "shift_jis", "euc-kr", "windows-1252")
}

func (f *ReadFlags) Upload() api.Upload {
	return api.Upload{
		Format: f.format, Delimiter: f.delimiter, Encoding: f.encoding, Sheet: f.sheet, Header: f.header, NoHeader: f.noHeader, Raw: f.raw, Strict: &f.Strict,
		Time: f.time, TimeFormat: f.timeFormat, TZ: f.TZ, TrustProxy: f.trustProxy, LogFormat: f.logFormat, Entries: f.entries, Records: f.records, Null: f.null,
	}
}

func (f *ReadFlags) Options() (input.Options, error) {
	options, err := upload.Options(f.Upload())
	if err != nil {
		return options, usage.Wrong(err)
	}
	return options, nil
}

// IDFlags say what a record's id is.
type IDFlags struct {
	ID        []string
	Normalize []string
}

func (f *IDFlags) Register(cmd *cobra.Command, defaultID string) {
	cmd.Flags().StringArrayVar(&f.ID, "id", nil, "the id's `fields`: names, column numbers or JSON paths (default: "+defaultID+")")
	cmd.Flags().StringSliceVar(&f.Normalize, "normalize", nil, "id `rules`, in order: "+idrule.Known)
	usage.CompleteWith(cmd, "normalize", "lower", "nfkc", "email", "number", "strip-prefix:", "ip", "phone:")
}

func (f *IDFlags) Parse() (id input.ID, err error) {
	if id.Fields, err = queryflags.OneComposed(f.ID); err != nil {
		return id, usage.WrongFlag("id", err)
	}
	id.Rules, err = idrule.Parse(f.Normalize)
	return id, usage.WrongFlag("normalize", err)
}
