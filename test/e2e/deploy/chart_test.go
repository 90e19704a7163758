package deploy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/natter-chat/natter/test/env"
)

type labels map[string]string

func (l labels) selects(pod labels) bool {
	for key, value := range l {
		if pod[key] != value {
			return false
		}
	}
	return len(l) > 0
}

// object is what the tests read of a Deployment, a Service or a PodDisruptionBudget.
type object struct {
	Kind     string
	Metadata struct{ Name string }
	Spec     struct {
		Selector json.RawMessage
		Ports    []struct{ TargetPort string }
		Replicas int
		Template struct {
			Metadata struct{ Labels, Annotations labels }
			Spec     struct {
				TerminationGracePeriodSeconds int
				Containers                    [1]container
			}
		}
	}
}

type container struct {
	Args []string
	Env  []struct {
		Name, Value string
		ValueFrom   struct{ FieldRef struct{ FieldPath string } }
	}
	EnvFrom []struct{ SecretRef struct{ Name string } }
	Ports   []struct {
		Name          string
		ContainerPort int
	}
	LivenessProbe, ReadinessProbe probe
	Lifecycle                     struct {
		PreStop struct{ Sleep struct{ Seconds int } }
	}
}

type probe struct {
	HTTPGet struct{ Path, Port, Scheme string }
}

func (o object) container() container { return o.Spec.Template.Spec.Containers[0] }

func (o object) selector(t T) labels {
	var selector struct{ MatchLabels labels }
	if o.Kind == "Service" {
		Must(t, json.Unmarshal(o.Spec.Selector, &selector.MatchLabels))
	} else {
		Must(t, json.Unmarshal(o.Spec.Selector, &selector))
	}
	return selector.MatchLabels
}

func (c container) flag(name string) string {
	for _, arg := range c.Args {
		if value, ok := strings.CutPrefix(arg, name+"="); ok {
			return value
		}
	}
	return ""
}

// port returns the number of the one with this name, or "".
func (c container) port(name string) string {
	for _, p := range c.Ports {
		if p.Name == name {
			return fmt.Sprint(p.ContainerPort)
		}
	}
	return ""
}

var kubetypes = Shared(func(t T) string {
	path := filepath.Join(TempDir(t), "kubetypes")
	BuildAsRelease(t, RepoFile(t, "test/tools"), "./kubetypes", path)
	return path
})

// pipe returns what a program prints, or an error with all that it said.
func pipe(stdin []byte, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s%s", program, err, out, &stderr)
	}
	return out, nil
}

// helm runs a command on the chart, with the manual's values and then these.
func helm(t T, values string, command ...string) ([]byte, error) {
	program, err := exec.LookPath("helm")
	if err != nil {
		program = RepoFile(t, "bin/tools/bin/helm")
	}
	if _, err := os.Stat(program); err != nil {
		t.Fatalf("Helm is missing: run make setup-go")
	}
	args := append(command, RepoFile(t, "deploy/helm/natter"), "--kube-version=1.30.0")
	for _, text := range append(captures("(?s)(# natter.yaml\n.*?)```", readFile(t, "docs/deploying.md")), values) {
		path := filepath.Join(TempDir(t), "values.yaml")
		Must(t, os.WriteFile(path, []byte(text), 0o600))
		args = append(args, "--values", path)
	}
	return pipe(nil, program, args...)
}

// render lints the chart, and returns its objects as Kubernetes's types have read them.
func render(t T, values string) (objects []object) {
	t.Helper()
	_, err := helm(t, values, "lint", "--strict")
	Must(t, err)
	manifests, err := helm(t, values, "template", "natter")
	Must(t, err)
	typed, err := pipe(manifests, kubetypes(t))
	Must(t, err)
	Must(t, json.Unmarshal(typed, &objects))
	return objects
}

func deployments(objects []object) []object {
	return slices.DeleteFunc(slices.Clone(objects), func(o object) bool { return o.Kind != "Deployment" })
}

