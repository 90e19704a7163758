// Package setup_test runs scripts/setup on made-up machines, whose programs are small shell scripts.
package setup_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// machine is a folder that stands for a computer's root, with a checkout in it.
type machine struct {
	t    *testing.T
	root string
	env  []string
}

// newMachine returns a machine that has all that the tests need, and a user who may use sudo.
func newMachine(t *testing.T, osRelease string) *machine {
	m := &machine{t: t, root: t.TempDir()}
	m.write("etc/os-release", osRelease+"\n")
	m.write("src/.git/HEAD", "")
	script, err := os.ReadFile("../../scripts/setup")
	m.must(err)
	m.write("src/scripts/setup", string(script))

	for _, name := range []string{"gcc", "git", "curl", "script", "promtool", "weed", "helm", "npm", "make"} {
		m.program("usr/bin/"+name, "")
	}
	m.program("usr/sbin/haproxy", "")
	m.program("usr/sbin/pgbouncer", "")
	m.program("usr/lib/postgresql/15/bin/initdb", "echo 'initdb (PostgreSQL) 15.4 (Debian 15.4-1)'")
	m.program("usr/bin/node", "echo v20.19.0")
	m.program("usr/bin/chromium", "echo Chromium 140")
	m.program("usr/bin/firefox-esr", "")
	m.program("usr/bin/id", "echo 1000")
	m.program("usr/bin/uname", "echo x86_64")
	m.program("usr/bin/sudo", `"$@"`)
	// It takes what it installs from where uninstall left it.
	m.program("src/scripts/apt-install", `echo "RAN apt-install $*"; cp -R "$SETUP_TEST_ROOT/archive/usr" "$SETUP_TEST_ROOT"`)

	for _, name := range []string{"cp", "dirname", "find", "ln", "mkdir", "mv", "rm", "sed"} {
		path, err := exec.LookPath(name)
		m.must(err)
		m.must(os.Symlink(path, m.path("usr/bin/"+name)))
	}
	return m
}

func (m *machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) path(name string) string { return filepath.Join(m.root, name) }

func (m *machine) write(name, content string) {
	m.must(os.MkdirAll(filepath.Dir(m.path(name)), 0o700))
	m.must(os.WriteFile(m.path(name), []byte(content), 0o700))
}

func (m *machine) program(name, body string) { m.write(name, "#!/bin/sh\n"+body+"\n") }

// uninstall takes programs away until the next apt-install.
func (m *machine) uninstall(names ...string) {
	for _, name := range names {
		archived := m.path("archive/" + name)
		m.must(os.MkdirAll(filepath.Dir(archived), 0o700))
		m.must(os.Rename(m.path(name), archived))
	}
}

