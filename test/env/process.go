package env

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/natter-chat/natter/cmd/natter/localpg/child"
)

// crashPattern matches the Go runtime's reports, and net/http's of a panic that it caught.
var crashPattern = regexp.MustCompile(`(?m)WARNING: DATA RACE|^panic: |^fatal error: |http: panic serving`)

// output collects what a process prints.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func (o *output) tail() string {
	const keep = 40
	lines := strings.Split(strings.TrimSpace(o.String()), "\n")
	return strings.Join(lines[max(0, len(lines)-keep):], "\n")
}

// reportCrash fails the test if the output has a panic or a data race.
func (o *output) reportCrash(t T, name string) {
	t.Helper()
	text := o.String()
	if at := crashPattern.FindStringIndex(text); at != nil {
		t.Errorf("%s panicked or raced:\n%.8000s", name, text[at[0]:])
	}
}

// spawn starts natter in an empty folder, with none of the developer's own NATTER_ variables.
func spawn(t T, binary string, env, args []string, stdout, stderr *output) *child.Process {
	t.Helper()
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = TempDir(t), stdout, stderr
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "NATTER_") || strings.HasPrefix(v, "OTEL_") })
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0") // The default is a second at every exit.
	cmd.Env = append(cmd.Env, env...)
	process, err := child.Start(cmd, syscall.SIGKILL)
	Must(t, err)
	return process
}

// Result is how a run of natter ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// WantSuccess ends the test unless the run exited with 0.
func WantSuccess(t T, r Result) {
	t.Helper()
	if r.Code != 0 {
		t.Fatalf("natter exited with %d:\n%s%s", r.Code, r.Stdout, r.Stderr)
	}
}

// Run runs natter to its end.
func Run(t T, args ...string) Result {
	t.Helper()
	return RunEnv(t, nil, args...)
}

// RunEnv is Run with environment variables, each as NAME=value.
func RunEnv(t T, env []string, args ...string) Result {
	t.Helper()
	return runBinary(t, Binary(t), env, args)
}

func runBinary(t T, binary string, env, args []string) Result {
	t.Helper()
	var stdout, stderr output
	process := spawn(t, binary, env, args, &stdout, &stderr)
	if !process.Wait(Recovery) {
		process.Stop(syscall.SIGKILL, Patience)
		t.Fatalf("natter %v still ran after %v:\n%s\n%s", args, Recovery, stdout.tail(), stderr.tail())
	}
	stderr.reportCrash(t, "natter "+strings.Join(args, " "))
	return Result{Code: process.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}