// describe tells of each object which Deployments' pods it selects, and at which ports.
func describe(t T, objects []object) (lines []string) {
	for _, o := range objects {
		line := o.Kind + " " + o.Metadata.Name + ":"
		for _, d := range deployments(objects) {
			if !o.selector(t).selects(d.Spec.Template.Metadata.Labels) {
				continue
			}
			line += " " + d.Metadata.Name
			for _, p := range o.Spec.Ports {
				line += ":" + d.container().port(p.TargetPort)
			}
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

// everyValue sets all that the manual's example leaves out, and gives the role api a group of its own.
const everyValue = `
imagePullSecrets: [registry]
secretFiles: natter-keys
env: {NATTER_SEND_RATE: "5", NATTER_LOG_FORMAT: json}
drainSeconds: 900
groups:
  gateway: {roles: [gateway], env: {NATTER_SEND_RATE: "50"}}
  api: {roles: [api], replicas: 3, secrets: [natter-gateway], resources: {limits: {memory: 2Gi}}}
serviceAccountName: natter
podAnnotations: {team: chat}
nodeSelector: {pool: chat}
tolerations: [{key: pool, operator: Exists}]
`

func TestTheChartsObjectsFitTogether(t *testing.T) {
	t.Parallel()
	objects := render(t, everyValue)
	if got, want := describe(t, objects), []string{
		"Deployment natter-api: natter-api",
		"Deployment natter-gateway: natter-gateway",
		"Deployment natter-sequencer: natter-sequencer",
		"PodDisruptionBudget natter-api: natter-api",
		"PodDisruptionBudget natter-gateway: natter-gateway",
		"PodDisruptionBudget natter-sequencer: natter-sequencer",
		"Service natter-api: natter-api:8080",
		"Service natter-gateway: natter-gateway:8080",
		"Service natter-metrics: natter-api:8082 natter-gateway:8082 natter-sequencer:8082",
	}; !slices.Equal(got, want) {
		t.Errorf("the chart has:\n%s", strings.Join(got, "\n"))
	}
	var got []string
	for _, d := range deployments(objects) {
		c := d.container()
		line := fmt.Sprintf("%s: %d s + %s of %d s,", c.flag("--roles"), c.Lifecycle.PreStop.Sleep.Seconds, c.flag("--drain"), d.Spec.Template.Spec.TerminationGracePeriodSeconds)
		for _, from := range c.EnvFrom {
			line += " " + from.SecretRef.Name
		}
		for _, variable := range c.Env {
			if variable.Name == "NATTER_SEND_RATE" {
				line += ", rate " + variable.Value
			}
		}
		got = append(got, line)
	}
	if !slices.Equal(got, []string{
		"api: 5 s + 0s of 35 s, natter-servers natter-gateway, rate 5",
		"gateway: 5 s + 900s of 935 s, natter-servers natter-gateway, rate 50",
		"sequencer,presence,notify: 0 s + 0s of 30 s, natter-servers, rate 5",
	}) {
		t.Errorf("the pods have:\n%s", strings.Join(got, "\n"))
	}
}

// A node with a certificate answers plain HTTP with 400, so such a probe would restart it for ever.
func TestProbesSpeakTLSToAGroupThatHasACertificate(t *testing.T) {
	t.Parallel()
	var got []string
	for _, d := range deployments(render(t, `groups: {gateway: {env: {NATTER_TLS_CERT: /etc/natter/tls.crt, NATTER_TLS_KEY: /etc/natter/tls.key}}}`)) {
		got = append(got, d.container().LivenessProbe.HTTPGet.Scheme, d.container().ReadinessProbe.HTTPGet.Scheme)
	}
	if !slices.Equal(got, []string{"HTTPS", "HTTPS", "HTTP", "HTTP"}) {
		t.Errorf("the gateways' probes and then the sequencers' speak %q", got)
	}
}

func TestTheChartRefusesMistakesByName(t *testing.T) {
	t.Parallel()
	for values, name := range map[string]string{
		`image: ""`:                              "image",
		`drainSecond: 5`:                         "drainSecond",
		`files: file:///tmp`:                     "files",
		`env: {NATTER_MAX_FILE_BYTES: 1000000}`:  "NATTER_MAX_FILE_BYTES", // Helm would print it as 1e+06.
		`env: {NATTER_REPLICAS: "1"}`:            "NATTER_REPLICAS",       // The chart's own flag would win over it.
		`groups: {gateway: {roles: [gateways]}}`: "roles",
		`groups: {api: {roles: [api]}}`:          "replicas",
	} {
		if _, err := helm(t, values, "template", "natter"); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s gave %v", values, err)
		}
	}
}

func TestKubernetesTypesCatchAMisspeltField(t *testing.T) {
	t.Parallel()
	manifests, err := helm(t, `tolerations: [{opperator: Exists}]`, "template", "natter")
	Must(t, err)
	if _, err := pipe(manifests, kubetypes(t)); err == nil || !strings.Contains(err.Error(), `unknown field "spec.template.spec.tolerations[0].opperator"`) {
		t.Errorf("got %v", err)
	}
}
