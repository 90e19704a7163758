package otlp

import (
	"os"
	"strings"
	"testing"
)

func TestWhatTheVariablesAskFor(t *testing.T) {
	const endpoint = "EXPORTER_OTLP_ENDPOINT=http://collector:4318 "
	for variables, want := range map[string]string{
		"":                                   "off",
		"SERVICE_NAME=chat TRACES_SAMPLER=x": "off",
		endpoint:                             "on",
		endpoint + "SDK_DISABLED=TRUE":       "off",
		endpoint + "TRACES_EXPORTER=none":    "off",
		endpoint + "TRACES_SAMPLER=parentbased_traceidratio TRACES_SAMPLER_ARG=0.01":     "on",
		endpoint + "EXPORTER_OTLP_PROTOCOL=grpc EXPORTER_OTLP_TRACES_PROTOCOL=http/json": "on",
		"EXPORTER_OTLP_TRACES_ENDPOINT=https://collector/v1/traces":                      "on",

		"TRACES_EXPORTER=otlp":                                "OTEL_EXPORTER_OTLP_ENDPOINT must",
		"EXPORTER_OTLP_ENDPOINT=collector:4318":               "OTEL_EXPORTER_OTLP_ENDPOINT must",
		endpoint + "EXPORTER_OTLP_TRACES_ENDPOINT=/v1/traces": "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT must",
		endpoint + "SDK_DISABLED=1":                           "OTEL_SDK_DISABLED must",
		endpoint + "TRACES_EXPORTER=zipkin":                   "OTEL_TRACES_EXPORTER must",
		endpoint + "EXPORTER_OTLP_PROTOCOL=grpc":              "OTEL_EXPORTER_OTLP_PROTOCOL must",
		endpoint + "TRACES_SAMPLER=some":                      "OTEL_TRACES_SAMPLER must",
		endpoint + "TRACES_SAMPLER_ARG=1%":                    "OTEL_TRACES_SAMPLER_ARG must",
		endpoint + "TRACES_SAMPLER_ARG=NaN":                   "OTEL_TRACES_SAMPLER_ARG must",
		endpoint + "BSP_SCHEDULE_DELAY=5s":                    "OTEL_BSP_SCHEDULE_DELAY must",
		endpoint + "BSP_MAX_QUEUE_SIZE=9999999999":            "OTEL_BSP_MAX_QUEUE_SIZE must",
	} {
		t.Run(variables, func(t *testing.T) {
			for _, inherited := range os.Environ() {
				if name, _, _ := strings.Cut(inherited, "="); strings.HasPrefix(name, "OTEL_") {
					t.Setenv(name, "")
				}
			}
			for variable := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv("OTEL_"+name, value)
			}
			got := "off"
			if on, err := wanted(); on {
				got = "on"
			} else if err != nil {
				got = err.Error()
			}
			if !strings.HasPrefix(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
