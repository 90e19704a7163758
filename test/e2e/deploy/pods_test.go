package deploy

import (
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/natter-chat/natter/test/env"
)

// pod runs a container of the chart as a plain process. Each of its ports becomes a free address on loopback.
type pod struct {
	*Program
	container
	addrs map[string]string // By port.
}

var listenFlag = regexp.MustCompile(`^(--[a-z-]*listen=)(.*)$`)

// startPod takes each Secret's variables, by its name.
func startPod(t T, name string, c container, secrets map[string][]string) *pod {
	p := &pod{container: c, addrs: map[string]string{}}
	var env, references []string
	for _, from := range c.EnvFrom {
		if secrets[from.SecretRef.Name] == nil {
			t.Fatalf("the manual makes no Secret %s", from.SecretRef.Name)
		}
		env = append(env, secrets[from.SecretRef.Name]...)
	}
	for _, variable := range c.Env {
		if variable.ValueFrom.FieldRef.FieldPath == "metadata.name" {
			variable.Value = name
		}
		env, references = append(env, variable.Name+"="+variable.Value), append(references, "$("+variable.Name+")", variable.Value)
	}
	args := []string{Binary(t)}
	for _, arg := range c.Args {
		if match := listenFlag.FindStringSubmatch(arg); match != nil {
			_, port, err := net.SplitHostPort(match[2])
			Must(t, err)
			p.addrs[port] = FreeAddr(t)
			arg = match[1] + p.addrs[port]
		}
		args = append(args, strings.NewReplacer(references...).Replace(arg))
	}
	p.Program = StartProgram(t, env, args...)
	return p
}

func (p *pod) addr(portName string) string { return p.addrs[p.port(portName)] }

func (p *pod) await(t T, check probe) {
	t.Helper()
	Eventually(t, Recovery, func() error { return Probe("http://" + p.addr(check.HTTPGet.Port) + check.HTTPGet.Path) })
}

// manualsSecrets returns the variables of each Secret that the manual makes, given the values of its shell's variables.
func manualsSecrets(t T, shell map[string]string) map[string][]string {
	secrets := map[string][]string{}
	for _, command := range captures(`kubectl create secret generic (.*)`, strings.ReplaceAll(readFile(t, "docs/deploying.md"), "\\\n", "")) {
		name := strings.Fields(command)[0]
		for _, literal := range regexp.MustCompile(`--from-literal=(\w+=)"\$(\w+)"`).FindAllStringSubmatch(command, -1) {
			secrets[name] = append(secrets[name], literal[1]+shell[literal[2]])
		}
	}
	return secrets
}

func TestTheChartsCommandsServeAndOutlastARollingRestart(t *testing.T) {
	t.Parallel()
	s := NewStackOn(t, NewNATS(t), NewDatabase(t))
	secrets := manualsSecrets(t, map[string]string{
		"NATS_URLS": s.NATS.URL, "POSTGRES_URL": s.DB.URL, "JWT_SECRET": JWTSecret, "API_KEY": APIKey, "S3_USER": S3User, "S3_PASSWORD": S3Password,
	})
	objects := render(t, fmt.Sprintf(`{natsReplicas: 1, drainSeconds: 1, files: %q, env: {NATTER_LOG_MAX_BYTES: 256MiB}}`, S3URL(NewS3(t).Addr, "chart")))

	s.NATS.Stop() // A pod must stay alive while it waits.
	pods := map[string]*pod{}
	for _, d := range deployments(objects) {
		if c, scraped := d.container(), d.Spec.Template.Metadata.Annotations["prometheus.io/port"]; c.port("metrics") != scraped || c.flag("--metrics-listen") != ":"+scraped {
			t.Errorf("Prometheus is sent to port %s of %s", scraped, d.Metadata.Name)
		}
		for i := range d.Spec.Replicas {
			name := fmt.Sprint(d.Metadata.Name, "-", i+1)
			pods[name] = startPod(t, name, d.container(), secrets)
		}
	}
	for name, p := range pods {
		if p.await(t, p.LivenessProbe); Probe("http://"+p.addr(p.ReadinessProbe.HTTPGet.Port)+p.ReadinessProbe.HTTPGet.Path) == nil {
			t.Errorf("%s is ready with no NATS", name)
		}
	}
	s.NATS.Start()
	for name, p := range pods {
		p.await(t, p.ReadinessProbe)
		wantOnlyMetricsExposed(t, p.flag("--metrics-listen"), p.flag("--ops-listen"), func(port string) string { return p.addrs[port] })
		Eventually(t, Recovery, func() error {
			if status := s.Run("status").Stdout; !strings.Contains(status, name) {
				return fmt.Errorf("natter status lacks %s:\n%s", name, status)
			}
			return nil
		})
	}

	service := Endpoint{Addr: FreeAddr(t)}
	StartProgram(t, []string{
		"PROXY_LISTEN=" + service.Addr, "PROXY_MAXCONN=200", "GATEWAY_1=" + pods["natter-gateway-1"].addr("http"), "GATEWAY_2=" + pods["natter-gateway-2"].addr("http"),
	}, "haproxy", "-db", "-f", RepoFile(t, "deploy/haproxy.cfg"))
	Eventually(t, Recovery, func() error { return Probe(service.URL() + "/readyz") })
	backend := service.Backend(t)
	album := backend.Channel()
	if got := backend.Get(backend.Link(album, backend.Note(album, "a note"))); string(got.Body) != "a note" {
		t.Errorf("got %v", got)
	}
	talkThroughRestarts(t, service, slices.Sorted(maps.Keys(pods)), func(name string) {
		p := pods[name]
		if code := p.Stop(); code != 0 {
			t.Errorf("%s exited with %d", name, code)
		}
		p.Start()
		p.await(t, p.ReadinessProbe)
	})
}
