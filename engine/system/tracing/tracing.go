// Package tracing makes the OpenTelemetry spans of a run. A context carries the current span. While tracing is off
// there is none, every *Span is nil, and nothing is allocated.
package tracing

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"sync"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"mcpe2e/engine/result"
)

// LoadKey is the attribute that names an iteration's load. Spans that have it are sampled.
const LoadKey = attribute.Key("mcpe2e.load.name")

// Tracer starts traces. The zero value is off.
type Tracer struct {
	trace.Tracer
	// Masker hides secrets in the names, attributes and errors of spans.
	Masker *result.Masker
}

// Span is an operation under way. Its methods do nothing on nil, and are safe for concurrent use.
type Span struct {
	tracer *Tracer
	span   trace.Span

	mu   sync.Mutex
	step *Span
}

type spanKey struct{}

// Current returns the span that ctx carries, or nil.
func Current(ctx context.Context) *Span {
	span, _ := ctx.Value(spanKey{}).(*Span)
	return span
}

// Context returns ctx with s as its current span.
func (s *Span) Context(ctx context.Context) context.Context {
	if s == nil {
		return ctx
	}
	return context.WithValue(ctx, spanKey{}, s)
}

// On reports whether spans are made.
func (t *Tracer) On() bool { return t.Tracer != nil }

// Test starts the trace of one attempt at a test.
func (t *Tracer) Test(runID string, test *result.Test) *Span {
	if !t.On() {
		return nil
	}
	return t.start(nil, test.ID, trace.SpanKindInternal,
		attribute.String("test.case.name", test.ID), attribute.String("test.suite.name", test.File), attribute.String("mcpe2e.run.id", runID))
}

// Iteration starts the trace of one iteration of a load. The tracer must be on.
func (t *Tracer) Iteration(runID, load, function string, vu int) *Span {
	return t.start(nil, function, trace.SpanKindInternal, LoadKey.String(load), attribute.Int("mcpe2e.load.vu", vu), attribute.String("mcpe2e.run.id", runID))
}

func (t *Tracer) start(parent trace.Span, name string, kind trace.SpanKind, attributes ...attribute.KeyValue) *Span {
	for i, a := range attributes {
		if a.Value.Type() == attribute.STRING {
			attributes[i] = a.Key.String(t.clean(a.Value.AsString()))
		}
	}
	_, span := t.Start(trace.ContextWithSpan(context.Background(), parent), t.clean(name), trace.WithSpanKind(kind), trace.WithAttributes(attributes...))
	return &Span{tracer: t, span: span}
}

// clean masks and shortens a text, and repairs one that is not UTF-8, for which the whole batch would be refused.
func (t *Tracer) clean(text string) string {
	return strings.ToValidUTF8(t.Masker.Mask(result.Shorten(text, result.LongestValue)), "\uFFFD")
}

// Child starts a span below s, or below the step that s is in. s must not be nil.
func (s *Span) Child(name string, kind trace.SpanKind, attributes ...attribute.KeyValue) *Span {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tracer.start(cmp.Or(s.step, s).span, name, kind, attributes...)
}

// Operation starts a span of an agent's work, named as the conventions for generative AI ask: "chat" or "invoke_agent".
func (s *Span) Operation(operation, model string) *Span {
	if s == nil {
		return nil
	}
	kind := trace.SpanKindInternal
	if operation == "chat" {
		kind = trace.SpanKindClient
	}
	return s.Child(operation+" "+model, kind, attribute.String("gen_ai.operation.name", operation), attribute.String("gen_ai.request.model", model))
}

// SetTokens notes what a model used.
func (s *Span) SetTokens(used result.Tokens) {
	if s != nil {
		s.span.SetAttributes(attribute.Int64("gen_ai.usage.input_tokens", used.Input), attribute.Int64("gen_ai.usage.output_tokens", used.Output))
	}
}

// Step ends the step that s is in, and begins the next.
func (s *Span) Step(name string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.step.End(nil)
	s.step = s.tracer.start(s.span, name, trace.SpanKindInternal)
}

// End ends the span and its last step. failure is nil where all went well.
func (s *Span) End(failure *result.Failure) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.step.End(failure)
	if failure != nil {
		errorType := string(failure.Kind)
		if failure.Kind == result.KindRPCError {
			errorType = strconv.Itoa(failure.Code)
			s.span.SetAttributes(attribute.String("rpc.response.status_code", errorType))
		}
		s.span.SetAttributes(attribute.String("error.type", errorType))
		s.span.SetStatus(codes.Error, s.tracer.clean(failure.Message))
	}
	s.span.End()
}

// EndWith is End for an error, which has the given kind unless it is a failure.
func (s *Span) EndWith(err error, kind result.Kind) {
	if err == nil {
		s.End(nil)
		return
	}
	s.End(result.AsFailure(err, kind))
}

// TraceID returns the id of the span's trace, or "".
func (s *Span) TraceID() string {
	if s == nil {
		return ""
	}
	return s.span.SpanContext().TraceID().String()
}

// Traceparent returns the W3C value that makes a server's spans children of s.
func (s *Span) Traceparent() string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(trace.ContextWithSpan(context.Background(), s.span), carrier)
	return carrier["traceparent"]
}
