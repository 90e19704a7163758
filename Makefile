GOLANGCI_VERSION := 2.12.2
GOLANGCI := bin/golangci-lint-$(GOLANGCI_VERSION)/bin/golangci-lint

# For example: make test-go PACKAGES=./test/e2e TESTFLAGS='-run Retry -v'
PACKAGES ?= ./...
TESTFLAGS ?=
# For example: make run FLAGS='--listen 127.0.0.1:9000'
FLAGS ?=
# For example: make chaos DURATION=2m SEED=1234. With 0, the run picks a seed and prints it.
DURATION ?= 10m
SEED ?= 0
# For example: make fuzz FUZZTIME=5m. It is for each target.
FUZZTIME ?= 20s

# For example: make dist VERSION=v1.2.3 PLATFORMS=linux/arm64. Unless given, git's tag and all four platforms.
DIST ?= dist

# Other settings would compile everything again, so all but the race tests share a release's.
RELEASE_ENV = CGO_ENABLED=0 GOFLAGS="-trimpath $$(go env GOFLAGS)"
# Of the tests that are run by hand, so that they are linted too.
TAGS := freeze,sabotage,soak
# The race detector makes a test several times slower, so these go without. Most are about the operators' tools, set-ups and upgrades,
# and test/chaos has floods, splits and moves with it. To have it on all, run: make test-go UNRACED=
UNRACED ?= compat generated sim upgrade e2e/deploy e2e/fair e2e/installation e2e/mistakes e2e/shards e2e/verify
# With -e, a package that can't be loaded stays in the list, and so fails its test.
LISTED = $(shell go list -e $(PACKAGES))
PLAIN = $(filter $(addprefix %/test/,$(UNRACED)),$(LISTED))
RACED = $(filter-out $(addprefix %/test/,$(UNRACED)),$(LISTED))
# These run a second time, without it, on three shards.
SHARDED = $(filter ./test/e2e ./test/e2e/push,$(subst ./...,./test/e2e ./test/e2e/push,$(PACKAGES)))
GO_TEST = go test -vet=off -count=1 $(TESTFLAGS)
NODE_MODULES := web/node_modules/.package-lock.json

# scripts/setup puts Node and Chromium here, where the system has none that will do.
export PATH := $(CURDIR)/bin/tools/bin:$(CURDIR)/bin/tools/node/bin:$(PATH)

# Prerequisites run in the order written, so that set-up comes before anything else.
.NOTPARALLEL:
SETUPS := setup-all setup-go setup-web setup-node setup-postgres

.PHONY: $(SETUPS) build run pages test test-go test-web chaos chaos-sabotage fuzz soak lint lint-go lint-web dist npm-package check-release clean

build:
	$(RELEASE_ENV) go build -o bin/natter ./cmd/natter

run: build
	bin/natter dev $(FLAGS)

# Bundles the pages into web/static, which is committed. Run it after a change in web/.
pages: $(NODE_MODULES)
	cd web && npm run -s build

# Each installs what a group of tests needs, or says what to install.
$(SETUPS): setup-%:
	@scripts/setup $*

test: setup-all test-go test-web

# The server is built once with the race detector and once without, for all the packages that start it.
# The upgrade tests bundle the first release's TypeScript client.
test-go: setup-go build $(NODE_MODULES)
	go build -race -ldflags=-w -o bin/natter-race ./cmd/natter
	$(if $(RACED),GORACE=atexit_sleep_ms=0 NATTER_TEST_BINARY="$(CURDIR)/bin/natter-race" $(GO_TEST) -race $(RACED))
	$(if $(PLAIN),$(RELEASE_ENV) NATTER_TEST_BINARY="$(CURDIR)/bin/natter" $(GO_TEST) $(PLAIN))
	$(if $(SHARDED),$(RELEASE_ENV) NATTER_TEST_BINARY="$(CURDIR)/bin/natter" NATTER_TEST_SHARDS=3 $(GO_TEST) $(SHARDED))
	$(RELEASE_ENV) go test ./test/sim -run Simulation -seeds 3000

# Uses the chromium and the firefox-esr on the PATH, or the browsers that CHROMIUM and FIREFOX name.
test-web: setup-web build $(NODE_MODULES)
	cd web && NATTER_TEST_BINARY="$(CURDIR)/bin/natter" npm test
	@if [ -n "$$FIREFOX" ] || command -v firefox-esr >/dev/null; then \
		cd web && NATTER_TEST_BINARY="$(CURDIR)/bin/natter" npm run test-firefox; \
	else \
		echo "The chat page was not tested in Firefox. For that, give its path in FIREFOX."; \
	fi

# Every wait in a run is bounded, so it needs no timeout of its own.
chaos: setup-postgres build
	$(RELEASE_ENV) NATTER_TEST_BINARY="$(CURDIR)/bin/natter" go test ./test/chaos -run 'TestChaos$$' -count=1 -v -timeout 0 \
		-duration $(DURATION) -seed $(SEED) -within 5s

# Breaks the fence, the dedup and the repair in turn, and passes if the chaos run catches each.
chaos-sabotage: setup-postgres
	$(RELEASE_ENV) go test ./test/chaos -tags sabotage -run SabotageIsCaught -count=1 -v -timeout 20m

fuzz:
	$(RELEASE_ENV) scripts/fuzz $(FUZZTIME)

# Fails if memory, goroutines, KV or tables keep growing in 20 minutes of churn.
soak: setup-postgres build
	$(RELEASE_ENV) NATTER_TEST_BINARY="$(CURDIR)/bin/natter" go test ./test/soak -tags soak -count=1 -v -timeout 30m

lint: setup-node lint-go lint-web

# test/tools is spared two linters, which would analyse all of its large libraries too.
lint-go: $(GOLANGCI)
	$(RELEASE_ENV) go vet -tags $(TAGS) $(PACKAGES)
	$(RELEASE_ENV) $(GOLANGCI) run --build-tags $(TAGS) $(PACKAGES)
	cd test/tools && $(RELEASE_ENV) "$(CURDIR)/$(GOLANGCI)" run --disable staticcheck,govet ./...

# Also fails if web/static is stale.
lint-web: $(NODE_MODULES)
	cd web && npm run -s lint

dist:
	DIST="$(DIST)" scripts/dist

npm-package: $(NODE_MODULES)
	mkdir -p "$(DIST)"
	out=$$(cd "$(DIST)" && pwd) && cd web && npm pack --silent --pack-destination "$$out"

check-release: $(NODE_MODULES)
	scripts/check-release

$(NODE_MODULES): web/package-lock.json | setup-node
	cd web && npm ci --ignore-scripts --no-audit --no-fund

# conda-forge's build saves minutes of compiling.
$(GOLANGCI):
	if command -v micromamba >/dev/null; then \
		micromamba create -qy -p "$(CURDIR)/bin/golangci-lint-$(GOLANGCI_VERSION)" -c conda-forge golangci-lint=$(GOLANGCI_VERSION); \
	else \
		$(RELEASE_ENV) GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION); \
	fi

clean:
	rm -rf bin dist web/node_modules