func (m *machine) run(group string) (output string, err error) {
	cmd := exec.CommandContext(m.t.Context(), "/bin/sh", m.path("src/scripts/setup"), group)
	cmd.Env = append([]string{"PATH=" + m.path("usr/bin"), "SETUP_TEST_ROOT=" + m.root}, m.env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (m *machine) wantSilence(group string) {
	m.t.Helper()
	if output, err := m.run(group); err != nil || output != "" {
		m.t.Fatalf("setup %s should pass in silence: %v\n%s", group, err, output)
	}
}

// wantInstall requires a run that prints these texts in order, and leaves nothing for the next run to do.
func (m *machine) wantInstall(texts ...string) {
	m.t.Helper()
	output, err := m.run("all")
	if err != nil {
		m.t.Fatalf("%v\n%s", err, output)
	}
	m.wantInOrder(output, texts)
	m.wantSilence("all")
}

// wantStop requires a run that prints these texts in order, and fails without running an installer.
func (m *machine) wantStop(texts ...string) {
	m.t.Helper()
	output, err := m.run("all")
	if err == nil || strings.Contains(output, "RAN") {
		m.t.Fatalf("it should have stopped: %v\n%s", err, output)
	}
	m.wantInOrder(output, texts)
}

func (m *machine) wantInOrder(output string, texts []string) {
	m.t.Helper()
	rest := output
	for _, text := range texts {
		_, after, found := strings.Cut(rest, text)
		if !found {
			m.t.Fatalf("%q is missing or out of order in:\n%s", text, output)
		}
		rest = after
	}
}

const (
	debian = "ID=debian"
	ubuntu = "ID=ubuntu\nID_LIKE=debian"
	fedora = "ID=fedora"
)

func TestSilentWhenNothingIsMissing(t *testing.T) {
	newMachine(t, fedora).wantSilence("all")
}

func TestAGroupChecksOnlyItsOwnNeeds(t *testing.T) {
	m := newMachine(t, fedora)
	m.uninstall("usr/bin/node", "usr/bin/chromium")
	m.wantSilence("go")
	m.uninstall("usr/sbin/haproxy")
	m.wantSilence("postgres")
}

func TestSaysWhatItInstallsFirst(t *testing.T) {
	m := newMachine(t, debian)
	m.uninstall("usr/sbin/haproxy", "usr/bin/chromium", "usr/bin/firefox-esr")
	m.wantInstall("will now install", ": haproxy chromium firefox-esr\n", "RAN apt-install haproxy chromium firefox-esr\n")
}

func TestElsewhereNamesAllThatIsMissing(t *testing.T) {
	m := newMachine(t, fedora)
	m.uninstall("usr/sbin/pgbouncer")
	m.program("usr/lib/postgresql/15/bin/initdb", "echo 'initdb (PostgreSQL) 13.9'")
	m.program("usr/bin/node", "echo v18.19.0")
	m.wantStop("missing:\n  - Postgres 14", "\n  - pgbouncer\n  - Node 20 or later, with npm\nInstall them")
}

func TestWithoutSudoGivesTheCommand(t *testing.T) {
	m := newMachine(t, debian)
	m.uninstall("usr/bin/promtool")
	m.program("usr/bin/sudo", "exit 1")
	m.wantStop("nothing was installed", "scripts/apt-install promtool\n")
}

func TestFailsIfAnInstallDoesNotHelp(t *testing.T) {
	m := newMachine(t, debian)
	m.uninstall("usr/bin/promtool")
	m.program("src/scripts/apt-install", "")
	m.wantStop("still missing", "promtool")
}

func TestAnOldNodeIsReplacedThroughMicromamba(t *testing.T) {
	m := newMachine(t, debian)
	m.program("usr/bin/node", "echo v18.19.0")
	m.program("usr/bin/sudo", "exit 1") // Node needs no root.
	m.program("new/bin/node", "echo v22.14.0")
	m.program("usr/bin/micromamba", `echo "RAN micromamba $*"; cp -R "$SETUP_TEST_ROOT/new" "$4"`)
	m.wantInstall("Node from conda-forge", "RAN micromamba create", "-c conda-forge nodejs=22")
}

func TestSeaweedFSIsBuiltWhereThereIsNoMicromamba(t *testing.T) {
	m := newMachine(t, debian)
	m.uninstall("usr/bin/weed")
	m.program("usr/bin/go", `[ "$1" = -C ] || { printf '{\n\t"Dir": "/its source",\n}\n' && exit; }
		echo "RAN go $*"; cp "$SETUP_TEST_ROOT/archive/usr/bin/weed" "$5"`)
	m.wantInstall("SeaweedFS into bin/tools", "RAN go -C /its source build")
}

func TestHelmComesThroughMicromamba(t *testing.T) {
	m := newMachine(t, debian)
	m.uninstall("usr/bin/helm")
	m.program("usr/bin/micromamba", `echo "RAN micromamba $*"; cp -R "$SETUP_TEST_ROOT/archive/usr" "$4"`)
	m.wantInstall("Helm into bin/tools, from conda-forge", "RAN micromamba create", "-c conda-forge kubernetes-helm=")
}

func TestHelmIsBuiltWhereThereIsNoMicromamba(t *testing.T) {
	m := newMachine(t, debian)
	m.uninstall("usr/bin/helm")
	m.program("usr/bin/go", `echo "RAN go $*"; cp "$SETUP_TEST_ROOT/archive/usr/bin/helm" "$GOBIN"`)
	m.wantInstall("Helm into bin/tools, from its source", "RAN go install helm.sh/helm/v4/cmd/helm@")
}

func TestADownloadOfNodeIsHeldToItsChecksum(t *testing.T) {
	sha256sum, err := exec.LookPath("sha256sum")
	if err != nil {
		t.Skip("only Debian and Ubuntu download Node, and they have sha256sum")
	}
	m := newMachine(t, debian)
	m.must(os.Symlink(sha256sum, m.path("usr/bin/sha256sum")))
	m.program("usr/bin/node", "echo v12.22.9")
	m.program("usr/bin/curl", `while [ "$1" != -o ]; do shift; done; echo something else >"$2"`)
	m.program("usr/bin/tar", "echo RAN tar")
	m.wantStop("wrong checksum")
	if _, err := os.Stat(m.path("src/bin/tools/node")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("it left a Node behind: %v", err)
	}
}

func TestUbuntuDoesNotUseTheSnap(t *testing.T) {
	m := newMachine(t, ubuntu)
	m.program("usr/bin/chromium", "echo Chromium 140 snap")
	m.program("download/1/chrome-headless-shell", "echo Chromium 141")
	m.program("src/web/node_modules/.bin/playwright-core",
		`echo "RAN playwright $1"; [ "$1" = install ] || exit 0
		mkdir -p "$PLAYWRIGHT_BROWSERS_PATH" && cp -R "$SETUP_TEST_ROOT/download/1" "$PLAYWRIGHT_BROWSERS_PATH"`)
	m.wantInstall("Playwright's Chromium", "RAN playwright install-deps\n", "RAN playwright install\n")
}

func TestAWrongCHROMIUMIsNotInstalledOver(t *testing.T) {
	m := newMachine(t, debian)
	m.env = []string{"CHROMIUM=" + m.path("nothing")}
	m.wantStop("CHROMIUM names")
}

func TestAShallowCloneGetsItsHistory(t *testing.T) {
	m := newMachine(t, debian)
	m.program("usr/bin/git", `case $1 in
		cat-file) [ -e .git/whole ] ;;
		rev-parse) echo true ;;
		fetch) echo "RAN git $*" && : >.git/whole ;;
		esac`)
	m.wantInstall("will now install", "RAN git fetch --unshallow")
}

func TestASourceArchiveStopsBeforeAnyInstall(t *testing.T) {
	m := newMachine(t, debian)
	m.uninstall("usr/sbin/haproxy")
	m.program("usr/bin/git", "exit 128")
	m.wantStop("git clone of the project")
}
