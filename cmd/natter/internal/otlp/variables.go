package otlp

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// exporterVariable returns the name that is in force of an exporter's setting, which has one for traces and one for all signals.
func exporterVariable(setting string) string {
	if name := "OTEL_EXPORTER_OTLP_TRACES_" + setting; variable(name) != "" {
		return name
	}
	return "OTEL_EXPORTER_OTLP_" + setting
}

// wanted reports whether the environment asks for traces. An error says why they can't be had as it asks.
//
// It checks the values that the SDK would pass over in silence, or would replace with a default that sends every trace,
// or sends to another address. No error quotes a value, since one may hold a secret.
func wanted() (bool, error) {
	if strings.EqualFold(variable("OTEL_SDK_DISABLED"), "true") || strings.EqualFold(variable("OTEL_TRACES_EXPORTER"), "none") {
		return false, nil
	}
	endpoint := exporterVariable("ENDPOINT")
	if variable(endpoint) == "" && variable("OTEL_TRACES_EXPORTER") == "" {
		return false, nil
	}
	err := cmp.Or(
		checkChoice("OTEL_SDK_DISABLED", "true", "false"),
		checkChoice("OTEL_TRACES_EXPORTER", "otlp", "none"),
		checkURL(endpoint),
		checkChoice(exporterVariable("PROTOCOL"), "http/protobuf", "http/json"),
		checkChoice("OTEL_TRACES_SAMPLER", "always_on", "always_off", "traceidratio", "parentbased_always_on", "parentbased_always_off", "parentbased_traceidratio"),
		checkRatio("OTEL_TRACES_SAMPLER_ARG"),
		checkCounts("OTEL_BSP_SCHEDULE_DELAY", "OTEL_BSP_EXPORT_TIMEOUT", "OTEL_BSP_MAX_QUEUE_SIZE", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE"),
	)
	return err == nil, err
}

func checkChoice(name string, choices ...string) error {
	if value := strings.ToLower(variable(name)); value != "" && !slices.Contains(choices, value) {
		return fmt.Errorf("%s must be one of %s", name, strings.Join(choices, ", "))
	}
	return nil
}

func checkURL(name string) error {
	if u, err := url.Parse(variable(name)); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return fmt.Errorf("%s must be an http or https URL, such as http://collector:4318", name)
	}
	return nil
}

func checkRatio(name string) error {
	if ratio, err := strconv.ParseFloat(cmp.Or(variable(name), "1"), 64); err == nil && ratio >= 0 && ratio <= 1 {
		return nil
	}
	return fmt.Errorf("%s must be a number from 0 to 1", name)
}

// maxCount keeps a slip from having the SDK allocate a queue of gigabytes.
const maxCount = 1_000_000

func checkCounts(names ...string) error {
	for _, name := range names {
		if count, err := strconv.Atoi(cmp.Or(os.Getenv(name), "1")); err != nil || count < 1 || count > maxCount { // The SDK doesn't trim these.
			return fmt.Errorf("%s must be a whole number from 1 to %d", name, maxCount)
		}
	}
	return nil
}
