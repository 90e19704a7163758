package env

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
)

// T is what this package needs of a test. A testing.TB, a *rapid.T and Package() all have it.
type T interface {
	Helper()
	Logf(format string, args ...any)
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Failed() bool
	Cleanup(func())
}

// packageScope is a T that lasts as long as the test binary.
type packageScope struct {
	running, failed atomic.Bool

	mu       sync.Mutex
	cleanups []func()
}

var scope packageScope

// fatal is what packageScope.Fatalf panics with.
type fatal string

// Package returns the T for code that has no test of its own, such as an Example.
// Its cleanups run at the end of Main, and its Fatalf panics.
func Package() T { return &scope }

// Main runs the set-ups, then the package's tests, then ends all that they shared, and exits.
func Main(m *testing.M, setups ...func(T)) {
	scope.running.Store(true)
	scope.attempt(func() {
		for _, setup := range setups {
			setup(&scope)
		}
		if m.Run() != 0 {
			scope.failed.Store(true)
		}
	})
	scope.mu.Lock()
	cleanups := scope.cleanups
	scope.mu.Unlock()
	for _, cleanup := range slices.Backward(cleanups) {
		scope.attempt(cleanup)
	}
	if scope.Failed() {
		os.Exit(1)
	}
	os.Exit(0)
}

// MainParallel is Main for tests that mostly wait, so that more run at once than there are cores. The command line overrides the number.
func MainParallel(m *testing.M, atOnce int) {
	Must(Package(), flag.Set("test.parallel", strconv.Itoa(atOnce)))
	Main(m)
}

// Shared returns a function that gives all of a package's tests one value, made on first use.
func Shared[V any](build func(T) V) func(T) V {
	var once sync.Once
	var value V
	var built bool
	return func(t T) V {
		t.Helper()
		if !scope.running.Load() {
			t.Fatalf("this package needs: func TestMain(m *testing.M) { testenv.Main(m) }")
		}
		once.Do(func() { built = scope.attempt(func() { value = build(&scope) }) })
		if !built {
			t.Fatalf("the shared %T could not be set up: see the first error", value)
		}
		return value
	}
}

// attempt reports whether f returned without a call of Fatalf.
func (s *packageScope) attempt(f func()) (ok bool) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case fatal:
			s.Errorf("%s", r)
		default:
			panic(r)
		}
	}()
	f()
	return true
}

func (s *packageScope) Helper()      {}
func (s *packageScope) Failed() bool { return s.failed.Load() }

func (s *packageScope) Logf(format string, args ...any) {
	fmt.Fprintln(os.Stderr, fmt.Sprintf(format, args...))
}

func (s *packageScope) Errorf(format string, args ...any) {
	s.failed.Store(true)
	s.Logf("FAIL: "+format, args...)
}

func (s *packageScope) Fatalf(format string, args ...any) { panic(fatal(fmt.Sprintf(format, args...))) }

func (s *packageScope) Cleanup(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, f)
}
