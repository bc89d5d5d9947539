package click

import (
	"context"
	"strconv"
	"time"
)

// Settings are named values that all nodes share. One that was never set is empty.
type Settings interface {
	Setting(ctx context.Context, name string) (string, error)
	SetSetting(ctx context.Context, name, value string) error
	// InitSetting stores value unless the name has one, and returns the stored value.
	InitSetting(ctx context.Context, name, value string) (string, error)
}

// Each of these settings holds a quarter hour.
const (
	detailsFromSetting   = "stats_details_from"
	keptFromSetting      = "stats_kept_from"
	droppedBeforeSetting = "stats_dropped_before"
	packedBeforeSetting  = "stats_packed_before"
)

// Coverage says how far back the dated statistics can be believed.
type Coverage struct {
	// DetailsFrom is when the counting of visitors, scans and dated bots began. It is zero if no visit came before.
	DetailsFrom time.Time
	// KeptFrom is the UTC midnight before which statistics have been dropped, or are being dropped. It is zero while
	// all are kept.
	KeptFrom time.Time
}

// ReadCoverage returns the Coverage that the settings record.
func ReadCoverage(ctx context.Context, settings Settings) (Coverage, error) {
	details, err := quarterSetting(ctx, settings, detailsFromSetting)
	if err != nil {
		return Coverage{}, err
	}
	kept, err := quarterSetting(ctx, settings, keptFromSetting)
	return Coverage{DetailsFrom: timeOrZero(details), KeptFrom: timeOrZero(kept)}, err
}

// RecordCoverage sets Coverage.DetailsFrom, unless a node has done so before. Call it before Run.
func (c *Counter) RecordCoverage(ctx context.Context) error {
	first, err := c.store.RowHeads(ctx, beforeAllRows(), 1)
	if err != nil {
		return err
	}
	var from int64
	// The rows of all links sort first, and exist once a visit has been stored.
	if len(first) > 0 && first[0].Code == "" || c.spool.State().Records > 0 {
		from = QuarterOf(c.keys.now())
	}
	_, err = c.store.InitSetting(ctx, detailsFromSetting, strconv.FormatInt(from, 10))
	return err
}

func timeOrZero(quarter int64) time.Time {
	if quarter == 0 {
		return time.Time{}
	}
	return time.Unix(quarter*QuarterSeconds, 0).UTC()
}

// quarterSetting returns 0 for a setting that holds no number.
func quarterSetting(ctx context.Context, settings Settings, name string) (int64, error) {
	value, err := settings.Setting(ctx, name)
	quarter, _ := strconv.ParseInt(value, 10, 64)
	return quarter, err
}

func setQuarterSetting(ctx context.Context, settings Settings, name string, quarter int64) error {
	return settings.SetSetting(ctx, name, strconv.FormatInt(quarter, 10))
}
