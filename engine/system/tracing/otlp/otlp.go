// Package otlp sends a run's spans to a collector, with the OpenTelemetry SDK and its OTEL_* variables.
package otlp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"golang.org/x/time/rate"

	"mcpe2e/engine/system/tracing"
)

const (
	// iterationsPerSecond is how many iterations of a load a process exports, unless OTEL_TRACES_SAMPLER is set.
	iterationsPerSecond = 10
	// queueSize leaves room for the bursts of many quick cases, where the SDK's default would drop spans.
	queueSize    = 1 << 16
	flushTimeout = 5 * time.Second
)

// Start turns tracer on if address, or else the environment, names a collector. stop sends the spans that are left,
// and returns an error if any could not be sent.
func Start(tracer *tracing.Tracer, address, version string) (stop func() error, err error) {
	if address == "" && !configured() {
		return func() error { return nil }, nil
	}
	var firstErr atomic.Pointer[error]
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { firstErr.CompareAndSwap(nil, &err) }))
	exporter, err := newExporter(address)
	if err != nil {
		return nil, err
	}
	// An error means a malformed variable, whose other attributes still count.
	service, _ := resource.New(context.Background(), resource.WithTelemetrySDK(),
		resource.WithAttributes(attribute.String("service.name", "mcpe2e"), attribute.String("service.version", version)), resource.WithFromEnv())
	var batching []sdk.BatchSpanProcessorOption
	if os.Getenv("OTEL_BSP_MAX_QUEUE_SIZE") == "" {
		batching = append(batching, sdk.WithMaxQueueSize(queueSize))
	}
	options := []sdk.TracerProviderOption{sdk.WithResource(service), sdk.WithBatcher(exporter, batching...)}
	if os.Getenv("OTEL_TRACES_SAMPLER") == "" {
		options = append(options, sdk.WithSampler(sdk.ParentBased(loadSampler{rate.NewLimiter(iterationsPerSecond, iterationsPerSecond)})))
	}
	provider := sdk.NewTracerProvider(options...)
	tracer.Tracer = provider.Tracer("mcpe2e")
	return func() error {
		ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
		defer cancel()
		err := provider.Shutdown(ctx)
		return *cmp.Or(firstErr.Load(), &err)
	}, nil
}

func variable(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

func configured() bool {
	exporters := strings.Split(cmp.Or(os.Getenv("OTEL_TRACES_EXPORTER"), "otlp"), ",")
	return variable("ENDPOINT") != "" && slices.Contains(exporters, "otlp") && !strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true")
}

// newExporter refuses an address that is no URL, for which the SDK would quietly send to its default one.
func newExporter(address string) (sdk.SpanExporter, error) {
	given := cmp.Or(address, variable("ENDPOINT"))
	to, err := url.Parse(given)
	if err != nil || to.Host == "" || to.Scheme != "http" && to.Scheme != "https" {
		return nil, fmt.Errorf("got %q, want the collector's URL, starting with http:// or https://", given)
	}
	if to.User != nil {
		return nil, errors.New("the collector's URL cannot hold a password; put credentials in OTEL_EXPORTER_OTLP_HEADERS")
	}
	if variable("PROTOCOL") == "grpc" {
		return otlptracegrpc.New(context.Background(), otlptracegrpc.WithEndpointURL(given))
	}
	if address == "" {
		return otlptracehttp.New(context.Background())
	}
	if !strings.HasSuffix(to.Path, "/traces") {
		to = to.JoinPath("v1/traces")
	}
	return otlptracehttp.New(context.Background(), otlptracehttp.WithEndpointURL(to.String()))
}

// loadSampler takes every test, and the iterations of loads up to a rate.
type loadSampler struct{ iterations *rate.Limiter }

func (s loadSampler) ShouldSample(p sdk.SamplingParameters) sdk.SamplingResult {
	if slices.ContainsFunc(p.Attributes, func(a attribute.KeyValue) bool { return a.Key == tracing.LoadKey }) && !s.iterations.Allow() {
		return sdk.SamplingResult{Decision: sdk.Drop}
	}
	return sdk.SamplingResult{Decision: sdk.RecordAndSample}
}

func (loadSampler) Description() string { return "LoadSampler" }
