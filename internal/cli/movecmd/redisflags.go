package movecmd

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/connect/redisio"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/period"
)

// readFlags checks the flags of an import, before anything is opened.
func (c *importCommand) readFlags(cmd *cobra.Command) (err error) {
	im := &c.importer
	if im.Pattern, err = c.keys.pattern(); err != nil {
		return err
	}
	if im.Type == "auto" {
		im.Type = ""
	}
	switch changed := cmd.Flags().Changed; {
	case im.Type != "" && !slices.Contains(redisio.Types(), im.Type):
		return usage.WrongCall("--type: want auto, hll, bitmap, set or counter")
	case im.Bit != "" && im.Bit != redisio.BitID && im.Bit != redisio.BitDay:
		return usage.WrongCall("--bit: want id or day")
	case im.Bit != "" && im.Type != "" && im.Type != redisio.Bitmap:
		return usage.WrongCall("--bit is only for bitmaps")
	case im.Offset < 0 || im.Offset > 1<<61:
		return usage.WrongCall("--first-id: want a number from 0 to 2^61")
	case im.Offset != 0 && im.Bit == redisio.BitDay:
		return usage.WrongCall("with --bit day the key's name has the id; --first-day says which day bit 0 is")
	case im.FirstDay != 0 && im.FirstDay != 1, changed("first-day") && im.Bit != redisio.BitDay:
		return usage.WrongCall("--first-day is 0 or 1, and needs --bit day")
	case c.follow && c.dryRun:
		return usage.WrongCall("give --follow or --dry-run, not both")
	case c.every <= 0, changed("every") && !c.follow:
		return usage.WrongCall("--every takes a pause such as 30s, and needs --follow")
	}
	if im.Bit == redisio.BitDay {
		if c.idField, err = im.IDField(); err != nil {
			return usage.Wrong(err)
		}
	}
	im.AsTheyAre = c.serializer == "none"
	if !im.AsTheyAre {
		if im.Serializer, err = rediskey.ParseSerializer(c.serializer); err != nil {
			return usage.WrongFlag("serializer", fmt.Errorf("%w, none", err))
		}
	}
	if _, err := c.newSettings(true); err != nil {
		return usage.Wrong(err)
	}
	return c.checkPeriods()
}

func (c *importCommand) checkPeriods() error {
	im := &c.importer
	zone, _ := period.LoadZone(c.tz) // it has been checked
	if _, err := period.ParseRange(im.Since, im.Until, "", zone, time.Now()); err != nil {
		return usage.WrongCall("--since and --until: " + err.Error())
	}
	_, dayErr := time.Parse(time.DateOnly, im.Period)
	_, monthErr := time.Parse("2006-01", im.Period)
	switch needsPeriod := im.Pattern.Per == "" && im.Bit != redisio.BitDay; {
	case !needsPeriod && im.Period != "":
		return usage.WrongCall("--period is for keys with no date, and these have their own; --since and --until choose among them")
	case needsPeriod && im.Period == "":
		return usage.WrongFlag("key", fmt.Errorf("%w; or give --period for all-time keys, or --bit day for check-ins by {year}", rediskey.ErrNoPeriod))
	case needsPeriod && dayErr != nil && monthErr != nil:
		return usage.WrongCall("--period: want a day or a month, such as 2026-06-30 or 2026-06")
	}
	return nil
}
