BUILD ?= build
MINGW_CC ?= x86_64-w64-mingw32-gcc
DIST ?= dist
# The version is worked out once, so that all archives of one run have the same.
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
VERSION := $(VERSION)
export VERSION

# The stand-in SDK (internal/sandbox/standin/README.md). OUT=folder puts it elsewhere.
STANDIN := -s -f internal/sandbox/standin/standin.mk

.PHONY: build install dist dist-native dist-windows dist-static test-windows standin standin-asan standin-windows

build:
	go build -o $(BUILD)/ ./cmd/rfc-mcp

install:
	go install ./cmd/rfc-mcp
	@echo "The program is $$(go list -f '{{.Target}}' ./cmd/rfc-mcp). Its folder must be on your PATH."

# Archives with checksums (CONTRIBUTING.md). The SDK is loaded through cgo, so
# each system needs its own C compiler: Linux builds itself and Windows.
HOST_OS = $(shell go env GOHOSTOS)
native = rfc-mcp_$(VERSION)_$(HOST_OS)_$(shell go env GOHOSTARCH)
windows = rfc-mcp_$(VERSION)_windows_amd64

# $(call stage,NAME,ENVIRONMENT) fills the folder that an archive is made of.
define stage
	rm -rf "$(DIST)/$(1)" && mkdir -p "$(DIST)/$(1)"
	$(2) go build -trimpath -ldflags "-s -w -X main.release=$(VERSION)" -o "$(DIST)/$(1)/" ./cmd/rfc-mcp
	go run ./internal/release . "$(DIST)/$(1)"
endef

define checksums
	cd "$(DIST)" && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) rfc-mcp_$(VERSION)_*.* > SHA256SUMS
endef

dist: dist-native dist-windows dist-static
	$(checksums)
	@echo "The macOS program that loads SAP's SDK cannot be built from here: on a Mac with Go and Xcode's command line tools, run make dist-native."

dist-native:
	$(call stage,$(native),CGO_ENABLED=1)
	cd "$(DIST)" && tar -czf $(native).tar.gz $(native) && rm -r $(native)
	$(checksums)

dist-windows:
	$(call stage,$(windows),CGO_ENABLED=1 GOOS=windows GOARCH=amd64 CC=$(MINGW_CC))
	cd "$(DIST)" && rm -f $(windows).zip && zip -qrX $(windows).zip $(windows) && rm -r $(windows)
	$(checksums)

# Static programs need no C compiler. They cannot load the SDK, and call SAP with SAP_DRIVER=native.
STATIC_PLATFORMS ?= linux_amd64 linux_arm64 windows_amd64 windows_arm64 darwin_amd64 darwin_arm64
static = rfc-mcp_$(VERSION)_$*_static

dist-static: $(addprefix dist-static-,$(STATIC_PLATFORMS))
	$(checksums)

dist-static-%:
	$(call stage,$(static),CGO_ENABLED=0 GOOS=$(word 1,$(subst _, ,$*)) GOARCH=$(word 2,$(subst _, ,$*)))
	cd "$(DIST)" && $(if $(filter windows_%,$*),rm -f $(static).zip && zip -qrX $(static).zip,tar -czf $(static).tar.gz) $(static) && rm -r $(static)

# The Windows build under Wine. It needs mingw-w64 and wine.
test-windows:
	RFCTEST_WINE=1 go test -count=1 -run TestWindows ./internal/test/e2e

standin:
	@$(MAKE) $(STANDIN) DIR=$(or $(OUT),$(BUILD)/nwrfcsdk)

standin-asan:
	@$(MAKE) $(STANDIN) DIR=$(or $(OUT),$(BUILD)/nwrfcsdk-asan) \
		CFLAGS="-O1 -g -fsanitize=address -fno-omit-frame-pointer"

standin-windows:
	@$(MAKE) $(STANDIN) DIR=$(or $(OUT),$(BUILD)/nwrfcsdk-windows) SYSTEM=Windows CC=$(MINGW_CC)
