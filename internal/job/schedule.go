package job

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// ParseSchedule reads five cron fields, or a descriptor such as @daily or @every 1h. Times are UTC unless it starts with CRON_TZ=.
func ParseSchedule(spec string) (cron.Schedule, error) {
	spec = strings.Join(strings.Fields(spec), " ")
	if !strings.HasPrefix(spec, "CRON_TZ=") && !strings.HasPrefix(spec, "TZ=") {
		spec = "CRON_TZ=UTC " + spec
	}
	// The parser panics on a zone with nothing after it.
	if !strings.Contains(spec, " ") {
		return nil, errors.New("a schedule must follow the time zone, as in CRON_TZ=Europe/Paris 0 3 * * *")
	}
	schedule, err := cron.ParseStandard(spec)
	if err != nil {
		return nil, fmt.Errorf("not a schedule such as \"0 3 * * *\" or \"@every 1h\": %w", err)
	}
	if schedule.Next(time.Now()).IsZero() {
		return nil, errors.New("that date never comes")
	}
	return schedule, nil
}
