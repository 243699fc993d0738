package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/upload"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// readFlags say how to read files.
type readFlags struct {
	format, delimiter, encoding, sheet string
	header, noHeader, raw, strict      bool
	time, timeFormat, tz               string
	trustProxy                         []string
}

func (f *readFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.format, "format", "auto", "the input's `format`: "+strings.Join(input.FormatNames, ", "))
	flags.StringVar(&f.delimiter, "delimiter", "", "the `text` between fields, such as ';' or '\\t' (default: detected)")
	flags.StringVar(&f.encoding, "encoding", "", "the `name` of the text's encoding, such as gbk or big5 (default: UTF-8, or as marked)")
	flags.StringVar(&f.sheet, "sheet", "", "a workbook's sheet, by `name` or number (default: the first)")
	flags.BoolVar(&f.header, "header", false, "the first row is a header")
	flags.BoolVar(&f.noHeader, "no-header", false, "the first row is data")
	flags.BoolVar(&f.raw, "raw", false, "compare lines byte for byte, as LC_ALL=C sort -u does")
	flags.BoolVar(&f.strict, "strict", false, "fail on the first unreadable record")
	flags.StringVar(&f.time, "time", "", "the time `field`, or a date and a time field with a comma (default: detected)")
	flags.StringVar(&f.timeFormat, "time-format", "", "the times' strftime `layout`, such as '%d/%m/%Y %H:%M'")
	flags.StringVar(&f.tz, "tz", "UTC", "the `zone` of periods, and of times that carry none")
	flags.StringSliceVar(&f.trustProxy, "trust-proxy", nil, "take a web log's ip from the forwarded chain, past proxies in this `CIDR`")
	cmd.MarkFlagsMutuallyExclusive("header", "no-header")
	completeWith(cmd, "format", input.FormatNames...)
	completeWith(cmd, "encoding", "utf-8", "utf-16le", "utf-16be", "gbk", "gb18030", "big5", "shift_jis", "euc-kr", "windows-1252")
}

func completeWith(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func (f *readFlags) upload() api.Upload {
	return api.Upload{
		Format: f.format, Delimiter: f.delimiter, Encoding: f.encoding, Sheet: f.sheet, Header: f.header, NoHeader: f.noHeader, Raw: f.raw, Strict: &f.strict,
		Time: f.time, TimeFormat: f.timeFormat, TZ: f.tz, TrustProxy: f.trustProxy,
	}
}

func (f *readFlags) options() (input.Options, error) {
	options, err := upload.Options(f.upload())
	if err != nil {
		return options, usageError{err}
	}
	return options, nil
}

// idFlags say what a record's id is.
type idFlags struct {
	id        []string
	normalize []string
}

func (f *idFlags) register(cmd *cobra.Command, defaultID string) {
	cmd.Flags().StringArrayVar(&f.id, "id", nil, "the id's `fields`: names, column numbers or JSON paths (default: "+defaultID+")")
	cmd.Flags().StringSliceVar(&f.normalize, "normalize", nil, "id `rules`, in order: lower, strip-prefix:TEXT, ip, phone:REGION")
	completeWith(cmd, "normalize", "lower", "strip-prefix:", "ip", "phone:")
}

func (f *idFlags) parse() (id input.ID, err error) {
	if id.Fields, err = oneComposed(f.id); err != nil {
		return id, wrongFlag("id", err)
	}
	id.Rules, err = idrule.Parse(f.normalize)
	return id, wrongFlag("normalize", err)
}

// oneComposed reads a flag that may compose several fields, but not list several.
func oneComposed(values []string) ([]string, error) {
	if len(values) > 1 {
		return nil, fmt.Errorf("give it once; to compose one value from several fields, write %s", strings.Join(values, ","))
	}
	if len(values) == 1 && values[0] == "" {
		return nil, errors.New("the field's name is empty")
	}
	return upload.SplitFields(strings.Join(values, ""))
}
